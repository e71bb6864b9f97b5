import { expect, test } from "bun:test"
import { CHECKOUT } from "#harness/host/sandbox"
import { onBothHosts } from "../support/hosts.ts"

onBothHosts("the demo", ({ version }) => {
  test("it shows a linked file, a check that fails and then passes, and the reminders", async () => {
    const output = await Bun.$`${process.execPath} packages/harness/src/demo/main.ts --host ${version}`
      .cwd(CHECKOUT)
      .text()
    expect(output).toMatch(/only claimed.*worker\.js:1:.*Step 8.*A check passed.*\(verified\)/s)
    expect(output.match(/- \[x\]/g)).toHaveLength(3)
    expect(output).toContain("Reminders sent: 4. Reminders in the stored transcript: 0.")
  })
})
