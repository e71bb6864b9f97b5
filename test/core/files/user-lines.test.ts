import { expect, test } from "bun:test"
import { todo } from "../../support/lists.ts"
import { simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const add = (content, below) => ({ action: "add", content, below })
const edit = (action, fields) => ({ action, index: 0, ...fields })
const BLOCK = edit("mark", { status: "blocked", note: "no tape" })

async function linked(text) {
  const host = simulate({ files: { "plan.md": text } })
  const session = host.open()
  await host.edit(session, { action: "link", file: "plan.md" })
  const act = async (change) => host.edit(session, { was: (await host.items(session))[0].content, ...change })
  return { host, session, act, read: () => host.files.read("plan.md") }
}

test.each([
  ["an item at the end", "* [ ] Pack", add("Post"), "* [ ] Pack\n* [ ] Post"],
  [
    "an item below another's details and sub-steps",
    "\ufeff1. [ ] Pack\r\n   - [ ] Fold\r\n     gently\r\n2. [ ] Post\r\n",
    add("Weigh", 1),
    "\ufeff1. [ ] Pack\r\n   - [ ] Fold\r\n     gently\r\n2. [ ] Weigh\r\n2. [ ] Post\r\n",
  ],
  ["an item in a spaced list", "- [ ] A\n\n- [ ] B\n", add("C"), "- [ ] A\n\n- [ ] B\n\n- [ ] C\n"],
  ["an item among headings", "## [ ] T1 Pack\nText\n", add("T2 Post"), "## [ ] T1 Pack\nText\n\n## [ ] T2 Post\n"],
  [
    "an item with a check",
    "> + [ ] Pack\n",
    add("- [ ] Post\n  - verify: `make`"),
    "> + [ ] Pack\n> + [ ] Post\n>   + verify: `make`\n",
  ],
  ["a new wording", "- [ ] Pack\n  it up\n  - by noon\n", edit("reword", { content: "Wrap" }), null],
  [
    "a cancellation",
    "- [ ] Pack <b>it</b>\n  up\n",
    edit("mark", { status: "cancelled" }),
    "- [ ] ~~Pack <b>it</b>\n  up~~ <!-- todo: cancelled -->\n",
  ],
  [
    "a block",
    "- [ ] Pack\n\t- note: mine\n",
    BLOCK,
    "- [ ] Pack (blocked) <!-- todo: blocked -->\n\t- note: mine\n\t- note: no tape\n",
  ],
  [
    "a check",
    "- [ ] Pack\n\nProse.\n",
    edit("verify", { command: "make" }),
    "- [ ] Pack\n  - verify: `make`\n\nProse.\n",
  ],
  [
    "another check",
    "- [ ] Pack\n  **Verify:** `a`\n- [ ] Post\n",
    edit("verify", { command: "b" }),
    "- [ ] Pack\n  **Verify:** `b`\n- [ ] Post\n",
  ],
  [
    "a check inside a sentence",
    "- [ ] Pack\n  - Verify: `make a` passes with no warnings\n",
    edit("verify", { command: "make b" }),
    "- [ ] Pack\n  - Verify: `make b` passes with no warnings\n",
  ],
  [
    "a check before other words in backticks",
    "- [ ] Pack\n  - Verify: `make a` and `make b` print `ok` and leave `out` alone\n",
    edit("verify", { command: "make c" }),
    "- [ ] Pack\n  - Verify: `make c` print `ok` and leave `out` alone\n",
  ],
  [
    "a heading's check",
    "## [ ] Pack\nGently.\n",
    edit("verify", { command: "make" }),
    "## [ ] Pack\nGently.\n- verify: `make`\n",
  ],
  ["an item with the text of its neighbour", "- [ ] Test\n", add("Test"), "- [ ] Test\n- [ ] Test\n"],
  [
    "the cancellation of a title",
    "- [ ] **T1: Pack**\n  Gently.\n",
    edit("mark", { status: "cancelled" }),
    "- [ ] ~~**T1: Pack**~~ <!-- todo: cancelled -->\n  Gently.\n",
  ],
  [
    "the cancellation of a heading",
    "## Task 1: [ ] Pack\n",
    edit("mark", { status: "cancelled" }),
    "## Task 1: [ ] ~~Pack~~ <!-- todo: cancelled -->\n",
  ],
  ["no check", "- [ ] Pack\n  - verify: `a`\n", edit("verify", { command: "" }), "- [ ] Pack\n"],
])("%s goes into the file in its style, and undo takes it out", async (_, before, change, after) => {
  const { host, session, act, read } = await linked(before)
  const essence = (items) => items.map(({ content, status, verify, parent }) => [content, status, verify, parent >= 0])
  const { list, problem } = await act(change)
  expect([read(), problem]).toEqual([after ?? "- [ ] Wrap\n  - by noon\n", undefined])
  const colleague = await host.edit(host.open(), { action: "link", file: "plan.md" })
  expect(essence(colleague.list)).toEqual(essence(list))
  await host.edit(session, { action: "undo" })
  // A wording comes back on one line.
  expect(read()).toBe(after ? before : before.replace("\n  it", " it"))
})

test.each([
  ["Verify: `make a` shows a title\n  - on a phone too", "", "Expect: `make a` shows a title\n  - on a phone too"],
  ["- Verify: `make a` shows a title", "lint", "- verify: `lint`\n  - Expect: `make a` shows a title"],
  ["- Test: `make a` is green", "my check", "- verify: `my check`\n  - Expect: `make a` is green"],
  ["Verify:\n  - `make a` is green", "b", "- verify: `b`\n  Expect:\n  - `make a` is green"],
  ["Verify:\n  ```\n  a # needs gas\n  ```", "", "Expect:\n  ```\n  a # needs gas\n  ```"],
])("the author's words in %j outlast their check", async (before, command, after) => {
  const { host, act, read } = await linked(`- [ ] Pack\n  ${before}\n`)
  const { list } = await act(edit("verify", { command }))
  expect([read(), list[0].verify ?? "", host.faults]).toEqual([`- [ ] Pack\n  ${after}\n`, command, []])
})

test("a new item does not part numbered sub-steps from their parent", async () => {
  const { act, read } = await linked("- [ ] 2. Pack\n- [ ] 2.1 Fold\n- [ ] 2.2 Tape\n")
  await act(add("Weigh", 1))
  expect(read()).toBe("- [ ] 2. Pack\n- [ ] 2.1 Fold\n- [ ] 2.2 Tape\n- [ ] Weigh\n")
})

test("taking an item out again leaves a note that was typed under it since", async () => {
  const { host, session, act, read } = await linked("- [ ] Pack\n")
  await act(add("Post"))
  host.files.write("plan.md", `${read()}  - note: mine\n`)
  await host.edit(session, { action: "undo" })
  expect(read()).toBe("- [ ] Pack\n  - note: mine\n")
})

test("a text that is too long to show whole is not replaced by its beginning", async () => {
  const text = `- [ ] Pack ${"and more ".repeat(300)}at last\n`
  const { host, session, act, read } = await linked(text)
  await act(edit("reword", { content: (await host.items(session))[0].content.replace("Pack", "Wrap") }))
  expect([read(), host.faults]).toEqual([text, [expect.stringContaining("was not written")]])
})

test("a colleague's session learns of a block, and the tick ends it", async () => {
  const { host, session, act, read } = await linked("- [ ] Pack\n")
  const other = host.open()
  await host.edit(other, { action: "link", file: "plan.md" })
  await act(BLOCK)
  expect(await host.items(other)).toMatchObject([{ status: "blocked", note: "no tape" }])
  await host.turn(session, todo("check", { index: 0 }))
  expect([read(), await host.list(other)]).toEqual(["- [x] Pack\n", ["completed: Pack"]])
})

test("what the model adds, blocks or checks stays in the session", async () => {
  const { host, session, read } = await linked("- [ ] Pack\n")
  await host.turn(
    session,
    todo("add", { todos: ["Own"] }),
    todo("update", { index: 0, status: "blocked", verify: "a" }),
  )
  await host.editItem(session, "Own", { action: "mark", status: "cancelled" })
  expect(read()).toBe("- [ ] Pack\n")
})

test("changes that cannot be written stay in the list, and are written later, also after a restart", async () => {
  const { host, session, act, read } = await linked("- [ ] Pack\n")
  host.permission = ({ action }) => (action === "edit" ? "deny" : "allow")
  for (const change of [add("Post"), edit("reword", { content: "Wrap" }), edit("verify", { command: "make" })])
    await act(change)
  host.files.write("plan.md", "# Parcel\n- [ ] Pack\n")
  await host.turn(session)
  expect(await host.list(session)).toEqual(["pending: Wrap", "pending: Post"])
  await host.restart()
  host.permission = () => "allow"
  await host.turn(session)
  expect(read()).toBe("# Parcel\n- [ ] Wrap\n  - verify: `make`\n- [ ] Post\n")
})

test("a change that the file would read as something else is not made", async () => {
  const { host, session, act, read } = await linked("## Task 1: [ ] Pack\n")
  await act(edit("reword", { content: "Wrap" }))
  expect([host.faults, read(), await host.list(session)]).toEqual([
    [expect.stringContaining("would read differently")],
    "## Task 1: [ ] Pack\n",
    ["pending: Task 1: Pack"],
  ])
})
