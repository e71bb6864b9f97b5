import { expect, test } from "bun:test"
import { editInPlace } from "#core/user/edit"
import { lines, listOf } from "../../support/lists.ts"

const LIST = listOf("pending: a", "  pending: a1", "  pending: a2", "pending: b")
const shape = ({ items }) =>
  lines(items)
    .map((line, at) => line.replace("pending: ", items[at].number))
    .join("|")
const on = (was, action) => ({ action, was, index: LIST.items.findIndex((item) => item.content === was) })

test.each([
  [on("b", "up"), "3b|0a|  1a1|  2a2"],
  [on("a", "down"), "3b|0a|  1a1|  2a2"],
  [on("a1", "down"), "0a|  2a2|  1a1|3b"],
  [on("a1", "up"), "0a|  1a1|  2a2|3b"],
  [on("b", "indent"), "0a|  1a1|  2a2|  3b"],
  [on("a1", "outdent"), "0a|  2a2|1a1|3b"],
  [on("a", "delete"), "1a1|2a2|3b"],
  [{ action: "add", content: "1. x", below: 0 }, "0a|  1a1|  2a2|41. x|3b"],
  [{ action: "add", content: "x\r\n\r\ny\r\n", below: 2 }, "0a|  1a1|  2a2|  4x|  5y|3b"],
  [{ action: "add", content: "Plan:\n- x\n    - y" }, "0a|  1a1|  2a2|3b|4x|  5y"],
])("%j changes no other item's number", (edit, expected) => {
  expect(shape(editInPlace(LIST, edit).success.list)).toBe(expected)
})

test("a deleted item's number is not given out again, and nothing waits for it", () => {
  const waiting = { ...LIST, items: LIST.items.with(1, { ...LIST.items[1], after: [3] }) }
  const { list } = editInPlace(editInPlace(waiting, on("b", "delete")).success.list, {
    action: "add",
    content: "c",
  }).success
  expect([shape(list), list.items[1].after]).toEqual(["0a|  1a1|  2a2|4c", undefined])
})

test.each([
  [{ ...on("b", "mark"), was: "other", status: "completed" }, "changed meanwhile"],
  [{ action: "add", content: "x".repeat(2001) }, "longer than 2000"],
  [{ action: "add", content: "x\n".repeat(497) }, "at most 500"],
  [{ action: "add", content: " \n" }, "no text"],
  [{ ...on("b", "verify"), command: "a\nb" }, "one line"],
])("an edit is refused with its cause: %#", (edit, cause) => {
  expect(editInPlace(LIST, edit).failure.message).toContain(cause)
})

test.each([
  ["`npm test`", "npm test"],
  ["test `id -u` = 0", "test `id -u` = 0"],
  ["true", "true"],
])("the check %j is stored as %j", (command, stored) => {
  expect(editInPlace(LIST, { ...on("b", "verify"), command }).success.list.items[3].checks).toEqual([stored])
})
