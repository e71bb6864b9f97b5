import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { until } from "#harness/host/server"
import { reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import { check, create, onBothHosts, prompts } from "../support/hosts.ts"
import { moves, play } from "../support/moves.ts"

const START = ["in_progress: a", "pending: b", "pending: c"]
const AFTER_ONE = ["completed: a", "in_progress: b", "pending: c"]
const AFTER_TWO = ["completed: a", "completed: b", "in_progress: c"]

onBothHosts("the list through the conversation's moves", (rig) => {
  /** Three turns, which leave START, AFTER_ONE and AFTER_TWO. */
  const played = async () => {
    const session = await rig.open()
    for (const step of [create("a", "b", "c"), check(0), check(1)]) await rig.turn(session, [step])
    return { session, turns: await prompts(session) }
  }
  const reminded = async (session) => reminders((await rig.turn(session, []))[0]).at(-1)
  const undoneAt = ({ id, raw }) => ({ undoneFrom: id, undoneAt: (raw.info ?? raw).time.created })

  test("undo takes it back, redo brings it forward, and a prompt after an undo goes on from there", async () => {
    const { session, turns } = await played()
    await session.undo(turns[1].id)
    expect(await rig.list(session, undoneAt(turns[1]))).toEqual(START)
    await session.redo()
    expect(await reminded(session)).toContain("todos:\n2 [in_progress] c\n<")
    await session.undo(turns[2].id)
    expect(await reminded(session)).toContain("1 [in_progress] b\n2 [pending] c")
    await session.undo(turns[0].id)
    expect(await reminded(session)).toBeUndefined()
  })

  test("a fork starts from its fork point and is then independent, and so is a fork of that fork", async () => {
    const { session, turns } = await played()
    const fork = await session.fork(turns[2].id)
    expect(await reminded(fork)).toContain("1 [in_progress] b")
    await rig.turn(fork, [call("todo", { action: "add", items: ["d"] })])
    const whole = await fork.fork()
    const early = await fork.fork((await prompts(fork))[1].id)
    await rig.turn(fork, [check(3)])
    expect(await rig.list(session)).toEqual(AFTER_TWO)
    expect(await rig.list(fork)).toEqual([...AFTER_ONE, "completed: d"])
    expect(await rig.list(whole)).toEqual([...AFTER_ONE, "pending: d"])
    expect(await rig.list(early)).toEqual(START)
  })

  test("it outlasts two compactions, a fork after them, and an undo to before them", async () => {
    const { session, turns } = await played()
    await session.compact()
    await rig.turn(session, [])
    await session.compact()
    const fork = await session.fork()
    expect(await reminded(session)).toContain("2 [in_progress] c")
    expect(await reminded(fork)).toContain("2 [in_progress] c")
    await session.undo(turns[2].id)
    expect(await rig.list(session, undoneAt(turns[2]))).toEqual(AFTER_ONE)
    expect(await reminded(session)).toContain("1 [in_progress] b")
    await fork.undo((await prompts(fork))[1].id)
    expect(await reminded(fork)).toContain("0 [in_progress] a")
  })

  test("deleting a session deletes its data, and its fork keeps the list and the user's edit", async () => {
    const session = await rig.open()
    await rig.turn(session, [create("a", "b", "c")])
    await session.compact()
    await rig.ask(session, { edit: { action: "add", content: "Mine" } })
    const fork = await session.fork()
    await until("the fork's rows", () => rig.stored(fork).length > 0)
    await session.remove()
    await until("the rows to go", () => rig.stored(session).length === 0)
    expect(await rig.list(fork)).toEqual([...START, "pending: Mine"])
  })

  test("it outlasts a compaction in the middle of a turn", async () => {
    const session = await rig.open()
    const requests = await rig.turn(session, [create("a", "b"), { ...rig.work, usage: { input: 999_000 } }, check(0)])
    expect(
      rig.model.requests.filter((request) => request.session === session.id).map((request) => request.kind),
    ).toEqual(["step", "step", "compaction", "step", "step"])
    expect(reminders(requests[2])).toEqual([expect.stringContaining("0 [in_progress] a\n1 [pending] b")])
    expect(await rig.list(session)).toEqual(["completed: a", "in_progress: b"])
  })

  test("random edits, undos, forks and compactions agree with the reference", async () => {
    const undone = new Map()
    const typed = async (session, ordinal) =>
      (await prompts(session)).filter((message) => message.text === "Go on.")[ordinal]
    const ask = (session, edit) => rig.ask(session, { ...undone.get(session), edit })
    const driver = {
      open: () => rig.open(),
      turn(session, made) {
        undone.delete(session)
        return rig.turn(session, made ? [call(...made)] : [])
      },
      edit: ask,
      list: async (session) => (await ask(session)).list,
      async undo(session, ordinal) {
        const message = await typed(session, ordinal)
        undone.set(session, undoneAt(message))
        await session.undo(message.id)
      },
      redo: (session) => undone.delete(session) && session.redo(),
      fork: async (session, ordinal) => session.fork((await typed(session, ordinal))?.id),
      compact: (session) => session.compact(),
    }
    await fc.assert(
      fc.asyncProperty(moves(30, 0), (sequence) => play(driver, sequence)),
      { seed: Number(process.env.SEED ?? 7), numRuns: 1, endOnFailure: true },
    )
  })
})
