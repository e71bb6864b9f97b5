import { expect, test } from "bun:test"
import { present } from "#core/display"
import { listOf } from "../../support/lists.ts"

const having = (fields, ...lines) => listOf(...lines).items.map((item) => ({ ...item, ...fields[item.number] }))

test("each item has one state, and the counts take waiting for pending and verified for done", () => {
  const { items, counts } = present(
    having(
      { 1: { verified: true }, 3: { awaits: ["bun test"] }, 5: { after: [0, 3] }, 7: { awaits: ["bun test"] } },
      ...["completed", "completed", "in_progress", "in_progress", "pending", "pending", "blocked", "cancelled"].map(
        (status) => `${status}: a`,
      ),
    ),
  )
  expect(items.map(({ state }) => state).join()).toBe(
    "done,verified,in progress,claimed,pending,waiting,blocked,cancelled",
  )
  expect(counts).toMatchObject({ done: 2, verified: 1, "in progress": 1, claimed: 1, pending: 2, waiting: 1, open: 5 })
})

test("a sub-step lies deeper, waits with its parent, and is active in its place", () => {
  const lines = ["in_progress: a", "  in_progress: b", "pending: c", "  pending: d", "pending: e"]
  const { items, active, next } = present(having({ 2: { after: [0] } }, ...lines))
  expect(items.map(({ depth, waitsFor }) => [depth, ...waitsFor])).toEqual([[0], [1], [0, 0], [1, 0], [0]])
  expect([active, next]).toEqual([items[1], items[4]])
})

test("a heading begins once, whatever the sub-steps between its items say", () => {
  const groups = { 0: { group: "One" }, 2: { group: "One" }, 3: { group: "Two" } }
  const { items } = present(having(groups, "pending: a", "  pending: b", "pending: c", "pending: d", "pending: e"))
  expect(items.map(({ startsGroup }) => startsGroup)).toEqual([true, false, false, true, true])
})
