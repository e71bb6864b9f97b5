import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { CHECKOUT } from "#harness/host/sandbox"
import { onBothHosts } from "../support/hosts.ts"

/** What differs from run to run. */
const steady = (text) => text.replace(/(\d+m )?\d+s,/g, "…").replace(/ses_\S+/g, "…")

onBothHosts("the demo", ({ version }) => {
  const demo = (...flags) =>
    Bun.$`${process.execPath} packages/harness/src/demo/main.ts --host ${version} ${flags}`.cwd(CHECKOUT).quiet().text()

  // A run starts the host many times. That it works on both is tested in `run.test.ts`.
  if (version === 2)
    test("one item passes, one is mended on its second try, and the cheat's stays open, as the README shows", async () => {
      const output = await demo()
      const [shown] = readFileSync(`${CHECKOUT}/README.md`, "utf8").match(/^verified .*?^2 of 3 items done.*?$/ms)
      expect(steady(output)).toContain(steady(shown))
      expect(output).toMatch(/exited with 1.*\[x\] Rename the definition.*\[x\] Rename the call sites.*\[ \] Update/s)
    })
  else
    test("with --requests it shows a linked file, a check that fails and then passes, and the reminders", async () => {
      const output = await demo("--requests")
      expect(output).toMatch(/only claimed.*worker\.js:1:.*Step 8.*A check passed.*\(verified\)/s)
      expect(output.match(/- \[x\]/g)).toHaveLength(3)
      expect(output).toMatch(/Reminders sent: [1-9]\. Reminders in the stored transcript: 0\./)
    })
})
