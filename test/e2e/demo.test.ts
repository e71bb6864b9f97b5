import { expect, test } from "bun:test"
import { readFileSync, rmSync } from "node:fs"
import { CHECKOUT, scratch } from "#harness/host/sandbox"
import { onBothHosts } from "../support/hosts.ts"

/** What differs from run to run. */
const steady = (text) => text.replace(/(\d+m )?\d+s,/g, "…").replace(/ses_\w+/g, "…")

onBothHosts("the demo", ({ version }) => {
  const demo = (...flags) =>
    Bun.$`${process.execPath} packages/harness/src/demo/main.ts --host ${version} ${flags}`.cwd(CHECKOUT).quiet().text()

  // That a run works on both hosts is tested in `run.test.ts`.
  if (version === 2)
    test("it goes from a goal to a report, with a question answered and a false done caught, as the README's picture shows", async () => {
      const folder = scratch()
      const output = await demo("--picture", `${folder}/demo.svg`)
      expect(output).toMatch(
        /question: Which.*calls it done, but `sh check.sh` exits with 1.*3 of 3 items done: 3 verified.*### Done/s,
      )
      const [made, shown] = [`${folder}/demo.svg`, `${CHECKOUT}/docs/demo.svg`].map((path) =>
        steady(readFileSync(path, "utf8")),
      )
      rmSync(folder, { recursive: true })
      expect(made).toBe(shown)
    })
  else
    test("with --requests it shows a linked file, a check that fails and then passes, and the reminders", async () => {
      const output = await demo("--requests")
      expect(output).toMatch(/only claimed.*worker\.js:1:.*Step 8.*A check passed.*\(verified\)/s)
      expect(output.match(/- \[x\]/g)).toHaveLength(3)
      expect(output).toMatch(/Reminders sent: [1-9]\. Reminders in the stored transcript: 0\./)
    })
})
