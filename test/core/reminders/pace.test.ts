import { expect, test } from "bun:test"
import * as Effect from "effect/Effect"
import { todo } from "../../support/lists.ts"
import { editing, running, simulatedHosts, WORK } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const appending = (reminder) => simulate({ options: { reminder: { mode: "append-only", ...reminder } } })
const create = todo("create", { todos: ["a", "b", "c"] })
const times = (amount, make) => Array.from({ length: amount }, (_, n) => make(n))
const reads = (amount) => times(amount, () => WORK)
const edits = (amount) => times(amount, (n) => editing(`${n}.ts`))
const inside = (text) => text.trimEnd().split("\n").slice(1, -1)

/** Each new reminder of a turn that begins with a todo call, by the number of steps since that call. */
function news(requests) {
  const fresh = requests.flatMap(({ texts }, step) =>
    texts.length > (requests[step - 1]?.texts.length ?? Number.POSITIVE_INFINITY)
      ? [[step - 1, inside(texts.at(-1))]]
      : [],
  )
  return Object.fromEntries(fresh)
}

const ALL = ["Open todos:", "0 [in_progress] a", "1 [pending] b", "2 [pending] c"]
const BRIEF = ["Open todos:", "0 [in_progress] a", "and 2 more open"]

test.each([
  ["reads", WORK],
  ["commands that change nothing", running("ls")],
])("through %s, each gap is twice the last, and only the active item is named", async (_, step) => {
  const host = appending()
  const requests = await host.turn(host.open(), create, ...times(80, () => step))
  expect(news(requests)).toEqual({ 5: BRIEF, 15: BRIEF, 35: BRIEF, 75: BRIEF })
})

test("while files are edited, one comes every five steps, and the first names all open items", async () => {
  const host = appending()
  const found = news(await host.turn(host.open(), create, ...edits(15), ...reads(10)))
  expect(found).toEqual({ 5: ALL, 10: BRIEF, 15: BRIEF, 25: BRIEF })
})

test("on a long item they come every ten steps, until the next todo call, unless the user has set a gap", async () => {
  const steps = async (host, ...script) =>
    Object.keys(news(await host.turn(host.open(), create, ...script))).map(Number)
  const ticked = await steps(appending(), ...edits(50), todo("check", { index: 0 }), ...edits(5))
  expect(ticked).toEqual([5, 10, 15, 20, 25, 30, 40, 50, 56])
  expect(await steps(appending({ staleAfter: 5 }), ...edits(35))).toEqual([5, 10, 15, 20, 25, 30, 35])
})

test("an edit ends a long gap", async () => {
  const host = appending()
  const found = news(await host.turn(host.open(), create, ...reads(41), editing("late.ts"), ...reads(3)))
  expect(Object.keys(found)).toEqual(["5", "15", "35", "45"])
})

test("auto's last every-step reminder is kept as it was sent, though the list has changed since", async () => {
  const host = simulate()
  const session = host.open()
  await host.prompt(session)
  let sent = []
  for (const call of [create, editing("x.ts"), todo("check", { index: 0 })]) {
    sent = (await host.step(session)).texts
    await host.reply(session, call)
  }
  expect([sent.length, (await host.step(session, { cached: Effect.succeed(true) })).texts]).toEqual([1, sent])
})

test("a staleAfter that the user has set keeps its gap, and all open items", async () => {
  const host = appending({ staleAfter: 5 })
  expect(news(await host.turn(host.open(), create, ...reads(16)))).toEqual({ 5: ALL, 10: ALL, 15: ALL })
})

test("a user's message brings all open items, and starts the gaps again", async () => {
  const host = appending()
  const session = host.open()
  await host.turn(session, create, ...reads(20))
  const requests = await host.turn(session, ...reads(5))
  expect([requests[0], requests[5]].map(({ texts }) => inside(texts.at(-1)))).toEqual([ALL, BRIEF])
})

test("reminders cost no read of the transcript", async () => {
  const readsOf = async (steps) => {
    const host = appending()
    await host.turn(host.open(), create, ...steps)
    return host.transcriptReads
  }
  const idle = await readsOf([])
  expect([await readsOf(reads(20)), await readsOf(edits(20))]).toEqual([idle, idle])
})

const isLeftOver = ([{ texts }]) => texts.at(-1).includes("Open todos, left from an earlier request:")

test.each([
  ["auto", true],
  ["append-only", true],
  ["every-step", false],
])("a list that the last whole turn did not touch is left over, until it is touched: %s", async (mode, marked) => {
  const host = simulate({ options: { reminder: { mode } } })
  const session = host.open()
  await host.turn(session, create)
  const turns = [
    await host.turn(session, WORK),
    await host.turn(session, todo("check", { index: 0 })),
    await host.turn(session),
    await host.turn(session),
  ]
  await host.edit(session, { action: "add", content: "Mine" })
  turns.push(await host.turn(session))
  expect(turns.map(isLeftOver)).toEqual([false, marked, false, marked, false])
})

test("two prompts with no reply between them are one turn", async () => {
  const host = appending()
  const session = host.open()
  await host.turn(session, create)
  await host.prompt(session)
  expect(isLeftOver(await host.turn(session))).toBe(false)
})
