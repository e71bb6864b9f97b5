import { expect, test } from "bun:test"
import { same } from "#core/list/same"
import { fingerprintOf } from "#core/plans/fingerprint"

test("a list's fingerprint is the one that releases on Bun store, at any length and in any script", () => {
  for (const letter of ["a", "é", "漢", "🧾"])
    for (let length = 1; length < 130; length++) {
      const item = { number: 0, content: letter.repeat(length), status: "pending" }
      const stored = Bun.hash(JSON.stringify([Object.values(item)])).toString(36)
      expect(fingerprintOf({ items: [item] })).toBe(stored)
    }
})

test("a field that is undefined is the same as none, as it is once stored", () => {
  expect(same({ a: [{ b: 1, c: undefined }] }, { a: [{ b: 1 }], d: undefined })).toBe(true)
  expect([same({ a: 1 }, { a: 1, b: 0 }), same([1], [1, 2]), same([], {}), same({ a: null }, {})]).not.toContain(true)
})
