import { expect, test } from "bun:test"
import { applyItemEdit } from "#core/list/user-edit"
import { listOf } from "../../support/lists.ts"

test("a user's edit is refused if its item is no longer the one that they saw", () => {
  expect(
    applyItemEdit(listOf("pending: b"), { action: "mark", index: 0, was: "a", status: "completed" }).failure,
  ).toEqual({
    kind: "changedMeanwhile",
  })
})
