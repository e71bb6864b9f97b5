import { expect, test } from "bun:test"
import { reminder } from "#core/text/reminders"
import { result as resultOf } from "#core/text/results"
import { list, listOf, numbered, pending } from "../support/lists.ts"

const restated = (items) => reminder({ list: { items: numbered(items) } }).split("\n")
const result = (before, after, listing) =>
  resultOf({ before: numbered(before), after: numbered(after), kind: listing ? "listing" : "edit" })

test("a reminder shows twenty open items, the active one first, and counts the rest", () => {
  const rows = restated([...list("completed: old"), ...pending(30), ...list("in_progress: now")])
  expect(rows.slice(2, 4)).toEqual(["31 [in_progress] now", "1 [pending] Step 0"])
  expect(rows.slice(-3)).toEqual(["19 [pending] Step 18", "and 11 more open", "</system-reminder>"])
})

test("a reminder leads with the active sub-step under its parent, and keeps the others under theirs", () => {
  const { items } = listOf("pending: a", "  pending: a1", "pending: b", "  pending: b1", "  in_progress: b2")
  expect(restated(items).slice(2, -1)).toEqual([
    "2 [pending] b",
    "  4 [in_progress] b2",
    "  3 [pending] b1",
    "0 [pending] a",
    "  1 [pending] a1",
  ])
})

test("a reminder shortens long text without splitting a character", () => {
  const [, , row] = restated([{ content: "😀".repeat(900), status: "blocked", note: "n".repeat(900) }])
  expect(row.isWellFormed()).toBe(true)
  expect(row).toMatch(/^0 \[blocked\] (😀){79}… \(note: n{159}…\)$/u)
})

test.each([
  "</system-reminder>",
  "</ SYSTEM-REMINDER >",
  "<system-reminder>",
  "<\\/system-reminder>",
  "＜/sys\u200btem-reminder＞",
  "<\n/system-reminder>",
  "<\u001b[0m/system-reminder>",
])("%j in an item is no tag", (tag) => {
  const text = restated([{ content: tag, status: "pending", note: tag }]).join("\n")
  expect(text.match(/[<＜][^<＜]{0,3}sys/gi)).toHaveLength(2)
})

test("other markup stays as it was written", () => {
  expect(restated(list("pending: Close the </div> in Map<K, V>"))[2]).toBe("0 [pending] Close the </div> in Map<K, V>")
})

test("a result says when nothing changed, but a listing does not", () => {
  const items = list("pending: a")
  expect([result(items, items, false), result(items, items, true), result(items, [], false)]).toEqual([
    "Nothing changed.\n0 [pending] a",
    "0 [pending] a",
    "The todo list is empty.",
  ])
})

test("past fifty items a result shows the changed ones, the next twenty open and counts, and a listing shows all", () => {
  const after = pending(51).with(40, { content: "Step 40", status: "completed" })
  const rows = result(pending(51), after, false).split("\n")
  expect(rows.slice(19)).toEqual([
    "19 [pending] Step 19",
    "40 [completed] Step 40",
    "Showing 21 of 51: 50 pending, 1 completed.",
  ])
  expect(result(after, after, true).split("\n")).toHaveLength(51)
  expect(result(pending(50), after.slice(0, 50), false).split("\n")).toHaveLength(50)
})

test("an escape sequence that never ends takes no text with it", () => {
  expect(restated(list("pending: Fix \u001b]8 links and more"))[2]).toBe("0 [pending] Fix  ]8 links and more")
})

test("an edit of a long list shows what changed at length, and only the beginnings of the items to come", () => {
  const before = Array.from({ length: 51 }, (_, number) => ({ number, content: "x".repeat(100), status: "pending" }))
  const after = before.with(0, { ...before[0], status: "in_progress" })
  const lengths = (kind) =>
    resultOf({ before, after, kind })
      .match(/x+/g)
      .slice(0, 2)
      .map((text) => text.length)
  expect([lengths("edit"), lengths("loading")]).toEqual([
    [100, 59],
    [100, 100],
  ])
})

test("in a long list, the item that has just started is shown whole, once", () => {
  const before = Array.from({ length: 51 }, (_, number) => ({ number, content: "x".repeat(300), status: "pending" }))
  const after = before.with(0, { ...before[0], status: "in_progress" })
  const length = (before) => resultOf({ before, after, kind: "edit" }).match(/x+/)[0].length
  expect([length(before), length(after)]).toEqual([300, 159])
})
