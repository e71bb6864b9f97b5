import { expect, test } from "bun:test"
import * as Result from "effect/Result"
import * as fc from "fast-check"
import { apply } from "#core/todo/edit"
import { Priority, Status } from "#core/todo/item"
import { oneLine } from "#core/todo/plain"
import { repair } from "#core/todo/repair"
import { lines, list } from "../../support/lists.ts"
import { BEFORE, REFUSED, REPAIRED } from "../../support/sloppy.ts"

const SEEDED = { seed: 20_261, numRuns: 500 }
const outcome = ([tool, input]) => Result.flatMap(repair(tool, input), (edit) => apply(list(...BEFORE), edit))

test.each(REPAIRED)("repairs %s", (_, call, after) => {
  expect(lines(Result.getOrThrow(outcome(call)))).toEqual(after)
})

test.each(REFUSED)("refuses %s", (_, call, cause) => {
  expect(outcome(call).failure.message).toContain(cause)
})

test("the example in each refusal is itself a valid call", () => {
  for (const [tool, input] of [
    ["todowrite", {}],
    ...["create", "add", "check", "update", "?"].map((action) => ["todo", { action }]),
  ]) {
    const example = JSON.parse(repair(tool, input).failure.message.split("A valid call: ")[1])
    expect(Result.isSuccess(outcome([tool, example]))).toBe(true)
  }
})

test("the limit counts characters, not code units", () => {
  expect(repair("todo", { action: "create", items: ["😀".repeat(2000)] }).success.items).toHaveLength(1)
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
      if (Result.isFailure(result)) expect(result.failure._tag).toBe("Refusal")
      else if (result.success.length === 0 && !("args" in Object(given)) && typeof given === "object")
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
  const edit = fc.oneof(
    fc.record({ action: fc.constantFrom("write", "create", "add"), items }),
    fc.record(
      { action: fc.constant("check"), index: fc.uniqueArray(fc.nat(499), { minLength: 1 }), note: text },
      { requiredKeys: ["action", "index"] },
    ),
    fc.record(
      { action: fc.constant("update"), index: fc.tuple(fc.nat(499)), status, content: text, note: text },
      { requiredKeys: ["action", "index", "status"] },
    ),
  )
  fc.assert(
    fc.property(edit, (valid) => {
      expect(
        (valid.action === "write" ? repair("todowrite", { todos: valid.items }) : repair("todo", valid)).success,
      ).toEqual(valid)
    }),
    SEEDED,
  )
})

test("a string item stays as it is, unless it is a Markdown list or an item in JSON", () => {
  const starts = fc.constantFrom("", "[] ", "[x] ", "✅ ", "1. ", "- ", "# ", "{", "Steps:\n- a\n- ")
  fc.assert(
    fc.property(starts, fc.stringMatching(/^[a-z][ -~]*$/), (start, rest) => {
      expect(repair("todo", { action: "add", items: [start + rest] }).success.items).toEqual([
        { content: start + rest, status: "pending" },
      ])
    }),
    SEEDED,
  )
})

test("a description beside a title is kept as the note", () => {
  expect(repair("todowrite", { todos: [{ title: "Tag", description: "v2" }] }).success.items).toEqual([
    { content: "Tag", status: "pending", note: "v2" },
  ])
})
