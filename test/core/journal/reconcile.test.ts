import { expect, test } from "bun:test"
import { reconcile, visibleDuring } from "#core/journal/reconcile"
import { checkpointAt, onlyGrew } from "#core/journal/timeline"

const anchor = { message: "reply", time: 2 }
const LIST = { id: 1, kind: "list", author: "model", rank: 1, anchor }
const prompt = { id: "prompt", time: 1, role: "user", finished: true, calls: [] }
const reply = (finished) => ({ id: "reply", time: 2, role: "assistant", finished, calls: [] })

test("a reply that is still running keeps its list, though the host has not stored the call yet", () => {
  expect(reconcile([LIST], [prompt, reply(false)]).journal).toEqual([LIST])
})

test("a reply that ended with no successful call loses its list", () => {
  expect(reconcile([LIST], [prompt, reply(true)]).journal).toEqual([])
})

test("a new entry is trusted only while its message is in the conversation", () => {
  const since = checkpointAt([], [prompt])
  const usersEdit = [{ ...LIST, author: "user" }]
  expect(onlyGrew(since, usersEdit, [prompt, reply(true)], 0)).toBe(true)
  expect(onlyGrew(since, usersEdit, [prompt, { ...reply(true), id: "other" }], 0)).toBe(false)
})

test("an undo to a message that a summary hides takes back that message's own entries too", () => {
  const journal = [LIST, { id: 2, kind: "reported", anchor: { message: "undone", time: 3 } }]
  const summary = { id: "summary", time: 9, role: "summary", finished: true, calls: [] }
  expect(visibleDuring({ message: "undone", time: 3 }, journal, [summary]).journal).toEqual([LIST])
})
