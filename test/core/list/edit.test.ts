import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { EMPTY } from "#core/list/item"
import { ancestors, descendants, inTreeOrder, isOpen, itemInCycle, nextItem } from "#core/list/tree"
import { after, lines, linkedTo, list, listOf, outcome, pending, todo, writing } from "../../support/lists.ts"

const shown = (before, ...calls) => lines(after(before, ...calls).items)
const numbers = ({ items }) => items.map(({ number, content }) => `${number}${content}`).join(" ")
const ABC = listOf("in_progress: a", "pending: b", "pending: c")
const FAMILY = listOf("pending: a", "  in_progress: a1", "  pending: a2", "pending: b")

test("starting a sub-step that its file has open leaves the parent's box ticked", () => {
  const plan = linkedTo("- [x] a\n  - [ ] a1\n")
  expect(shown(plan, todo("update", { index: 1, status: "in_progress" }))).toEqual([
    "completed: a",
    "  in_progress: a1",
  ])
})

test("create, add and check start the first pending item when nothing is in progress", () => {
  expect(shown(EMPTY, todo("create", { todos: list("blocked: a", "pending: b", "pending: c") }))).toEqual([
    "blocked: a",
    "in_progress: b",
    "pending: c",
  ])
  expect(shown(listOf("completed: a"), todo("add", { todos: ["b"] }))).toEqual(["completed: a", "in_progress: b"])
  expect(shown(listOf("pending: a", "pending: b", "in_progress: c"), todo("check", { index: 0 }))).toEqual([
    "completed: a",
    "pending: b",
    "in_progress: c",
  ])
})

test("todowrite and update start nothing", () => {
  expect(shown(EMPTY, writing(["a"]))).toEqual(["pending: a"])
  expect(shown(ABC, todo("update", { index: 0, status: "blocked" }))).toEqual([
    "blocked: a",
    "pending: b",
    "pending: c",
  ])
})

test("inserting and moving change no number, and a replacement numbers from 0", () => {
  const inserted = after(ABC, todo("add", { index: 1, todos: ["x", "y"] }))
  const moved = after(inserted, todo("move", { index: 2, to: 0 }), todo("move", { item: "a", to: 4 }))
  expect(
    [inserted, moved, after(moved, todo("move", { index: 2, to: 99 })), after(moved, writing(["c", "x"]))].map(numbers),
  ).toEqual(["0a 3x 4y 1b 2c", "2c 3x 4y 0a 1b", "3x 4y 0a 1b 2c", "0c 1x"])
})

test("an item moves with its sub-steps, and never in among them", () => {
  expect(numbers(after(FAMILY, todo("move", { index: 0, to: 3 })))).toBe("3b 0a 1a1 2a2")
  expect(outcome(FAMILY, todo("move", { index: 0, to: 2 })).refused).toContain("its own sub-steps")
})

test("the first sub-step starts, and completing the last completes the parent", () => {
  const created = after(EMPTY, todo("create", { todos: [{ content: "a", subtasks: ["a1", "a2"] }, "b"] }))
  expect(created).toEqual(FAMILY)
  expect(outcome(created, todo("check", { index: [1, 2] })).output).toBe(
    "0 [completed] a\n  1 [completed] a1\n  2 [completed] a2\n3 [in_progress] b",
  )
})

test("settling a parent settles its open sub-steps, and an open sub-step reopens it", () => {
  const checked = after(FAMILY, todo("update", { index: 2, status: "cancelled" }), todo("check", { index: 0 }))
  expect(lines(checked.items)).toEqual(["completed: a", "  completed: a1", "  cancelled: a2", "in_progress: b"])
  expect(shown(checked, todo("add", { parent: 0, todos: ["a3"] })).slice(0, 4)).toEqual([
    "pending: a",
    "  completed: a1",
    "  cancelled: a2",
    "  pending: a3",
  ])
  expect(shown(FAMILY, todo("update", { index: 0, status: "cancelled" }))[2]).toBe("  cancelled: a2")
})

test("the next item is under a started parent if one has any, and never under a blocked one", () => {
  const next = (...items) => nextItem(listOf(...items).items)?.content
  expect(next("pending: a", "in_progress: b", "  pending: b1")).toBe("b1")
  expect(next("blocked: a", "  pending: a1", "pending: b")).toBe("b")
})

test("an item waits, with its sub-steps, until what it comes after is settled", () => {
  const todos = [{ content: "a", after: [2], subtasks: ["a1"] }, "b"]
  const { list: created, output } = outcome(EMPTY, todo("create", { todos }))
  expect(output).toBe("0 [pending] a (waits for 2)\n  1 [pending] a1 (waits for 2)\n2 [in_progress] b")
  expect(shown(created, todo("check", { index: 2 }))[1]).toBe("  in_progress: a1")
  expect(outcome(ABC, todo("update", { index: 0, after: [1] })).output).toStartWith("0 [pending] a (waits for 1)")
  expect(after(created, todo("update", { index: 0, after: [] })).items[0].after).toBeUndefined()
})

test.each([
  ["itself", ABC, [todo("update", { index: 0, after: [0] })], "cycle"],
  [
    "an item that waits for it",
    ABC,
    [todo("update", { index: 1, after: [2] }), todo("update", { index: 2, after: [1] })],
    "cycle",
  ],
  ["its parent", FAMILY, [todo("update", { index: 1, after: [0] })], "cycle"],
  ["its sub-step", FAMILY, [todo("update", { index: 0, after: [1] })], "cycle"],
  ["no item", ABC, [todo("add", { todos: ["d"], after: [7] })], "no item 7"],
])("waiting for %s is refused", (_, before, calls, cause) => {
  expect(outcome(after(before, ...calls.slice(0, -1)), calls.at(-1)).refused).toContain(cause)
})

test("a model's own ids count before numbers, in after too, and index stays our number", () => {
  const own = after(EMPTY, writing([1, 2, 3].map((id) => ({ id, content: `s${id}`, ...(id === 3 && { after: [1] }) }))))
  expect(own.items[2].after).toEqual([0])
  const done = (fields) => after(own, todo("check", fields)).items.find((item) => !isOpen(item)).content
  expect([done({ id: 1 }), done({ task_id: "#2" }), done({ index: 1 }), done({ id: 0 })]).toEqual([
    "s1",
    "s2",
    "s2",
    "s1",
  ])
})

test("a text names the item that it is, before one that it only begins, and a number settles a repeated text", () => {
  const before = listOf("pending: Test the parser", "pending: Test", "pending: Ship", "pending: Ship")
  const done = (fields) => outcome(before, todo("check", fields)).list?.items.findIndex((item) => !isOpen(item))
  const named = [
    { item: "test" },
    { item: "TEST  the" },
    { item: "0 [pending] Test the p…" },
    { item: "Ship", index: 3 },
  ]
  expect(named.map(done)).toEqual([1, 0, 0, 3])
  expect(outcome(before, todo("check", { item: "Ship" })).refused).toContain("fits several items: 2, 3")
})

test.each([
  ["Pack (verify: `make box`)", "Pack"],
  ["Pack (claimed; completes when this passes: make box)", "Pack"],
  ["0 [pending] Pack (verify: `make box')", "Pack"],
  ["Pack (verify: `make tape`)", "Pack (verify: `make tape`)"],
])("a replacement that copies an item's line means that item, if the check is its own: %s", (line, content) => {
  const before = after(EMPTY, todo("create", { todos: [{ content: "Pack", verify: "make box" }] }))
  expect(after(before, todo("create", { todos: [line] })).items.map((item) => item.content)).toEqual([content])
})

test("the item that is blamed for a cycle is in it, and does not just wait for it", () => {
  const items = [1, 2, 1].map((other, number) => ({ number, content: `${number}`, status: "pending", after: [other] }))
  expect(itemInCycle(items).number).toBe(1)
})

test("a copied line also names its item, and is not added again", () => {
  const before = after(EMPTY, todo("create", { todos: ["Fold", { content: "Pack", verify: "make box" }] }))
  const line = "1 [pending] Pack (verify: `make box`)"
  expect(after(before, todo("update", { item: line, note: "Twice" })).items[1].note).toBe("Twice")
  expect(after(before, todo("add", { todos: [line, "Ship"] })).items.map((item) => item.content)).toEqual([
    "Fold",
    "Pack",
    "Ship",
  ])
})

test("todowrite carries notes over by content, in order where it repeats, unless it gives a new one", () => {
  const noted = [
    ["a", "first"],
    ["a", "second"],
    ["two\nlines", "kept"],
    ["c", "old"],
  ]
  const before = after(EMPTY, writing(noted.map(([content, note]) => ({ content, note }))))
  const { items } = after(before, writing(["two lines", "a", "a", "new", { content: "c", note: "newer" }]))
  expect(items.map((item) => item.note)).toEqual(["kept", "first", "second", undefined, "newer"])
})

test("todowrite keeps nesting and waiting under the new numbers, and follows the parent rules", () => {
  const before = after(FAMILY, todo("update", { index: 3, after: [2] }))
  const { output } = outcome(
    before,
    writing(list("pending: new", "pending: a", "completed: a1", "pending: a2", "pending: b")),
  )
  expect(output).toBe(
    "0 [pending] new\n1 [pending] a\n  2 [completed] a1\n  3 [pending] a2\n4 [pending] b (waits for 3)",
  )
  expect(shown(before, writing(list("pending: a", "completed: a1", "completed: a2")))[0]).toBe("completed: a")
})

test("todowrite keeps the status of a sub-step that it repeats as a bare text", () => {
  const before = after(FAMILY, todo("check", { index: 1 }))
  const todos = [{ content: "a", status: "pending", subtasks: ["a1", "a2", "a3"] }, "b"]
  expect(shown(before, writing(todos))).toEqual([
    "pending: a",
    "  completed: a1",
    "  in_progress: a2",
    "  pending: a3",
    "pending: b",
  ])
})

test("a number as item is the label in an item's own text, and an id that goes on from the model's is not our number", () => {
  const labelled = listOf("pending: 1. Form", "pending: 2. Api", "pending: 2.1 Route")
  expect(shown(labelled, todo("check", { item: "2", index: 0 }))[1]).toBe("completed: 2. Api")
  const own = after(EMPTY, writing([{ id: 1, content: "a" }]), todo("add", { todos: ["b", "c"] }))
  expect(outcome(own, todo("check", { id: 2 })).refused).toContain('No item is named "2"')
})

test("rewording drops the active form of the old words, and keeps the rest", () => {
  const item = { content: "a", status: "blocked", activeForm: "Doing a", note: "why", priority: "high" }
  expect(after(EMPTY, writing([item]), todo("update", { index: 0, content: "b" })).items).toEqual([
    { number: 0, content: "b", status: "blocked", note: "why", priority: "high" },
  ])
})

test("the reason for a block goes when the work goes on, by any route, and stays when it is cancelled", () => {
  const blocked = after(EMPTY, writing([{ content: "a", status: "blocked", note: "why" }]))
  const calls = [
    todo("update", { index: 0, status: "in_progress" }),
    writing(list("completed: a")),
    todo("update", { index: 0, status: "cancelled" }),
  ]
  expect(calls.map((call) => after(blocked, call).items[0].note)).toEqual([undefined, undefined, "why"])
})

test("a list may hold 500 items and no more", () => {
  const full = after(EMPTY, writing(pending(499)), todo("add", { todos: ["last"] }))
  expect([full.items.length, outcome(full, todo("add", { todos: ["a"] })).refused]).toEqual([
    500,
    expect.stringContaining("at most 500"),
  ])
})

const name = fc.nat(11).map((n) => `item ${n}.`)
const index = fc.nat(9)
const status = fc.constantFrom("pending", "in_progress", "blocked", "completed", "cancelled")
const optional = (fields, ...requiredKeys) => fc.record(fields, { requiredKeys })
const draft = optional({ content: name, status, subtasks: fc.array(name, { maxLength: 2 }) }, "content")
const todos = fc.array(draft, { minLength: 1, maxLength: 4 })
const call = fc.oneof(
  todos.map(writing),
  todos.map((todos) => todo("create", { todos })),
  optional({ todos, index }, "todos").map((fields) => todo("add", fields)),
  optional({ index, item: name }).map((fields) => todo("check", fields)),
  optional({ index, item: name, status, note: name, after: fc.array(index, { maxLength: 2 }) }).map((fields) =>
    todo("update", fields),
  ),
  fc.record({ index, to: index }).map((fields) => todo("move", fields)),
)

test("no accepted call changes an item that it does not name, or drops an open one without saying so", () => {
  let accepted = 0
  const property = fc.property(fc.array(call, { minLength: 12, maxLength: 12 }), (calls) => {
    let before = FAMILY
    for (const [tool, input] of calls) {
      const { list: next, output } = outcome(before, [tool, input])
      if (!next) continue
      accepted++
      expect(next.items).toEqual(inTreeOrder(next.items))
      if (tool === "todowrite" || input.action === "create") expectLossesNamed(before.items, next.items, output)
      else expectOthersUnchanged(before.items, next.items, input)
      before = next
    }
  })
  fc.assert(property, { seed: 1225, numRuns: 400 })
  expect(accepted).toBeGreaterThan(2000)
})

function expectLossesNamed(before, items, output) {
  const having = (all, { content }) => all.filter((item) => item.content === content)
  for (const item of before.filter(isOpen))
    if (having(before.filter(isOpen), item).length > having(items, item).length)
      expect(output.split("Left out")[1]).toContain(`"${item.content}"`)
}

function expectOthersUnchanged(before, items, { action, index, item: text }) {
  const byText = before.filter((item) => item.content === text)
  const named = byText.length === 1 ? byText[0] : before.find((item) => item.number === index)
  const now = (old) => items.find((item) => item.number === old.number)
  const family = named ? [...ancestors(before, named), ...descendants(before, named)] : []
  const newFamily = named && action === "move" ? ancestors(items, now(named)).map((item) => item.number) : []
  for (const old of before.filter((item) => item !== named || action === "add")) {
    const started = ["add", "check"].includes(action) && old.status === "pending" && now(old).status === "in_progress"
    if (started || family.includes(old) || newFamily.includes(old.number))
      expect(now(old)).toMatchObject({ content: old.content })
    else expect(now(old)).toEqual(old)
  }
}

test("an item that still waits is completed, and the result says what it waited for", () => {
  const list = after(EMPTY, writing([{ content: "Pack" }, { content: "Tape" }, { content: "Post", after: [0, 1] }]))
  const said = (call) => outcome(list, call).output.split("\n").slice(2)
  const early = ["2 [completed] Post", "Item 2 was waiting for 1, still open."]
  expect(said(todo("check", { index: [0, 2] }))).toEqual(early)
  expect(said(writing(["Pack", "Tape", "Post"].map((content) => ({ content, done: content !== "Tape" }))))).toEqual(
    early,
  )
  expect(said(todo("check", { index: [0, 1, 2] }))).toEqual(["2 [completed] Post"])
})

test("an add that repeats an open item twice gives it the note of one and the check of the other", () => {
  const todos = [
    { content: "b", note: "soon" },
    { content: "b", verify: "make" },
  ]
  const { items } = after(ABC, todo("add", { todos }))
  expect([items.length, items[1].note, items[1].checks]).toEqual([3, "soon", ["make"]])
})
