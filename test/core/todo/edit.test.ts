import { expect, test } from "bun:test"
import * as Result from "effect/Result"
import { apply } from "#core/todo/edit"
import { applyUserEdit } from "#core/todo/user-edit"
import { lines, list, pending } from "../../support/lists.ts"

const after = (before, edit) => Result.getOrThrow(apply(before, edit))

test("create, add and check start the first pending item when nothing is in progress", () => {
  expect(lines(after([], { action: "create", items: list("blocked: a", "pending: b", "pending: c") }))).toEqual([
    "blocked: a",
    "in_progress: b",
    "pending: c",
  ])
  expect(lines(after(list("completed: a"), { action: "add", items: list("pending: b") }))).toEqual([
    "completed: a",
    "in_progress: b",
  ])
  expect(lines(after(list("pending: a", "pending: b", "in_progress: c"), { action: "check", index: [0] }))).toEqual([
    "completed: a",
    "pending: b",
    "in_progress: c",
  ])
})

test("todowrite and update start nothing", () => {
  expect(lines(after([], { action: "write", items: list("pending: a") }))).toEqual(["pending: a"])
  expect(
    lines(after(list("in_progress: a", "pending: b"), { action: "update", index: [0], status: "blocked" })),
  ).toEqual(["blocked: a", "pending: b"])
})

test("todowrite carries notes over by content, in order where it repeats, unless it gives a new one", () => {
  const before = [
    ["a", "first"],
    ["a", "second"],
    ["two\nlines", "kept"],
    ["c", "old"],
  ].map(([content, note]) => ({ content, note, status: "pending" }))
  const items = [
    ...list("pending: two lines", "pending: a", "pending: a", "pending: new"),
    { content: "c", status: "pending", note: "newer" },
  ]
  expect(after(before, { action: "write", items }).map((item) => item.note)).toEqual([
    "kept",
    "first",
    "second",
    undefined,
    "newer",
  ])
})

test("rewording drops the active form of the old words, and keeps the rest", () => {
  const item = { content: "a", status: "blocked", activeForm: "Doing a", note: "why", priority: "high" }
  expect(after([item], { action: "update", index: [0], content: "b" })).toEqual([
    { content: "b", status: "blocked", note: "why", priority: "high" },
  ])
})

test("a list may hold 500 items and no more", () => {
  expect(after(pending(499), { action: "add", items: pending(1) })).toHaveLength(500)
  expect(apply(pending(500), { action: "add", items: pending(1) }).failure.message).toContain("at most 500")
  expect(applyUserEdit(pending(500), { action: "add", content: "a" }).failure.message).toContain("at most 500")
})

test("a user's edit is refused if its item is no longer the one that they saw, or its text is too long", () => {
  expect(
    applyUserEdit(list("pending: b"), { action: "mark", index: 0, was: "a", status: "completed" }).failure.message,
  ).toContain("changed meanwhile")
  expect(applyUserEdit([], { action: "add", content: "x".repeat(2001) }).failure.message).toContain("longer than 2000")
})

test("the reason for a block goes when the work goes on, and stays when it is cancelled", () => {
  const note = (status) =>
    after([{ content: "a", status: "blocked", note: "why" }], { action: "update", index: [0], status })[0].note
  expect([note("in_progress"), note("cancelled")]).toEqual([undefined, "why"])
})
