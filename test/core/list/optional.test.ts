import { expect, test } from "bun:test"
import { readyItems } from "#core/list/tree"
import { toMarkdown } from "#core/markdown/write"
import { after, lines, linkedTo, outcome, todo } from "../../support/lists.ts"

const PLAN = "- [ ] 1. Pack\n  - [ ] 1.1 Fold\n  - [ ]* 1.2 Add a ribbon\n- [ ] 2. Post\n"
const check = (index) => todo("check", { index })

test.each([
  ["its last required sub-step", 1],
  ["the parent itself", 0],
])("completing %s completes the parent, and neither ticks nor starts the optional one", (_, index) => {
  const { list, output } = outcome(linkedTo(PLAN), check(index))
  expect(output.split("\n")).toEqual([
    "0 [completed] 1. Pack",
    "  1 [completed] 1.1 Fold",
    "  2 [pending] 1.2 Add a ribbon (optional)",
    "3 [in_progress] 2. Post",
  ])
  expect(readyItems(after(list, check(3)).items)).toEqual([])
})

test("an optional item can be started and completed, which leaves its parent as it is", () => {
  const started = after(linkedTo(PLAN), check(0), todo("update", { index: 2, status: "in_progress" }))
  expect(lines(started.items)[0]).toBe("completed: 1. Pack")
  expect(lines(after(linkedTo("- [ ] Pack\n  - [ ]* Ribbon"), check(1)).items)[0]).toBe("in_progress: Pack")
})

test("an optional parent is completed by its last sub-step, and not by its first", () => {
  const half = after(linkedTo("- [ ]* Test\n  - [ ] a\n  - [ ] b"), check(1))
  expect([half, after(half, check(2))].map(({ items }) => items[0].status)).toEqual(["pending", "completed"])
})

test("nothing waits for an optional item", () => {
  const list = after(linkedTo(PLAN), todo("update", { index: 3, after: [2] }), check(1))
  expect(list.items[3].status).toBe("in_progress")
})

test("the project's check falls on the last required item", () => {
  const evidence = { passing: new Set(), finalCheck: "make" }
  const { list } = outcome(after(linkedTo(PLAN), check(0)), check(3), { evidence })
  expect(list.items[3].awaits).toEqual(["make"])
})

test("an export keeps the star and every check", () => {
  const source = "- [ ]* Pack\n  - verify: `a`\n  - verify: `b`\n"
  expect(toMarkdown(linkedTo(source).items)).toBe(source)
})
