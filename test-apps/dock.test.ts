import { afterAll, expect, setDefaultTimeout, test } from "bun:test"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { CHECKOUT, writeFiles } from "#harness/host/sandbox"
import { doctor } from "#plugin/command/doctor"
import { calls, check, create, gate, ownRig, prompts, together, write } from "../test/support/hosts.ts"
import { closeBrowser, openApp, screenshot, startSession } from "./support/browser.ts"
import { CONFLICT, eventually, expectToFit, HTML, hardList, PLAN, workOnPlan } from "./support/plan.ts"

setDefaultTimeout(300_000)

const rig = ownRig(1)
afterAll(() => Promise.all([closeBrowser(), rig.stop()]))

const open = () => rig.open({ files: { "TODO.md": PLAN } })
const table = async (session) => (await session.send("GET", "/todo")).map((row) => `${row.status}: ${row.content}`)
const diagnosis = async (session) => (await Effect.runPromise(doctor(session.directory, rig.sandbox.env))).output

test("OpenCode 1's dock shows a linked plan in every state, the user's edits, a conflict and a list that is hard to draw, also after a reload", async () => {
  const { directory } = await open()
  const steps = [gate(rig.work), gate(rig.work), gate(check(3)), gate(rig.work), gate(hardList), gate()]
  const [beforeEdit, beforeReload, beforeConflict, beforeMerge, beforeHardList, last] = steps
  await using page = await openApp(rig, directory)
  const script = [...workOnPlan(rig), ...steps.map(({ step }) => step)]
  const session = await startSession(rig, page, directory, script, "Work through TODO.md.")
  const dock = page.locator("[data-component=session-todo-dock]")
  const rows = dock.locator("[data-component=checkbox]")
  const shown = () =>
    rows.evaluateAll((all) =>
      all.map(
        (row) => `${row.dataset.state}: ${row.querySelector("[data-component=text-strikethrough] > span").textContent}`,
      ),
    )
  await eventually(shown, [
    "completed: Find every use of parseConfig — verified",
    "pending: Rename the call sites",
    "completed: ↳ In the loader",
    "in_progress: ↳ In the plugins",
    "pending: Update the tests — claimed, needs bun test",
    "pending: Update the changelog — blocked: needs the version number",
    "pending: Release — waits for “Update the tests”, “Update the changelog”",
  ])
  await rows.first().evaluate((row) => row.parentElement.scrollTo(0, 48))
  await screenshot(page, "dock")

  await rig.ask(session, { edit: { action: "mark", index: 6, was: "Release", status: "cancelled" } })
  await eventually(async () => (await shown())[6], "cancelled: Release")
  const file = join(directory, "TODO.md")
  const plan = `${await Bun.file(file).text()}- [ ] Announce it\n`
  writeFileSync(file, plan)
  beforeEdit.open()
  await eventually(async () => (await shown())[7], "pending: Announce it")

  // The app reads its table only if it sees the session become busy, so it has to know of the turn before it shows it.
  // The step that follows leaves the list as it is.
  const before = await shown()
  await page.getByRole("button", { name: "Home" }).click()
  await Promise.all([page.waitForResponse(/session\/status\?directory/), page.reload()])
  await page.locator(`a[href$="${session.id}"]`).click()
  await page.getByRole("button", { name: "Stop" }).waitFor()
  beforeReload.open()
  await eventually(shown, before)

  writeFileSync(file, plan + CONFLICT)
  beforeConflict.open()
  await eventually(async () => (await shown())[3], "completed: ↳ In the plugins")
  expect((await shown())[4]).toContain("has a merge conflict")
  await screenshot(page, "dock-conflict")
  writeFileSync(file, plan)
  beforeMerge.open()
  await eventually(async () => (await shown()).join().includes("conflict"), false)
  expect(await Bun.file(file).text()).toContain("- [x] In the plugins")

  beforeHardList.open()
  await dock.getByLabel("0 of 300 todos completed").waitFor()
  expect((await shown())[1]).toBe(`pending: ${HTML} — blocked: ${HTML}`)
  expect(await dock.locator("img, b").count()).toBe(0)
  await screenshot(page, "dock-hard")
  await expectToFit(dock)
  last.open()
  await dock.waitFor({ state: "detached" })
})

test("the host's table follows both tools in one step, undo, redo and fork", async () => {
  const session = await open()
  await rig.turn(session, [together(write("in_progress: a", "pending: b", "pending: c"), check(0))])
  const earlier = ["completed: a", "in_progress: b", "pending: c"]
  await eventually(() => table(session), earlier)
  await rig.turn(session, [check(1)])
  const later = ["completed: a", "completed: b", "in_progress: c"]
  await eventually(() => table(session), later)

  const secondPrompt = (await prompts(session))[1].id
  await session.undo(secondPrompt)
  await eventually(() => table(session), earlier)
  await session.redo()
  await eventually(() => table(session), later)

  const fork = await session.fork(secondPrompt)
  await rig.turn(fork, [])
  await eventually(() => table(fork), earlier)
  expect(await table(session)).toEqual(later)
  expect(await diagnosis(session)).not.toContain("dock")
})

test("the last edit of opencode run is written before it exits", async () => {
  const session = await open()
  const printed = await rig.run(session.directory, [create("a", "b"), check(0)], "--format", "json", "Go on.")
  expect(await table(session.other(printed.match(/ses_\w+/)[0]))).toEqual(["completed: a", "in_progress: b"])
  expect(await diagnosis(session)).not.toContain("dock")
})

test("without the host's private service the table stays empty, the list works, and doctor says what is lost", async () => {
  const spec = join(rig.sandbox.root, "out-of-reach")
  // After an `await`, no fiber of the host's is the current one.
  writeFiles(spec, {
    "package.json": JSON.stringify({ name: "out-of-reach", type: "module", main: "index.js" }),
    "index.js": `import plugin from ${JSON.stringify(join(CHECKOUT, "packages/plugin-todo/src/server.ts"))}
      export default { id: plugin.id, async server(input, options) {
        const hooks = await plugin.server(input, options)
        return { ...hooks, config: async (config) => hooks.config(await config) }
      } }`,
  })
  const session = await rig.open({ spec })
  await rig.turn(session, [write("in_progress: a", "pending: b"), check(0)])
  expect(await rig.list(session)).toEqual(["completed: a", "in_progress: b"])
  expect(await table(session)).toEqual([])
  expect((await calls(session))[0].metadata.todos).toHaveLength(2)
  expect(await diagnosis(session)).toContain("the dock of its web and desktop apps stays empty")
})
