import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { rmSync } from "node:fs"
import * as fc from "fast-check"
import { pending, todo } from "../../support/lists.ts"
import { moves, play } from "../../support/moves.ts"
import { APPEND_ONLY, Simulated, simulatedHosts, WORK } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const add = (name) => todo("add", { todos: [name] })
const mine = (content) => ({ action: "add", content })
const names = async (host, session) => (await host.items(session)).map((item) => item.content)

/** The moves of `support/moves.ts`. Whatever a message was once sent with, it must be sent with ever after. */
function driverOf(host, clock) {
  const unnoticed = []
  const notice = async () => {
    for (const fork of unnoticed.splice(0)) await host.items(fork)
  }
  let events = 0
  if (clock === "colliding") host.tick = () => (events++ % 4 === 0 ? 1 : 0)
  return {
    open: () => host.open(),
    async turn(session, call) {
      for (const { added } of await host.turn(session, ...(call ? [call] : []), WORK))
        for (const [message, text = ""] of added) {
          message.sentWith ??= text
          expect(text).toBe(message.sentWith)
        }
    },
    edit: (session, edit) => host.edit(session, edit),
    list: (session) => host.items(session),
    undo: (session, ordinal) => notice().then(() => host.undo(session, ordinal)),
    redo: (session) => host.redo(session),
    async fork(session, ordinal) {
      if (clock === "backward") host.advance(-60_000)
      const noticed = clock === "backward" || events++ % 2 === 0
      const fork = await host.fork(session, ordinal, { noticed })
      if (!noticed) unnoticed.push(fork)
      return fork
    },
    async compact(session) {
      if (clock === "backward") host.advance(-60_000)
      await host.compact(session)
    },
    restart: () => host.restart(),
    // An undo to before a summary that hides its messages can be placed only by the clock.
    showsUndoBehindSummary: !(host.hiding && clock !== "steady"),
  }
}

test.each(["steady", "colliding", "backward"].flatMap((clock) => [false, true].map((hiding) => [clock, hiding])))(
  "through random moves the list agrees with the reference, and each request extends the last (%s clock, hiding: %p)",
  async (clock, hiding) => {
    const property = fc.asyncProperty(moves(40, 3), async (sequence) => {
      const host = new Simulated({ hiding, options: APPEND_ONLY })
      await play(driverOf(host, clock), sequence).finally(() => host.close())
      expect(host.faults).toEqual([])
    })
    await fc.assert(property, { seed: 1225, numRuns: Number(process.env.RUNS ?? 8), endOnFailure: true })
  },
  600_000,
)

test("a call that the host failed after we had applied it is taken back", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, add("a"))
  await host.prompt(session)
  await host.step(session)
  await host.reply(session, add("b"))
  session.messages.at(-1).calls = []
  await host.turn(session, add("c"))
  expect(await names(host, session)).toEqual(["a", "c"])
})

test("with the database deleted, the transcript gives the list back, and undo still works", async () => {
  const host = simulate()
  const session = host.open()
  for (const name of "abc") await host.turn(session, add(name))
  await host.restart(() => rmSync(host.path))
  expect(await names(host, session)).toEqual(["a", "b", "c"])
  expect(await names(host, await host.undo(session, 1))).toEqual(["a"])
})

test.each([false, true])(
  "a long list is stored as patches, and rebuilt from them with the user's edits (hiding: %p)",
  async (hiding) => {
    const host = simulate({ hiding })
    const session = host.open()
    await host.turn(session, todo("create", { todos: pending(60) }), todo("check", { index: 0 }))
    await host.compact(session)
    await host.turn(session, todo("check", { index: 1 }))
    await host.edit(session, mine("Mine"))
    const [{ outputs }] = await host.turn(session, [todo("move", { index: 59, to: 2 }), todo("check", { index: 60 })])
    const before = await host.items(session)
    const snapshots = session.messages.flatMap(({ calls }) => calls.map(({ metadata }) => metadata.todo))
    expect([outputs.length, snapshots.map((todo) => "patch" in todo)]).toEqual([2, [false, true, false, true, true]])
    await host.restart()
    expect(await host.items(session)).toEqual(before)
    await host.restart(() => rmSync(host.path))
    expect(await host.items(session)).toEqual(before.map(({ record: _, ...item }) => item))
  },
)

test("a redo brings back the edit that followed the undone turn, not one made during the undo", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, add("a"))
  await host.turn(session)
  await host.edit(session, mine("first"))
  await host.edit(await host.undo(session, 1), mine("second"))
  expect([await names(host, session), await names(host, host.redo(session))]).toEqual([
    ["a", "second"],
    ["a", "first"],
  ])
})

test("a fork that is noticed late has the user's edits from before it, and not those from after", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, add("a"))
  await host.edit(session, mine("before"))
  const fork = await host.fork(session, undefined, { noticed: false })
  await host.edit(session, mine("after"))
  expect(await names(host, fork)).toEqual(["a", "before"])
})

test("a row that cannot be decoded is rebuilt from the transcript, and other sessions are untouched", async () => {
  const host = simulate()
  const [damaged, other] = [host.open(), host.open()]
  for (const session of [damaged, other]) await host.turn(session, add("a"), add("b"))
  using database = new Database(host.path)
  database.run("UPDATE journal SET list = '[{' WHERE session_id = ?", [damaged.id])
  expect([await names(host, damaged), await names(host, other)]).toEqual([
    ["a", "b"],
    ["a", "b"],
  ])
  expect(host.faults).toEqual([expect.stringContaining("damaged")])
  expect((await host.edit(damaged, { action: "clear" })).list).toEqual([])
})

test("a message that another plugin adds to each request gets no reminder, and hides no undo", async () => {
  const host = simulate({ options: APPEND_ONLY })
  const session = host.open()
  await host.turn(session, add("a"))
  session.extra = [{ id: "fixed", role: "user" }]
  const requests = await host.turn(session, add("b"), WORK)
  expect(requests.map(({ texts, additions }) => [texts.length, additions.has("fixed")])).toEqual([
    [1, false],
    [1, false],
    [2, false],
  ])
  session.undone = session.messages.findLast((message) => message.role === "user")
  expect((await host.turn(session))[0].texts).toEqual([expect.stringMatching(/todos:\n0 \[in_progress\] a\n</)])
})

test("a session that two hosts know by one id keeps a journal for each", async () => {
  const first = simulate({ options: APPEND_ONLY })
  const second = simulate({ options: APPEND_ONLY, installation: "second", path: first.path })
  const session = first.open()
  await first.turn(session, add("a"), WORK)
  const imported = second.open({ id: session.id, messages: [...session.messages] })
  await first.turn(session)
  await first.edit(session, mine("on first"))
  second.server.now = first.server.now
  await second.turn(imported, add("on second"))
  await first.restart()
  expect((await first.turn(session))[0].texts).toHaveLength(3)
  await second.restart()
  expect([await names(first, session), await names(second, imported)]).toEqual([
    ["a", "on first"],
    ["a", "on second"],
  ])
  await second.edge.hook((loop) => loop.onDelete(session.id))
  expect(await names(first, session)).toEqual(["a", "on first"])
})

test("plain steps, prompts and the interface's questions read no transcript", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, add("a"))
  const reads = host.transcriptReads
  await host.prompt(session)
  for (const _ of "123") await host.step(session).then(() => host.reply(session, WORK))
  await host.items(session)
  expect(host.transcriptReads).toBe(reads)
})
