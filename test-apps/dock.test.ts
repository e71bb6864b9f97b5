import { afterAll, expect, setDefaultTimeout, test } from "bun:test"
import { gate, ownRig, write } from "../test/support/hosts.ts"
import { closeBrowser, openApp, screenshot } from "./support/browser.ts"

setDefaultTimeout(180_000)
afterAll(closeBrowser)

const rig = ownRig(1)

test("OpenCode 1's web app shows a list in its dock while the model works", async () => {
  const session = await rig.open()
  const thinking = gate()
  const turn = rig.turn(session, [write("in_progress: Rename", "pending: Release"), thinking.step])
  await thinking.reached
  await using page = await openApp(rig, session)
  const dock = page.locator("[data-component=session-todo-dock]")
  await dock.waitFor()
  expect(await dock.innerText()).toContain("Release")
  await screenshot(page, "dock")
  thinking.open()
  await turn
})
