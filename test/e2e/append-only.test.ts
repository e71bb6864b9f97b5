// How reminders reach a request, on each protocol. When they are due is tested in `core/reminders`.
import { describe, expect, test } from "bun:test"
import { writeFileSync } from "node:fs"
import { PROTOCOLS, reminders, textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { check, counts, create, EAGER, expectExtends, onBothHosts, prompts, together } from "../support/hosts.ts"

function expectChain(requests) {
  for (const [position, request] of requests.slice(1).entries()) expectExtends(request, requests[position])
}

onBothHosts("append-only reminders", (rig) => {
  const image = { calls: [rig.read("dot.png")] }

  describe.each(PROTOCOLS)("over %s", (protocol) => {
    test("each request begins with the last, through a retry, a failed call, parallel calls, a new turn and an image", async () => {
      const session = await rig.open({ protocol, ...EAGER })
      const failing = { calls: [rig.read("absent.txt")] }
      const first = await rig.turn(session, [create("a", "b"), failing, { status: 500 }, rig.parallel])
      const second = await rig.turn(session, [image], "Next.")
      expect(counts([...first, ...second])).toEqual([0, 0, 1, 1, 2, 3, 4])
      expectChain([...first, ...second])
      expect(first.at(-1).blocks.at(-1)).toMatchObject({ role: "tool", text: expect.stringContaining("Open todos") })
      expect(textOf(second[0], "user").join("")).toMatch(/<\/system-reminder>\s+Next\.$/)
      expect(JSON.stringify(second.at(-1).body)).toContain("iVBORw0KGgo")
      expect(JSON.stringify(await session.transcript())).not.toContain("system-reminder")

      // A compaction request gets no new part, and on OpenCode 2 shares the conversation's prefix.
      await session.compact()
      const compaction = rig.model.requests.findLast(({ kind }) => kind === "compaction")
      if (rig.version === 2) expectExtends(compaction, second.at(-1))
      expect(reminders(compaction)).toEqual(rig.version === 2 ? reminders(second.at(-1)) : [])
    })

    test("no user message follows a tool result because of us, also where that is an image", async () => {
      const roles = async (settings) => {
        const request = (await rig.turn(await rig.open({ protocol, ...settings }), [create("a"), image])).at(-1)
        return [counts([request])[0], request.blocks.map((block) => block.role).filter((role) => role !== "system")]
      }
      const [none, bare] = await roles({ options: { reminder: { mode: "off" } } })
      expect([none, await roles(EAGER)]).toEqual([0, [1, bare]])
    })
  })

  test("an undo and a fork keep what was sent up to their point", async () => {
    const session = await rig.open({ protocol: "responses", ...EAGER })
    const kept = (await rig.turn(session, [create("a", "b"), rig.work])).at(-1)
    const last = (await rig.turn(session, [check(0), rig.work])).at(-1)
    const second = (await prompts(session))[1].id
    const [whole] = await rig.turn(await (await session.fork()).fork(), [])
    const [early] = await rig.turn(await session.fork(second), [])
    await session.undo(second)
    const [undone] = await rig.turn(session, [])
    expectExtends(whole, last)
    expectExtends(early, kept)
    expectExtends(undone, kept)
    expect(counts([kept, last, whole, early, undone])).toEqual([1, 3, 4, 2, 2])
  })

  test("a provider that reuses call ids changes nothing", async () => {
    const session = await rig.open(EAGER)
    const script = [create("a", "b", "c"), check(0), rig.work, check(1)]
    const requests = await rig.turn(
      session,
      script.map(({ calls: [only] }) => ({ calls: [{ ...only, id: "call_0" }] })),
    )
    expect(counts(requests)).toEqual([0, 0, 0, 1, 1])
    expect(await rig.list(session)).toEqual(["completed: a", "completed: b", "in_progress: c"])
  })

  test.each([
    ["the provider reports a cache", { ...rig.work, usage: { cached: 900 } }],
    ["a turn is long, though the provider reports no cache", { calls: [rig.read("long.txt")] }],
  ])("auto stops rewriting history once %s", async (_, sign) => {
    const session = await rig.open({ protocol: "anthropic" })
    writeFileSync(`${session.directory}/long.txt`, "A line of some forty characters, or so.\n".repeat(250))
    const requests = await rig.turn(session, [create("a", "b"), rig.work, sign, check(0)])
    expect(counts(requests)).toEqual([0, 0, 1, 1, 1])
    expectChain(requests.slice(2))
  })

  describe("a server that signs thinking over its history", () => {
    const think = (reply) => ({ ...reply, reasoning: "Let me see." })
    const play = async (options, ...turns) => {
      const session = await rig.open({ protocol: "anthropic", options })
      for (const script of turns) await rig.turn(session, script)
      const rejected = rig.model.rejected.filter((request) => request.session === session.id)
      return { last: rig.model.steps(session.id).at(-1), rejected: rejected.length }
    }
    const thinkingAtOnce = [think(create("a", "b")), think(rig.work), think(check(0))]

    test.each([
      ["from the start", thinkingAtOnce],
      ["only after a reminder", [create("a", "b"), rig.work, think(rig.work), think(check(0))]],
    ])("accepts a session on default options that thinks %s", async (_, opening) => {
      const add = call("todo", { action: "add", items: ["c"] })
      const { last, rejected } = await play(undefined, opening, [think(together(add, rig.work))])
      expect(rejected).toBe(0)
      expect(JSON.stringify(last.body).match(/"signature"/g).length).toBeGreaterThanOrEqual(3)
      expect(reminders(last).length).toBeGreaterThan(0)
    })

    test("accepts it when the user edits the list while the first thought is on its way", async () => {
      const any = await rig.open()
      const edit = ({ session }) =>
        rig.ask(any.other(session), { edit: { action: "add", content: "Mine" } }).then(() => think(rig.work))
      const { last, rejected } = await play(undefined, [create("a", "b"), rig.work, edit, think(check(0))])
      expect([rejected, reminders(last).at(-1)]).toEqual([0, expect.stringContaining("Mine")])
    })

    test("rejects the same session in every-step", async () => {
      expect((await play({ reminder: { mode: "every-step" } }, thinkingAtOnce)).rejected).toBeGreaterThan(0)
    })
  })
})
