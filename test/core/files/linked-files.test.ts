import { afterEach, expect, spyOn, test } from "bun:test"
import * as fs from "node:fs"
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import * as fc from "fast-check"
import { writeFiles } from "#harness/host/sandbox"
import { list, todo, writing } from "../../support/lists.ts"
import { delegating, editing, running, simulatedHosts, WORK } from "../../support/simulated.ts"

const simulate = simulatedHosts()
afterEach(() => delete process.env.OPENCODE_TODO_FILE)
const PLAN = "\ufeff# Plän 計画\r\n\r\n- [x] Lint\r\n- [ ] Build\r\n  - by noon\r\n- [~] Ship\r\n"
const LINK = todo("create", { file: "plan.md" })
const check = (item) => todo("check", { item })

function project(text = PLAN, settings = {}) {
  const host = simulate(settings)
  const path = `${host.directory}/plan.md`
  writeFileSync(path, text)
  const read = () => readFileSync(path, "utf8")
  return { host, path, read, session: host.open(), change: (from, to) => writeFileSync(path, read().replace(from, to)) }
}

test("linking writes nothing, and a tick changes the one character in its box", async () => {
  const { host, session, read } = project()
  const [linked] = await host.turn(session, LINK)
  expect([linked.output, read()]).toEqual([
    '0 [completed] Lint\n1 [in_progress] Build\n2 [pending] Ship\nThe list is "plan.md". Completing an item ticks its box there.',
    PLAN,
  ])
  await host.turn(
    session,
    check("Ship"),
    todo("update", { index: 0, status: "pending" }),
    todo("update", { index: 1, status: "blocked" }),
  )
  expect(read()).toBe(PLAN.replace("[x]", "[ ]").replace("[~]", "[x]"))
})

test("an outside edit is picked up by the next step and told, and items keep their numbers and notes", async () => {
  const { host, session, change } = project()
  await host.turn(session, LINK, todo("update", { index: 1, note: "slow" }), todo("add", { todos: ["Own"] }))
  change("- [x] Lint", "- [ ] New")
  change("[~]", "[X]")
  const [{ texts }] = await host.turn(session)
  expect(texts.at(-1).trimEnd().split("\n").slice(1, -1)).toEqual([
    'The todo list\'s file "plan.md" was edited.',
    'Added: item 4, "New"',
    'Marked completed: item 2, "Ship"',
    'Removed: item 0, "Lint"',
    'Open todos, from "plan.md", whose boxes follow the list:',
    "1 [in_progress] Build (note: slow)",
    "4 [pending] New",
    "3 [pending] Own",
    'Details of item 1, from "plan.md":',
    "  - by noon",
    "End of its details.",
  ])
})

test("an edit made while a step runs is kept, and so are the ticks of two sessions", async () => {
  const { host, session, change, read } = project("- [ ] a\n- [ ] b\n- [ ] c\n")
  const other = host.open()
  for (const each of [session, other]) await host.turn(each, LINK)
  const meanwhile = async () => {
    change("- [ ] a", "Intro\n\n- [ ] first\n- [ ] a")
    await host.turn(other, check("b"))
    return todo("check", { index: 2 })
  }
  await host.turn(session, meanwhile)
  expect(read()).toBe("Intro\n\n- [ ] first\n- [ ] a\n- [x] b\n- [x] c\n")
})

test("the same text under two headings is two items, also after a third is put before them", async () => {
  const { host, session, change, read } = project("## Client\n- [ ] Test\n## Server\n- [ ] Test\n")
  expect((await host.turn(session, LINK))[0].output).toStartWith(
    "# Client\n0 [in_progress] Test\n# Server\n1 [pending] Test",
  )
  change("## Client", "## Docs\n- [ ] Test\n## Client")
  await host.turn(session, todo("check", { index: 1 }))
  expect(read()).toBe("## Docs\n- [ ] Test\n## Client\n- [ ] Test\n## Server\n- [x] Test\n")
})

test("todowrite about the file's items ticks them and drops none, and other work ends the link", async () => {
  const { host, session, read } = project()
  await host.turn(session, LINK, writing(list("completed: Build", "pending: Own")))
  const ticked = PLAN.replace("[ ]", "[x]")
  expect([read(), await host.list(session)]).toEqual([
    ticked,
    ["completed: Lint", "completed: Build", "pending: Ship", "pending: Own"],
  ])
  const [replaced] = await host.turn(session, writing(list("completed: x", "completed: y", "completed: Ship")))
  expect([read(), replaced.output]).toEqual([ticked, expect.stringContaining("no longer linked")])
})

test("an item of the file is reworded, moved or deleted only there", async () => {
  const { host, session } = project()
  const requests = await host.turn(
    session,
    LINK,
    todo("update", { index: 1, content: "Make" }),
    todo("move", { index: 2, to: 0 }),
  )
  const { problem } = await host.editItem(session, "Ship", { action: "delete" })
  for (const message of [requests[1].output, requests[2].output, problem])
    expect(message).toContain('come from "plan.md"')
})

test("the user's tick and its undo are both written", async () => {
  const { host, session, read } = project("- [ ] a\n")
  await host.edit(session, { action: "link", file: '"plan.md"' })
  await host.editItem(session, "a", { action: "mark", status: "completed" })
  const ticked = read()
  await host.edit(session, { action: "undo" })
  expect([ticked, read(), await host.list(session)]).toEqual(["- [x] a\n", "- [ ] a\n", ["pending: a"]])
})

test.each([
  ["missing", (path) => rmSync(path), "does not exist"],
  ["a folder", (path) => rmSync(path) ?? mkdirSync(path), "is not a file"],
  ["a loop of links", (path) => rmSync(path) ?? symlinkSync(path, path), "cannot be read (ELOOP)"],
  ["without boxes", (path) => writeFileSync(path, "- a\n```\n- [ ] b\n```"), "has no boxes"],
  ["over 1 MB", (path) => writeFileSync(path, `- [ ] a\n${"x".repeat(1e6)}`), "larger than 1 MB"],
  ["over 500 boxes", (path) => writeFileSync(path, "- [ ] a\n".repeat(501)), "has 501 boxes"],
  ["UTF-16", (path) => writeFileSync(path, "- [ ] a", "utf16le"), "not saved as UTF-8"],
])("a file that is %s is not linked, and the list stays", async (_, spoil, cause) => {
  const { host, session, path } = project()
  spoil(path)
  const [, refused] = await host.turn(session, todo("create", { todos: ["a"] }), LINK)
  expect([refused.output, await host.list(session)]).toEqual([expect.stringContaining(cause), ["in_progress: a"]])
})

test("a file that vanishes leaves the list working, is mentioned once, and gets its ticks when it is back", async () => {
  const { host, session, path, read } = project()
  await host.turn(session, LINK)
  rmSync(path)
  const requests = await host.turn(session, check("Build"), WORK, check("Ship"))
  expect([requests.map(({ output }) => output?.includes("does not exist")), host.faults.length]).toEqual([
    [true, false, false, undefined],
    1,
  ])
  writeFileSync(path, PLAN)
  await host.turn(session)
  expect(read()).toBe(PLAN.replace(/\[[ ~]\]/g, "[x]"))
})

test("nothing is written in plan mode or where editing is denied, and the tick waits", async () => {
  const { host, session, read } = project("- [ ] a\n")
  session.planning = true
  await host.turn(session, LINK, check("a"))
  session.planning = false
  host.permission = ({ action }) => (action === "edit" ? "deny" : "allow")
  await host.turn(session)
  expect([read(), await host.list(session)]).toEqual(["- [ ] a\n", ["completed: a"]])
  host.permission = () => "allow"
  await host.turn(session)
  expect(read()).toBe("- [x] a\n")
})

test("where the rules say ask, the user is asked once for each, and later calls of the step wait", async () => {
  const { host, session, read } = project("- [ ] a\n- [ ] b\n")
  const asked = []
  host.permission = () => "ask"
  host.asker = ({ action }) => Bun.sleep(5).then(() => asked.push(action))
  await host.turn(session, [LINK, check("a"), todo("list")])
  expect([asked, read()]).toEqual([["read", "edit"], "- [x] a\n- [ ] b\n"])
})

test("a symbolic link is judged by where it leads, also if it is put in the file's place later", async () => {
  const { host, session, path } = project()
  const outside = project("- [ ] Build\n- [ ] Secret\n")
  host.permission = (access) => (access.path.startsWith(host.directory) ? "allow" : "ask")
  await host.turn(session, LINK)
  rmSync(path)
  symlinkSync(outside.path, path)
  const [ticked, linked] = await host.turn(session, check("Build"), LINK)
  const { problem } = await host.edit(session, { action: "link", file: "plan.md" })
  expect([ticked.output, linked.output, problem]).toEqual([
    expect.stringContaining("now leads to another file"),
    expect.stringContaining("may not be read"),
    expect.stringContaining("may not be read"),
  ])
  expect([outside.read(), JSON.stringify(await host.items(session))]).toEqual([
    "- [ ] Build\n- [ ] Secret\n",
    expect.not.stringContaining("Secret"),
  ])
})

test("OPENCODE_TODO_FILE links new root sessions, and no subagent's", async () => {
  process.env.OPENCODE_TODO_FILE = "plan.md"
  const { host, session } = project()
  const [[root], [child]] = [await host.turn(session), await host.turn(host.open({ parent: session.id }))]
  expect([root.texts, child.texts]).toEqual([[expect.stringContaining("1 [pending] Build")], []])
})

test("an unlinked list keeps its items, and leaves the file alone", async () => {
  const { host, session, read } = project()
  await host.turn(session, LINK)
  await host.edit(session, { action: "unlink" })
  await host.turn(session, check("Build"))
  expect([read(), await host.list(session)]).toEqual([
    PLAN,
    ["completed: Lint", "completed: Build", "in_progress: Ship"],
  ])
})

test("the project's checklists are offered, those with open boxes first", async () => {
  const { host, session } = project()
  writeFiles(host.directory, { ".kiro/x/tasks.md": "- [x] a", "README.md": "- a", "node_modules/y/TODO.md": "- [ ] a" })
  expect((await host.ask(session, { find: "checklists" })).checklists).toEqual([
    { file: "plan.md", open: 2, total: 3 },
    { file: ".kiro/x/tasks.md", open: 0, total: 1 },
  ])
})

test.each(["## [ ] a", "### Task 1: [ ] a", "1.  [ ] a", "• [ ] a"])("a file with only %p is offered", async (text) => {
  const host = simulate({ files: { "plan.md": text } })
  const { checklists } = await host.ask(host.open(), { find: "checklists" })
  expect(checklists).toEqual([{ file: "plan.md", open: 1, total: 1 }])
})

test("an export overwrites nothing unasked, and linking it gives the same list", async () => {
  const { host, session } = project()
  const text = fc.string({ unit: "grapheme-ascii", minLength: 1 }).map((text) => `${text}x`.trim())
  const status = fc.constantFrom("pending", "in_progress", "blocked", "completed", "cancelled")
  const fields = { content: text, status, note: text, verify: text.filter((command) => !/^`.*`$/.test(command)) }
  const leaf = fc.record(fields, { requiredKeys: ["content"] })
  const item = fc.record({ ...fields, subtasks: fc.array(leaf, { maxLength: 2 }) }, { requiredKeys: ["content"] })
  const essence = (items) =>
    items.map(({ content, status, note, checks, parent, after }) => ({ content, status, note, checks, parent, after }))
  const exportTo = (from, overwrite) => host.ask(from, { exportTo: { file: "plan.md", overwrite } })
  await host.edit(session, { action: "add", content: "a" })
  expect((await exportTo(session, false)).exported).toBe(false)
  await fc.assert(
    fc.asyncProperty(fc.array(item, { minLength: 1, maxLength: 5 }), async (todos) => {
      const from = host.open()
      await host.turn(from, writing([...todos, { content: "last", after: [0] }]))
      await exportTo(from, true)
      const { list } = await host.edit(host.open(), { action: "link", file: "plan.md" })
      expect(essence(list)).toEqual(essence(await host.items(from)))
    }),
    { seed: 1225, numRuns: 60 },
  )
})

test("a check under a box keeps the box empty until it passes, also if the model ticks the file itself", async () => {
  const text = "- [ ] a\n  - verify: `make a`\n- [ ] b\n  verify: `make b`\n"
  const { host, session, read } = project(text)
  await host.turn(session, LINK, check("a"), editing("plan.md", "[ ] b\n  verify: `make b`", "[x] b"))
  expect(read()).toBe("- [ ] a\n  - verify: `make a`\n- [ ] b\n")
  await host.turn(session, running("make a"), running("make b"))
  expect([read(), (await host.items(session)).map((item) => item.verified)]).toEqual([
    "- [x] a\n  - verify: `make a`\n- [x] b\n",
    [true, true],
  ])
})

test.each([
  [
    "a repeated text",
    "## A\n- [x] Test\n## B\n- [ ] Test\n- [ ] Ship\n",
    ["completed: Test", "pending: Ship"],
    /\[ \] Test/,
  ],
  ["a text that a reminder cut", `- [ ] ${"long ".repeat(50)}\n- [ ] Ship\n`, ["completed: long long…"], /\[ \] long/],
  ["a box under an empty one", "- [ ] A\n  - [ ] \n    - [ ] B\n  - [ ] C\n", ["completed: B"], /\[ \] B/],
])("todowrite of what is left ticks the right box: %s", async (_, text, todos, box) => {
  const { host, session, read } = project(text)
  await host.turn(session, LINK, writing(list(...todos)))
  expect(read()).toBe(text.replace(box, (open) => open.replace(" ", "x")))
})

test("the user's undo never takes back a tick in the file, and an export never replaces the linked file", async () => {
  const { host, session, change, read } = project("- [ ] a\n- [ ] b\n")
  await host.edit(session, { action: "link", file: "plan.md" })
  change("[ ] b", "[x] b")
  await host.editItem(session, "a", { action: "note", note: "n" })
  await host.edit(session, { action: "undo" })
  const { problem } = await host.ask(session, { exportTo: { file: "./plan.md", overwrite: true } })
  expect([read(), problem]).toEqual(["- [ ] a\n- [x] b\n", expect.stringContaining("is the linked checklist")])
})

test.each([
  ["changing the command", "- [ ] a\n  - verify: `make`\n", "`make`", "`echo`", {}],
  ["rewording the box", "- [ ] a\n  - verify: `make`\n", "[ ] a\n  - verify: `make`", "[x] a, done", {}],
  ["ticking the last box", "- [ ] a\n", "[ ]", "[x]", { verify: "make" }],
])("the model does not get past a check by %s in the file", async (_, text, from, to, options) => {
  const { host, session } = project(text, { options })
  await host.turn(session, LINK, editing("plan.md", from, to), running("echo"), check("a"))
  expect((await host.items(session)).find((item) => item.content === "a").awaits).toEqual(["make"])
})

test("linking a file keeps the user's check on the item with the same text", async () => {
  const { host, session } = project("- [ ] a\n")
  await host.edit(session, { action: "add", content: "- [ ] a\n  verify: `make`" })
  await host.turn(session, LINK, check("a"))
  expect(await host.items(session)).toMatchObject([{ ticked: false, awaits: ["make"] }])
})

test("a subagent does not get past a check by ticking its box", async () => {
  const { host, session } = project("- [ ] a\n  - verify: `make`\n- [ ] b\n")
  const child = host.open({ parent: session.id })
  await host.turn(
    session,
    LINK,
    delegating(child, () => host.turn(child, editing("plan.md", "[ ] a", "[x] a"))),
  )
  expect((await host.items(session))[0]).toMatchObject({ status: "in_progress", awaits: ["make"] })
})

test("a file that vanished and is back before the model's next call is not mentioned", async () => {
  const { host, session, path } = project()
  await host.turn(session, LINK)
  rmSync(path)
  await host.turn(session)
  writeFileSync(path, PLAN)
  expect((await host.turn(session, todo("list")))[0].output).not.toContain("does not exist")
})

test("a file that vanishes a second time is mentioned again", async () => {
  const { host, session, path } = project()
  await host.turn(session, LINK)
  const outputs = []
  for (const item of ["Build", "Ship"]) {
    const text = host.files.read(path)
    rmSync(path)
    outputs.push((await host.turn(session, check(item)))[0].output)
    writeFileSync(path, text)
    await host.turn(session)
  }
  expect(outputs).toEqual(Array(2).fill(expect.stringContaining("does not exist")))
})

test("a tick writes its one byte, so that it cannot overwrite what another program saves at that moment", async () => {
  const { host, session, read } = project()
  await host.turn(session, LINK)
  using whole = spyOn(fs, "writeFileSync")
  using part = spyOn(fs, "writeSync")
  await host.turn(session, check("Build"))
  expect([read(), whole.mock.calls, part.mock.results.map(({ value }) => value)]).toEqual([
    PLAN.replace("[ ]", "[x]"),
    [],
    [1],
  ])
})

test("a tick waits for the next step if the file is saved after it was read, and then finds its own box", async () => {
  const host = simulate({ files: { "plan.md": "- [ ] a\n" } })
  const session = host.open()
  await host.turn(session, LINK)
  const saved = "- [ ] new\n- [ ] a\n"
  host.permission = () => {
    host.permission = () => "allow"
    host.files.write("plan.md", saved)
    return "allow"
  }
  await host.prompt(session)
  await host.step(session)
  await host.reply(session, check("a"))
  const afterCall = host.files.read("plan.md")
  await host.step(session)
  expect([afterCall, host.files.read("plan.md")]).toEqual([saved, "- [ ] new\n- [x] a\n"])
})
