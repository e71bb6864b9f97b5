import { expect, test } from "bun:test"
import { followSubagents, isSinceLastPrompt, offerToMention, remember } from "#plugin/hud/history"
import { listOf } from "../../support/lists.ts"

const view = (...lines) => ({ list: listOf(...lines).items })
const after = (...views) => views.reduce((seen, next, time) => remember(seen, next, time, false), undefined)
const prompt = (time) => ({ user: true, time })
const reply = (time) => ({ user: false, time })

test("a list that had ended before we first asked is no news, and asking again makes none", () => {
  const finished = view("completed: a")
  expect(after(finished, finished).changedAt).toBeUndefined()
  expect(after(view("pending: a"), finished, finished).changedAt).toBe(1)
  expect(remember(undefined, finished, 5, true).changedAt).toBe(5)
})

test("news lasts until the next prompt, even one that the host no longer holds", () => {
  const windows = [[prompt(1), reply(2), reply(3)], [reply(2), prompt(3)], [reply(50)]]
  expect(windows.map((messages) => isSinceLastPrompt(2, messages))).toEqual([true, false, false])
})

test("a list to resume is mentioned before the first prompt, or from being set aside until the next", () => {
  const resumable = { entry: 1, isSetAside: true }
  const empty = after({ list: [], resumable })
  expect([[], [prompt(0)]].map((messages) => offerToMention(empty, messages))).toEqual([resumable, undefined])
  const replaced = after(view("pending: a"), { ...view("pending: b"), resumable })
  expect([[prompt(0)], [prompt(2)]].map((messages) => offerToMention(replaced, messages))).toEqual([
    resumable,
    undefined,
  ])
})

test("a subagent keeps its item once that is closed, loses a guess when others join, and is forgotten when it returns", () => {
  const { list: items } = view("in_progress: Find the uses", "pending: Update the tests")
  const [look, update] = ["Look around", "Update tests"].map((title) => ({ id: title, title }))
  const itemsOf = (followed) => followed.map(({ worksFor }) => worksFor)
  const alone = followSubagents([], [look], items)
  expect(itemsOf(alone)).toEqual(["Find the uses"])
  const both = followSubagents(alone, [look, update], items)
  expect(itemsOf(both)).toEqual([undefined, "Update the tests"])
  const closed = items.with(1, { ...items[1], status: "completed" })
  expect(itemsOf(followSubagents(both, [look, update], closed))).toEqual([undefined, "Update the tests"])
  expect(itemsOf(followSubagents(both, [look], closed))).toEqual([undefined])
})
