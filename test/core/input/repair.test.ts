import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { repair } from "#core/input/repair"
import { Priority, Status } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { lines, listOf, outcome as outcomeOf, todo } from "../../support/lists.ts"
import { BEFORE, REFUSED, REPAIRED } from "../../support/sloppy.ts"

const SEEDED = { seed: 20_261, numRuns: 500 }
const outcome = (call) => outcomeOf(listOf(...BEFORE), call)
const drafts = (tool, input) => repair(tool, input).success.edit.drafts

test.each(REPAIRED)("repairs %s", (_, call, after) => {
  const { list, refused } = outcome(call)
  expect(refused ?? lines(list.items)).toEqual(after)
})

test.each(REFUSED)("refuses %s", (_, call, cause) => {
  expect(outcome(call).refused).toContain(cause)
})

const exampleFor = (call) => [call[0], JSON.parse(outcome(call).refused.split("A valid call: ")[1])]

test("the example in each refusal is itself a valid call", () => {
  for (const call of [
    ["todowrite", {}],
    ...["create", "add", "check", "update", "move", "?"].map((action) => todo(action)),
  ])
    expect(outcome(exampleFor(call)).refused).toBeUndefined()
})

test("where a call was not meant to replace the list, neither does its refusal's example", () => {
  const calls = [
    todo("shuffle"),
    todo("replace", { index: 1, todos: ["a"] }),
    todo("create", { merge: true, todos: ["a"] }),
  ]
  expect(calls.map((call) => exampleFor(call)[1].action)).toEqual(["list", "update", "add"])
})

test.each([
  [todo("check", { index: 0, todos: ["Tag"] }), '"todos"'],
  [todo("add", { todos: ["Tag"], later: ["Push"], tags: ["ops"], verbose: true }), '"later"'],
  [["todowrite", { items: ["Tag"], todos: ["Push"] }], '"todos"'],
  [todo("add", { todos: "- [ ] Tag\n- Push\nShip" }), '"- Push", "Ship"'],
  [todo("check", { index: 0, verify: "make" }), '"verify"'],
])("a result names what it ignored that could have been work: %j", (call, named) => {
  expect(outcome(call).output).toEndWith(`Ignored, and not in the list: ${named}.`)
})

test.each([
  [[{ content: "a", verify: ["cd app", "make"] }], "cd app && make"],
  [[{ content: "a", verify: ["make", "lint || true"] }], "make && (lint || true)"],
  ["- [ ] a\n  - verify: `make pass`", "make pass"],
])("a check keeps its meaning as an array, or in a checklist: %j", (todos, verify) => {
  expect(drafts("todo", { action: "create", todos })[0].verify).toBe(verify)
})

test("input that is nested 100,000 deep is refused, as a value or as JSON", () => {
  const deep = Array.from({ length: 100_000 }).reduce((inner) => [inner], "done")
  const json = `${"[".repeat(100_000)}"done"${"]".repeat(100_000)}`
  expect(outcome(todo("update", { index: 0, status: deep })).refused).toContain("nested more than")
  expect(outcome(["todo", `{"action":"update","index":0,"status":${json}}`]).refused).toMatch(/nested more|not parse/)
})

test("the limit counts characters, not code units", () => {
  expect(drafts("todo", { action: "create", items: ["😀".repeat(2000)] })).toHaveLength(1)
  expect(repair("todo", { action: "create", items: ["😀".repeat(2001)] }).failure.message).toContain("longer than")
})

test("a Windows path in JSON with a broken escape is refused, not mangled", () => {
  expect(repair("todo", { action: "create", items: '["Clean C:\\Users\\me"]' }).failure.message).toContain(
    "does not parse",
  )
})

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom(
      "create",
      "add",
      "check",
      "update",
      "done",
      "[]",
      "{}",
      "",
      "- [ ]",
      "```",
      "__proto__",
      "constructor",
      0,
    ),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(
      fc.constantFrom("action", "todos", "items", "index", "content", "status", "note", "args", "0"),
      tie("value"),
    ),
    tie("value").map((inner) => JSON.stringify(inner)),
  ),
}))

test("repair never throws, and clears a list only for a literal empty array", () => {
  const input = fc.oneof(
    value,
    fc.record(
      { action: fc.constantFrom("create", "add", "check", "update"), items: value, index: value },
      { requiredKeys: [] },
    ),
  )
  fc.assert(
    fc.property(fc.constantFrom("todo", "todowrite"), input, (tool, given) => {
      const result = outcome([tool, given])
      if (!result.list) expect(result.refused).toContain("The list is unchanged")
      else if (result.list.items.length === 0 && !("args" in Object(given)) && typeof given === "object")
        expect([given.todos, given.items].filter((list) => list).map((list) => JSON.stringify(list))).toBeOneOf([
          ["[]"],
          ["[]", "[]"],
        ])
    }),
    { ...SEEDED, numRuns: 3000 },
  )
})

test("repair leaves valid input as it is", () => {
  const tricky = fc.constantFrom("C:\\new\\table", "- [x] a", '["a"]', "1. a\n2. b", " spaced ", "null")
  const text = fc.oneof(fc.string({ unit: "binary", minLength: 1 }), tricky).filter((text) => oneLine(text) !== "")
  const status = fc.constantFrom(...Status.literals)
  const item = fc.record(
    { content: text, status, priority: fc.constantFrom(...Priority.literals), activeForm: text, note: text },
    { requiredKeys: ["content", "status"] },
  )
  const items = fc.array(item, { minLength: 1 })
  const update = fc.record(
    { index: fc.nat(499), status, content: text, note: text },
    { requiredKeys: ["index", "status"] },
  )
  fc.assert(
    fc.property(items, update, (todos, { index, ...change }) => {
      expect([
        drafts("todowrite", { todos }),
        drafts("todo", { action: "create", todos }),
        drafts("todo", { action: "add", items: todos }),
      ]).toEqual([todos, todos, todos])
      expect(repair("todo", { action: "update", index, ...change }).success.edit.updates).toEqual([
        { target: { number: index }, ...change },
      ])
    }),
    SEEDED,
  )
})

test("a string item stays as it is, unless it is a Markdown list or an item in JSON", () => {
  const starts = fc.constantFrom("", "[] ", "[x] ", "✅ ", "1. ", "- ", "# ", "{", "Steps:\n- a\n- ")
  fc.assert(
    fc.property(starts, fc.stringMatching(/^[a-z][ -~]*$/), (start, rest) => {
      expect(drafts("todo", { action: "add", items: [start + rest] })).toEqual([
        { content: start + rest, status: "pending" },
      ])
    }),
    SEEDED,
  )
})

test("a resume whose index is flattened into keys is refused", () => {
  expect(repair("todo", { action: "resume", "index[0]": 1 }).failure.message).toContain("must be an item's number")
})

test("a description beside a title is kept as the note", () => {
  expect(drafts("todowrite", { todos: [{ title: "Tag", description: "v2" }] })).toEqual([
    { content: "Tag", status: "pending", note: "v2" },
  ])
})

test.each([
  ["an array", { todos: [{ content: "a", verify: ["grep '# x' f # quick", "lint"] }] }],
  ["a checklist", { todos: "- [ ] a\n  - verify: `grep '# x' f # quick`\n  - verify: `lint`" }],
])("a comment does not swallow the later checks of %s", (_, input) => {
  expect(repair("todowrite", input).success.edit.drafts[0].verify).toBe("grep '# x' f && lint")
})
