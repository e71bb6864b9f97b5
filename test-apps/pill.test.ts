import { afterAll, expect, setDefaultTimeout, test } from "bun:test"
import { join } from "node:path"
import { reminders } from "#harness/model/request"
import { calls, check, create, gate, ownRig, prompts, write } from "../test/support/hosts.ts"
import { closeBrowser, openApp, screenshot } from "./support/browser.ts"
import { eventually, expectToFit, HTML, hardList, PLAN, workOnPlan } from "./support/plan.ts"

setDefaultTimeout(300_000)

const rig = ownRig(2)
afterAll(() => Promise.all([closeBrowser(), rig.stop()]))

const open = () => rig.open({ files: { "TODO.md": PLAN }, config: rig.ownTodo })
const HOSTS_PILL = "[data-component=session-todo-pill]"

async function openDesktop(session) {
  // The host has our code to give once it has loaded the project.
  await rig.ask(session)
  const page = await openApp(rig, session, { desktop: true })
  const rows = page.locator(".todo-panel li")
  return {
    page,
    rows,
    pill: page.locator("[data-slot=session-plugin-pill]"),
    row: (position) => describeRow(rows.nth(position)),
    [Symbol.asyncDispose]: () => page.close(),
  }
}

async function describeRow(row) {
  return `${await row.getAttribute("data-state")}: ${(await row.locator(".todo-body").innerText()).replace(/\n+/g, " / ")}`
}

async function send(page, text) {
  await page.getByRole("textbox").first().fill(text)
  await page.keyboard.press("Enter")
}

test("OpenCode 2's desktop app shows a linked plan, takes clicks and keys that reach the model, and follows undo and the session on screen", async () => {
  const session = await open()
  await rig.turn(session, workOnPlan(rig), "Work through TODO.md.")
  await using app = await openDesktop(session)
  const { page, pill, rows, row } = app
  await eventually(() => pill.innerText(), "2/7 · In the plugins")
  await page.keyboard.press("ControlOrMeta+Shift+K")
  await eventually(
    () => Promise.all([0, 1, 2, 3, 4, 5, 6].map(row)),
    [
      "verified: Find every use of parseConfig / verified",
      "pending: Rename the call sites",
      "done: In the loader",
      "in progress: In the plugins / two of them import the old name",
      "claimed: Update the tests / claimed, needs bun test",
      "blocked: Update the changelog / needs the version number",
      "waiting: Release / waits for 4, 5",
    ],
  )
  const indent = async (position) => (await rows.nth(position).locator(".todo-mark").boundingBox()).x
  expect(await indent(2)).toBeGreaterThan(await indent(1))
  await screenshot(page, "pill")
  const colour = () =>
    rows
      .nth(3)
      .locator(".todo-text")
      .evaluate((text) => getComputedStyle(text).color)
  const onLight = await colour()
  await page.emulateMedia({ colorScheme: "dark" })
  await eventually(async () => (await colour()) === onLight, false)
  await screenshot(page, "pill-dark")

  // The keys start from the active item.
  await rows.nth(3).locator(":focus").waitFor()
  for (const key of ["ArrowUp", "Space", "End", "x"]) await page.keyboard.press(key)
  await eventually(() => Promise.all([2, 6].map(row)), ["pending: In the loader", "cancelled: Release"])
  await page.keyboard.press("u")
  await eventually(() => row(6), "waiting: Release / waits for 4, 5")
  await page.keyboard.press("x")
  await rows.nth(6).getByRole("button", { name: "Reopen" }).click()
  await rows.nth(1).getByRole("button", { name: "Cancel" }).click()
  await page.getByRole("checkbox", { name: "Update the changelog" }).click()
  await eventually(() => row(5), "done: Update the changelog")
  expect((await row(6)) + (await row(1))).toMatch(/^waiting: Release.*cancelled: Rename/)
  expect(await Bun.file(join(session.directory, "TODO.md")).text()).toContain("- [x] Update the changelog")
  await page.keyboard.press("Escape")

  const [request] = await rig.turn(session, [{ calls: [rig.shell("sed -i.old '/Release/d' TODO.md")] }])
  expect(reminders(request).join()).toMatch(/user.*Update the changelog/s)
  await pill.click()
  await page.getByText("Item 6 changed in the file while the model was at work: missing").waitFor()
  await screenshot(page, "pill-doubt")
  await page.getByRole("button", { name: "Accept the file" }).click()
  await eventually(() => rows.count(), 6)
  await page.keyboard.press("Escape")

  const before = await pill.innerText()
  await rig.turn(session, [create("Look into a report")])
  await eventually(() => pill.innerText(), "0/1 · Look into a report")
  await session.undo((await prompts(session)).at(-1).id)
  await eventually(() => pill.innerText(), before)
  await session.redo()
  await eventually(() => pill.innerText(), "0/1 · Look into a report")

  const other = await open()
  await rig.turn(other, [create("Another session's")])
  await page.evaluate(
    (address) => {
      history.pushState(null, "", address)
      dispatchEvent(new PopStateEvent("popstate"))
    },
    page.url().replace(session.id, other.id),
  )
  await eventually(() => pill.filter({ visible: true }).innerText(), "0/1 · Another session's")
})

test("the pill takes /todos add, hides the host's own, fits 300 items and a long line, and shows HTML as text", async () => {
  const session = await open()
  await using app = await openDesktop(session)
  const { page, pill, rows, row } = app
  await page.getByRole("textbox").first().fill("/todos")
  await page.getByText("Open the list").waitFor()
  await send(page, "/todos add Try it")
  await eventually(() => pill.innerText(), "0/1 · Try it")
  await pill.click()
  await page.getByRole("checkbox", { name: "Try it" }).click()
  await page.getByRole("button", { name: "Clear the list" }).click()
  await pill.waitFor({ state: "detached" })

  const thinking = gate()
  const turn = rig.turn(session, [hardList, thinking.step])
  await page.locator(HOSTS_PILL).waitFor({ state: "attached" })
  expect(await page.locator(HOSTS_PILL).isVisible()).toBe(false)
  await pill.click()
  await eventually(() => rows.count(), 300)
  expect(await row(1)).toBe(`blocked: ${HTML} / ${HTML}`)
  expect(await rows.locator("img, b").count()).toBe(0)
  await screenshot(page, "pill-hard")
  await expectToFit(page.locator("[data-slot=session-plugin-pill-popover]"))
  await expectToFit(pill)
  thinking.open()
  await turn
})

test("in a plain browser the host's own pill, which cannot follow the list, does not appear", async () => {
  const session = await open()
  await using page = await openApp(rig, session)
  const thinking = gate()
  rig.model.script(session.id, [write("in_progress: a", "pending: b"), create("a", "b"), check(0), thinking.step])
  await send(page, "Go on.")
  const request = await thinking.reached
  expect(request.tools.filter((tool) => tool.startsWith("todo"))).toEqual(["todo"])
  expect((await calls(session)).map((call) => call.ok)).toEqual([false, true, true])
  await page.getByText("todowrite, todo").first().waitFor()
  expect(await page.locator(HOSTS_PILL).count()).toBe(0)
  thinking.open()
  await session.wait()
})
