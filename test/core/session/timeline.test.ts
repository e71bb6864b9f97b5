// Core and a real database, over transcripts held in arrays. `e2e/moves.test.ts` plays the same moves in the real hosts.
import { afterAll, expect, test } from "bun:test"
import { rmSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as fc from "fast-check"
import { decodeOptions } from "#core/options"
import { snapshot } from "#core/todo/snapshot"
import { scratch } from "#harness/host/sandbox"
import { connect } from "#plugin/edge"
import { moves, play } from "../../support/moves.ts"

const folder = scratch()
afterAll(() => rmSync(folder, { recursive: true }))

/** With `hiding`, a compaction hides what came before it from the history too, as on OpenCode 2. */
function arrays(hiding, path = `${folder}/${crypto.randomUUID()}.db`) {
  const sessions = new Map()
  const faults = []
  let clock = 0
  const shown = ({ messages }) =>
    messages.slice(
      Math.max(
        0,
        messages.findLastIndex((message) => message.role === "summary"),
      ),
    )
  const start = () =>
    connect(
      decodeOptions({}),
      {
        owner: "test",
        session: (id) => Effect.sync(() => ({ origin: sessions.get(id).origin, attended: false })),
        history: (id) =>
          Effect.sync(() =>
            hiding
              ? shown(sessions.get(id))
              : sessions.get(id).messages.map((m) => (m.role === "summary" ? { ...m, role: "assistant" } : m)),
          ),
        claim: () => Effect.void,
        publish: () => Effect.void,
        report: (fault) => faults.push(fault),
      },
      { path },
    )
  let edge = start()
  const open = (messages = [], origin = undefined) => {
    const session = { id: crypto.randomUUID(), messages, origin }
    sessions.set(session.id, session)
    return session
  }
  const push = (session, role) => {
    session.messages.push({ id: crypto.randomUUID(), time: ++clock, role, finished: role !== "assistant", calls: [] })
    return session.messages.at(-1)
  }
  const step = (session, side = false) => {
    const messages = shown(session).map(({ id, role, calls }) => ({
      id,
      role: role === "assistant" ? role : "user",
      todo: calls.length > 0,
    }))
    return edge.run((loop) =>
      loop.beforeStep({
        session: session.id,
        agent: "build",
        side,
        messages,
        tools: ["todo", "todowrite"],
        cached: Effect.succeed(true),
        bytesAfter: () => 0,
      }),
    )
  }
  const prompt = (session, ordinal) => session.messages.filter((message) => message.role === "user")[ordinal]
  const upTo = (session, message) => session.messages.slice(0, message && session.messages.indexOf(message))
  const ask = (session, edit) => edge.answer({ session: session.id, undoneAt: session.undone?.time, edit })

  return {
    faults,
    path,
    open,
    async turn(session, call, stored = true) {
      Object.assign(session, { messages: upTo(session, session.undone), undone: undefined })
      push(session, "user")
      await step(session)
      const reply = push(session, "assistant")
      const applied =
        call && (await edge.apply("call_0", { session: session.id, message: reply.id, tool: call[0], input: call[1] }))
      Object.assign(reply, {
        finished: true,
        calls: applied && stored ? [{ tool: call[0], metadata: snapshot(applied.list) }] : [],
      })
    },
    edit: ask,
    list: async (session) => (await ask(session)).list,
    undo: (session, ordinal) => Object.assign(session, { undone: prompt(session, ordinal) }),
    redo: (session) => Object.assign(session, { undone: undefined }),
    async fork(session, ordinal) {
      const copies = upTo(session, prompt(session, ordinal)).map((message) => ({ ...message, id: crypto.randomUUID() }))
      const fork = open(copies, { session: session.id, time: Date.now() })
      await edge.run((loop) => loop.onFork(fork.id))
      return fork
    },
    async compact(session) {
      await step(session, true)
      push(session, "summary")
    },
    async restart(between) {
      await edge.close()
      between?.()
      edge = start()
    },
    close: () => edge.close(),
  }
}

test.each([false, true])(
  "random edits, undos, forks, compactions and restarts agree with the reference (history hidden: %p)",
  async (hiding) => {
    const property = fc.asyncProperty(moves(40, 3), async (sequence) => {
      const driver = arrays(hiding)
      await play(driver, sequence).finally(driver.close)
      expect(driver.faults).toEqual([])
    })
    await fc.assert(property, { seed: 1225, numRuns: 40 })
  },
  60_000,
)

const add = (name) => ["todo", { action: "add", items: [name] }]
const names = async (driver, session) => (await driver.list(session)).map((item) => item.content)

test("a call that the host failed after we had applied it is taken back", async () => {
  const driver = arrays(false)
  const session = driver.open()
  await driver.turn(session, add("a"))
  await driver.turn(session, add("b"), false)
  await driver.turn(session, add("c"))
  expect(await names(driver, session)).toEqual(["a", "c"])
  await driver.close()
})

test("with the database deleted, the transcript gives the list back, and undo still works", async () => {
  const driver = arrays(false)
  const session = driver.open()
  for (const name of "abc") await driver.turn(session, add(name))
  await driver.restart(() => rmSync(driver.path))
  expect(await names(driver, session)).toEqual(["a", "b", "c"])
  driver.undo(session, 1)
  expect(await names(driver, session)).toEqual(["a"])
  await driver.close()
})

test("a redo brings back the edit that followed the undone turn, not one made during the undo", async () => {
  const driver = arrays(false)
  const session = driver.open()
  for (const call of [add("a"), undefined]) await driver.turn(session, call)
  await driver.edit(session, { action: "add", content: "first" })
  await driver.edit(driver.undo(session, 1), { action: "add", content: "second" })
  expect([await names(driver, session), await names(driver, driver.redo(session))]).toEqual([
    ["a", "second"],
    ["a", "first"],
  ])
  await driver.close()
})
