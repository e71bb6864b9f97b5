import { expect, test } from "bun:test"
import { same } from "#core/list/same"

test("a field that is undefined is the same as none, as it is once stored", () => {
  expect(same({ a: [{ b: 1, c: undefined }] }, { a: [{ b: 1 }], d: undefined })).toBe(true)
  expect([same({ a: 1 }, { a: 1, b: 0 }), same([1], [1, 2]), same([], {}), same({ a: null }, {})]).not.toContain(true)
})
