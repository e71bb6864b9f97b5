import { expect, test } from "bun:test"
import { offerToMention, remember } from "#plugin/hud/seen"
import { followSubagents } from "#plugin/hud/subagents"
import { isSinceLastPrompt } from "#plugin/hud/turn"
import { listOf } from "../../support/lists.ts"

const view = (...lines) => ({ list: listOf(...lines).items })
const after = (...views) => views.reduce((seen, next, time) => remember(seen, next, time, false), undefined)
const prompt = (time) => ({ user: true, time })
const reply = (time) => ({ user: false, time })

test("the item settled last is followed through other edits and a renumbering, until it is reopened", () => {
  const views = [
    view("pending: a", "pending: b", "cancelled: z"),
    view("completed: a", "pending: b", "cancelled: z"),
    view("pending: new", "completed: a", "in_progress: b", "cancelled: z"),
    view("pending: new", "pending: a", "in_progress: b", "cancelled: z"),
  ]
  expect([1, 2, 3, 4].map((amount) => after(...views.slice(0, amount)).settledLast)).toEqual([
    undefined,
    0,
    1,
    undefined,
  ])
})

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

test("a subagent keeps its item once that is closed, loses a guess when others join, and is forgotten at the next prompt", () => {
  const { list: items } = view("in_progress: Find the uses", "pending: Update the tests")
  const [look, update] = ["Look around", "Update tests"].map((title) => ({ id: title, title }))
  const itemsOf = (followed) => followed.map(({ worksFor }) => worksFor)
  const alone = followSubagents([], [look], items, [prompt(1)])
  expect(itemsOf(alone)).toEqual(["Find the uses"])
  const both = followSubagents(alone, [look, update], items, [prompt(1)])
  expect(itemsOf(both)).toEqual([undefined, "Update the tests"])
  const closed = items.with(1, { ...items[1], status: "completed" })
  const returned = followSubagents(both, [look], closed, [prompt(1), reply(2)])
  expect(returned).toMatchObject([{ worksFor: undefined }, { worksFor: "Update the tests", returnedAt: 2 }])
  expect(followSubagents(returned, [look], closed, [reply(2), prompt(3)])).toHaveLength(1)
})
