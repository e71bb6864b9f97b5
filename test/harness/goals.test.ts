import { expect, test } from "bun:test"
import { goalTable } from "#harness/bench/goals"

test.each([
  [1.01, { atMost: 1.01 }, false],
  [1.0101, { atMost: 1.01 }, true],
  [1, { below: 1 }, true],
  [Number.NaN, { atMost: 1 }, true],
  [9, undefined, false],
])("%p against %j is marked as missed: %p", (value, goal, missed) => {
  const printed = goalTable(new Map([[1, [{ measure: "Bill", value, unit: "ratio", goal }]]]))
  expect(printed.includes("missed")).toBe(missed)
})
