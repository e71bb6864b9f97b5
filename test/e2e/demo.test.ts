import { expect, test } from "bun:test"
import { CHECKOUT } from "#harness/host/sandbox"
import { onBothHosts } from "../support/hosts.ts"

onBothHosts("the demo", ({ version }) => {
  test("it prints each step, with the reminders that the scripted model was sent", async () => {
    const output = await Bun.$`${process.execPath} packages/harness/src/demo/main.ts --host ${version}`
      .cwd(CHECKOUT)
      .text()
    expect(output).toMatch(/Step 5.*Open todos:\s+1 \[in_progress\] Rename the call sites.*Step 9/s)
    expect(output).toContain("Reminders sent: 3. Reminders in the stored transcript: 0.")
  })
})
