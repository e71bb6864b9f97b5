// One window of OpenCode 2's desktop app serves these tests, and each has a session of its own.
import { afterAll, afterEach, expect, setDefaultTimeout, test } from "bun:test"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { planRunCommand } from "#harness/host/plan-run"
import { reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import { started } from "../test/support/command.ts"
import { calls, check, create, gate, ownRig, prompts, write } from "../test/support/hosts.ts"
import { item } from "../test/support/runs.ts"
import {
  clickNewSession,
  closeBrowser,
  composerOf,
  openApp,
  screenshot,
  send,
  startSession,
} from "./support/browser.ts"
import { CONFLICT, eventually, expectToFit, HTML, hardList, lowestContrast, PLAN, workOnPlan } from "./support/plan.ts"

setDefaultTimeout(300_000)

const HOSTS_PILL = "[data-component=session-todo-pill]"
const QUESTIONS = "**/rpc/opencode-plugin-todo/pill*"
const rig = ownRig(2)
const first = await rig.open({ files: { "TODO.md": PLAN }, config: rig.ownTodo })
const { directory } = first
// The host has our code to give once it has loaded the project.
await rig.ask(first)
const page = await openApp(rig, directory, { desktop: true })

afterEach(() => writePlan(PLAN))
afterAll(() => Promise.all([closeBrowser(), rig.stop()]))

const readPlan = () => readFileSync(join(directory, "TODO.md"), "utf8")
const writePlan = (text) => writeFileSync(join(directory, "TODO.md"), text)
const pill = () => page.locator("[data-slot=session-plugin-pill]").filter({ visible: true })
const popover = () => page.locator("[data-slot=session-plugin-pill-popover]")
const rows = () => page.locator(".todo-panel li")
const button = (name) => popover().getByRole("button", { name })
const box = (name) => popover().getByRole("checkbox", { name })
const expectLabel = (label) => eventually(() => pill().allInnerTexts(), [label])
const expectRow = (position, text) => eventually(async () => (await describeRows())[position], text)
const expectFocus = (text) => eventually(() => page.locator(":focus .todo-text").allInnerTexts(), [text])
const start = (script, text) => startSession(rig, page, directory, script, text)

function describeRows() {
  return rows().evaluateAll((all) =>
    all.map((row) => {
      const texts = [...row.querySelectorAll(".todo-body > *")].map((part) => part.textContent)
      return `${row.dataset.state}: ${texts.filter(Boolean).join(" / ")}`
    }),
  )
}

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key)
}

/** The app, which handles Escape, can miss one that comes right after the popover has opened. */
async function closePill() {
  await press("Escape")
  await popover()
    .waitFor({ state: "detached", timeout: 3000 })
    .catch(() => press("Escape"))
  await popover().waitFor({ state: "detached" })
}

async function startPlan() {
  const session = await start(workOnPlan(rig), "Work through TODO.md.")
  await session.wait()
  await expectLabel("2/7 · In the plugins")
  return session
}

test("/todos never reaches the model: it adds from a session's first moment, and what it cannot use stays in the composer", async () => {
  await clickNewSession(page)
  await send(page, "/todos add Try it")
  await page.getByText("Send a first message").waitFor()
  expect(await composerOf(page).innerText()).toBe("/todos add Try it")
  await screenshot(page, "pill-new-session")
  await composerOf(page).clear()

  const session = await start([{ text: "Hello to you." }], "Hello.")
  await page.getByText("Hello to you.").waitFor()
  await press("ControlOrMeta+Shift+K")
  await expectLabel("No todos")
  await closePill()
  await pill().waitFor({ state: "detached" })
  await send(page, "/todos Add Try it")
  await expectLabel("0/1 · Try it")
  await composerOf(page).fill("/todos")
  await page.getByText("Open the list").click()
  await press("Enter")
  await expectFocus("Try it")
  await closePill()
  await composerOf(page).fill("/todos Buy milk")
  await page.getByRole("button", { name: "Send" }).click()
  await page.getByText("Type /todos add TEXT").waitFor()
  expect(await composerOf(page).innerText()).toBe("/todos Buy milk")
  await composerOf(page).clear()
  expect(rig.model.requests.filter(({ kind }) => kind === "step")).toHaveLength(1)
  expect(await rig.list(session)).toEqual(["pending: Try it"])
})

test("a linked plan shows in every state, readable in light and dark, and within a small window", async () => {
  await startPlan()
  await pill().click()
  await eventually(describeRows, [
    "verified: Find every use of parseConfig / verified",
    "pending: Rename the call sites",
    "done: In the loader",
    "in progress: In the plugins / two of them import the old name",
    "claimed: Update the tests / claimed, needs bun test",
    "blocked: Update the changelog / needs the version number",
    "waiting: Release / waits for 4, 5",
  ])
  const indent = async (position) => (await rows().nth(position).locator(".todo-mark").boundingBox()).x
  expect(await indent(2)).toBeGreaterThan(await indent(1))
  const background = () => popover().evaluate((element) => getComputedStyle(element).backgroundColor)
  for (const colorScheme of ["dark", "light"]) {
    const before = await background()
    await page.emulateMedia({ colorScheme })
    await eventually(async () => (await background()) === before, false)
    await screenshot(page, colorScheme === "dark" ? "pill-dark" : "pill")
    const { ratio, text } = await lowestContrast(popover())
    expect(ratio, text).toBeGreaterThanOrEqual(4.5)
  }
  const size = page.viewportSize()
  for (const width of [900, 380]) {
    await page.setViewportSize({ width, height: 400 })
    await screenshot(page, `pill-small-${width}`)
    await expectToFit(popover())
  }
  await page.setViewportSize(size)
  await closePill()
})

test("with only the mouse: a second click takes the first back, Undo does too, and the model is told", async () => {
  const session = await startPlan()
  await pill().click()
  await expectFocus("In the plugins")
  const before = await describeRows()
  const file = readPlan()
  for (const name of ["Rename the call sites", "Update the changelog", "Find every use"]) {
    await box(name).click()
    await eventually(() => readPlan() === file, false)
    await box(name).click()
    await eventually(async () => [await describeRows(), readPlan()], [before, file])
  }
  await rows().nth(2).getByRole("button", { name: "Cancel" }).click()
  await rows().nth(2).getByRole("button", { name: "Reopen" }).click()
  await rows().nth(6).getByRole("button", { name: "Cancel" }).click()
  await expectRow(6, "cancelled: Release")
  await button("Undo").click()
  await eventually(describeRows, before)

  await box("Update the changelog").click()
  await expectRow(5, "done: Update the changelog")
  await screenshot(page, "pill-undo")
  const [request] = await rig.turn(session, [{ calls: [rig.shell("sed -i.old '/Release/d' TODO.md")] }])
  expect(reminders(request).join()).toMatch(/user.*Update the changelog/s)
  await page.getByText("Item 6 changed in the file while the model was at work: missing").waitFor()
  await screenshot(page, "pill-doubt")
  await button("Accept the file").click()
  await eventually(() => rows().count(), 6)
  await press("u")
  await eventually(() => rows().count(), 7)
  await closePill()
})

test("with only the keyboard: the cursor stays on its item, quick presses all count, and clearing can be undone", async () => {
  const session = await start([create("a", "b", "c")])
  await expectLabel("0/3 · a")
  await session.wait()
  await press("ControlOrMeta+Shift+K")
  await expectFocus("a")
  await press("ArrowDown")
  await rig.turn(session, [call("todo", { action: "add", items: ["new"], before: 0 })])
  await expectRow(0, "pending: new")
  await expectFocus("b")
  await press("x", "Shift+J")
  await eventually(describeRows, ["pending: new", "in progress: a", "pending: c", "cancelled: b"])
  await expectFocus("b")

  await press("Home", "Space", "j", "Space", "Space", "j", "x")
  await eventually(describeRows, ["done: new", "in progress: a", "cancelled: c", "cancelled: b"])
  await press("k", "Space")
  await expectLabel("2 done, 2 cancelled")
  await press("Tab", "Enter")
  await expectLabel("No todos")
  await screenshot(page, "pill-empty")
  await press("u")
  await expectLabel("2 done, 2 cancelled")
  await closePill()
  await composerOf(page).and(page.locator(":focus")).waitFor()
  await page.keyboard.type("Next")
  expect(await composerOf(page).innerText()).toBe("Next")
  await composerOf(page).clear()
})

test("the pill follows its file, warns for as long as that has a conflict, and then writes the tick that waited", async () => {
  await startPlan()
  const plan = `${readPlan()}- [x] Announce it\n`
  writePlan(plan)
  await expectLabel("3/8 · In the plugins")
  writePlan(plan + CONFLICT)
  await pill().click()
  await box("Release").click()
  await expectRow(6, "done: Release")
  await popover().getByText("has a merge conflict").waitFor()
  await screenshot(page, "pill-conflict")
  writePlan(plan)
  await eventually(() => readPlan().includes("- [x] Release"), true)
  await popover().getByText("has a merge conflict").waitFor({ state: "detached" })
  await closePill()
})

test("the list outlasts a dropped request and a reload in the middle of a turn, and follows undo and the session on screen", async () => {
  const other = await start([create("Another session's")])
  await expectLabel("0/1 · Another session's")
  const steps = [gate(check(0)), gate()]
  const session = await start([create("a", "b"), ...steps.map(({ step }) => step)])
  await expectLabel("0/2 · a")
  await page.reload()
  await expectLabel("0/2 · a")

  await page.route(QUESTIONS, (route) => route.abort())
  steps[0].open()
  await pill().click()
  await popover().getByText("may be out of date").waitFor()
  await screenshot(page, "pill-unanswered")
  await closePill()
  await expectLabel("0/2 · a")
  await composerOf(page).fill("/todos add c")
  await press("Shift+Enter", "d", "Enter")
  await page.getByText("The server did not answer.", { exact: true }).waitFor()
  expect(await composerOf(page).innerText()).toBe("/todos add c\nd")
  await page.unroute(QUESTIONS)
  await expectLabel("1/2 · b")
  await press("Enter")
  await expectLabel("1/4 · b")
  steps[1].open()
  await session.wait()
  expect(await prompts(session)).toHaveLength(1)

  await rig.turn(session, [create("Look into a report")])
  await expectLabel("0/1 · Look into a report")
  await session.undo((await prompts(session)).at(-1).id)
  await expectLabel("1/4 · b")
  await session.redo()
  await expectLabel("0/1 · Look into a report")
  await page.locator(`a[href$="${other.id}"]`).click()
  await expectLabel("0/1 · Another session's")
  await page.locator(`a[href$="${session.id}"]`).click()
  await expectLabel("0/1 · Look into a report")
})

test("the pill hides the host's own, fits 300 items and a long line, and shows HTML as text", async () => {
  // Only a session that is prompted from elsewhere is offered `todowrite`.
  const session = await rig.session(directory, "chat", { title: "From a terminal" })
  await page.getByRole("button", { name: "Home" }).click()
  await page.getByRole("button", { name: "From a terminal" }).click()
  await composerOf(page).waitFor()
  const thinking = gate()
  const turn = rig.turn(session, [hardList, thinking.step])
  await page.locator(HOSTS_PILL).waitFor({ state: "attached" })
  await pill().click()
  expect(await page.locator(HOSTS_PILL).isVisible()).toBe(false)
  await eventually(() => rows().count(), 300)
  await expectRow(1, `blocked: ${HTML} / ${HTML}`)
  expect(await rows().locator("img, b").count()).toBe(0)
  await screenshot(page, "pill-hard")
  await expectToFit(popover())
  await expectToFit(pill())
  thinking.open()
  await turn
  await closePill()
})

test("in a plain browser the host's own pill, which cannot follow the list, does not appear", async () => {
  await using browser = await openApp(rig, directory)
  const thinking = gate()
  const script = [write("in_progress: a", "pending: b"), create("a", "b"), check(0), thinking.step]
  const session = await startSession(rig, browser, directory, script)
  const request = await thinking.reached
  expect(request.tools.filter((tool) => tool.startsWith("todo"))).toEqual(["todo"])
  expect((await calls(session)).map((call) => call.ok)).toEqual([false, true, true])
  await browser.getByText("todowrite, todo").first().waitFor()
  expect(await browser.locator(HOSTS_PILL).count()).toBe(0)
  thinking.open()
  await session.wait()
})

test("a run from a shell shows its progress and its question, which is answered here, and can be stopped", async () => {
  writeFileSync(join(directory, "run.md"), item("Port") + item("Docs"))
  const session = await start([{ text: "Hello." }], "Hello.")
  await session.wait()
  await rig.ask(session, { edit: { action: "link", file: "run.md" } })
  const docs = gate()
  rig.model.scriptNext([{ text: "Blocked: Which <b>port</b>?" }])
  rig.model.scriptNext([docs.step])
  const run = started(planRunCommand(rig, directory, { attach: true, words: ["run", "run.md"] }))
  await docs.reached
  await expectLabel("0/2 · Question: Which ‹b>port‹/b>?")
  await pill().click()
  await popover()
    .getByText(/Running run.md, 0 of 2 done\s+Try 1, 0 steps: the model is working/)
    .waitFor()
  await screenshot(page, "pill-run")
  await closePill()

  await send(page, "/todos answer 8080")
  await expectLabel("0/2 · Run: Docs")
  expect(readFileSync(join(directory, "run.md"), "utf8")).toContain("answer: 8080")
  await pill().click()
  await button("Stop the run").click()
  await popover().getByText("The run of run.md was stopped").waitFor()
  expect((await run.done).code).toBe(130)
  docs.open()
  await closePill()
})
