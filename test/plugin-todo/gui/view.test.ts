import { expect, test } from "bun:test"
import { toPillAnswer } from "#plugin/gui/view"
import { listOf } from "../../support/lists.ts"

const viewOf = (list, fields) => toPillAnswer({ list, ...fields }).view
const of = (...lines) => viewOf(listOf(...lines).items)

test.each([
  [["completed: a", "in_progress: b", "pending: c"], "1/3 · b", "working", 1],
  [["blocked: a", "pending: b"], "0/2 · b", "stuck", 1],
  [["completed: a", "blocked: b"], "1/2 · b", "stuck", 1],
  [["completed: a", "cancelled: b"], "1/2 done", "finished", 0],
])("the pill of %j reads %j", (lines, label, outlook, current) => {
  expect(of(...lines)).toMatchObject({ label, outlook, current })
})

test("only a list with nothing owed can be cleared from the pill", () => {
  const { items } = listOf("completed: a", "pending: b")
  expect(viewOf(items).actions).toEqual([])
  expect(viewOf(items.with(1, { ...items[1], optional: true })).actions).toMatchObject([{ edit: { action: "clear" } }])
})

test("a row's edits name the text as it is stored, and each takes itself back", () => {
  const [done, cancelled] = of("completed: two\nlines", "cancelled: b").rows
  expect([done.text, done.tick.was]).toEqual(["two lines", "two\nlines"])
  expect([done.tick, done.cancel, cancelled.tick, cancelled.cancel].map(({ status }) => status)).toEqual([
    "pending",
    "cancelled",
    "completed",
    "pending",
  ])
})

test("a list whose file has skipped lines does not look finished", () => {
  const view = viewOf(listOf("completed: a").items, { skipped: [{ line: 4, reason: "boxInCode" }] })
  expect(view).toMatchObject({ outlook: "stuck", warnings: ["Skipped line 4: a box in a code block"] })
})

test("a refusal comes with no view, so that the list on screen stays", () => {
  expect(toPillAnswer({ problem: "No." })).toEqual({ problem: "No." })
})
