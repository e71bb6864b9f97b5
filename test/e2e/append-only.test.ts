import { describe, expect, test } from "bun:test"
import { PROTOCOLS, reminders, textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { check, counts, create, expectExtends, onBothHosts, prompts } from "../support/hosts.ts"

const EAGER = { reminder: { mode: "append-only", staleAfter: 1 } }

function expectChain(requests) {
  for (const [position, request] of requests.slice(1).entries()) expectExtends(request, requests[position])
}

onBothHosts("append-only reminders", (rig) => {
  describe.each(PROTOCOLS)("over %s", (protocol) => {
    test("each request begins with the last, through turns, a retry, a failed call and an image", async () => {
      const session = await rig.open({ protocol, options: EAGER })
      const first = await rig.turn(session, [
        create("a", "b"),
        rig.work,
        { status: 500 },
        { calls: [rig.read("absent.txt")] },
        rig.parallel,
      ])
      const second = await rig.turn(session, [check(0), { calls: [rig.read("dot.png")] }, rig.work])
      expect(counts([...first, ...second])).toEqual([0, 0, 1, 1, 2, 3, 4, 4, 5, 6])
      expectChain([...first, ...second])
      expect(JSON.stringify(second.at(-1).body)).toContain("iVBORw0KGgo")
      expect(JSON.stringify(await session.transcript())).not.toContain("system-reminder")
    })

    test("no user message follows a tool result because of us", async () => {
      const roles = async (options) => {
        const session = await rig.open({ protocol, options })
        const request = (
          await rig.turn(session, [create("a"), rig.work, { calls: [rig.read("dot.png")] }, rig.work])
        ).at(-1)
        return [counts([request])[0], request.blocks.map((block) => block.role).filter((role) => role !== "system")]
      }
      const [none, bare] = await roles({ reminder: { mode: "off" } })
      expect([none, await roles(EAGER)]).toEqual([0, [3, bare]])
    })

    test("an undo and a fork keep what was sent up to their point", async () => {
      const session = await rig.open({ protocol, options: EAGER })
      const kept = (await rig.turn(session, [create("a", "b"), ...rig.works(2)])).at(-1)
      const last = (await rig.turn(session, [check(0), rig.work])).at(-1)
      const second = (await prompts(session))[1].id
      const [whole] = await rig.turn(await (await session.fork()).fork(), [])
      const [early] = await rig.turn(await session.fork(second), [])
      await session.undo(second)
      const [undone] = await rig.turn(session, [])
      expectExtends(whole, last)
      expectExtends(early, kept)
      expectExtends(undone, kept)
      expect(counts([kept, last, whole, early, undone])).toEqual([2, 4, 5, 3, 3])
    })

    test("a compaction request gets no new part, and on OpenCode 2 shares the conversation's prefix", async () => {
      const session = await rig.open({ protocol, options: EAGER })
      const last = (await rig.turn(session, [create("a"), ...rig.works(2)])).at(-1)
      await session.compact()
      const compaction = rig.model.requests.findLast(
        (request) => request.session === session.id && request.kind === "compaction",
      )
      if (rig.version === 2) expectExtends(compaction, last)
      expect(reminders(compaction)).toEqual(rig.version === 2 ? reminders(last) : [])
      expect(reminders((await rig.turn(session, []))[0]).at(-1)).toContain("0 [in_progress] a")
    })
  })

  test("the list comes back after five quiet steps, then ten, and with each message of the user's", async () => {
    const session = await rig.open({ options: { reminder: { mode: "append-only" } } })
    const requests = await rig.turn(session, [create("a"), ...rig.works(15)])
    expect(counts(requests)).toEqual([...Array(6).fill(0), ...Array(10).fill(1), 2])
    expect(textOf((await rig.turn(session, [], "Next."))[0], "user").join("")).toMatch(/Next\.\s*<system-reminder.*>$/s)
  })

  test("a reminder names the files that a command or an edit has changed since the active item began", async () => {
    const session = await rig.inRepository({ options: { reminder: { mode: "append-only" } } })
    const changing = (call) => [{ calls: [call] }, ...rig.works(4)]
    const script = [
      create("a", "b"),
      ...changing(rig.shell("echo 1 > made.txt")),
      ...changing(rig.write("new.txt", "2")),
    ]
    const requests = await rig.turn(session, script)
    expect(reminders(requests.at(-1)).map((text) => text.match(/began: (.*)/)?.[1])).toEqual([
      "made.txt",
      "new.txt, made.txt",
    ])
    expectChain(requests)
  })

  test("a whole turn makes a list left over, and neither continuations nor a compaction do", async () => {
    const session = await rig.open({ options: { reminder: { mode: "append-only" }, continue: { limit: 2 } } })
    const isLeftOver = (request) => reminders(request).at(-1)?.includes("left from an earlier request")
    const continued = await rig.turn(session, [create("a", "b")])
    await session.compact()
    const later = [...(await rig.turn(session, [])), ...(await rig.turn(session, []))]
    expect([...continued.slice(2), ...later].map(isLeftOver)).toEqual([false, false, false, true])
  })

  test("an edit by the user is appended to the newest tool result at once", async () => {
    const session = await rig.open({ options: { reminder: { mode: "append-only" } } })
    const edit = () => rig.ask(session, { edit: { action: "clear" } }).then(() => rig.work)
    const requests = await rig.turn(session, [create("a"), edit, rig.work])
    expect(counts(requests)).toEqual([0, 0, 1, 1])
    expect(requests[2].blocks.at(-1).text).toContain("The user edited the todo list. No item is open now.")
    expectChain(requests)
  })

  test("auto stops rewriting history once the provider reports a cache", async () => {
    const session = await rig.open({ protocol: "anthropic" })
    const requests = await rig.turn(session, [
      create("a", "b"),
      rig.work,
      { ...rig.work, usage: { cached: 900 } },
      check(0),
      ...rig.works(5),
    ])
    expect(counts(requests)).toEqual([0, 0, 1, 1, 1, 1, 1, 1, 1, 2])
    expectChain(requests.slice(2))
  })

  test("auto stops rewriting history once a turn is long, though the provider reports no cache", async () => {
    const session = await rig.open({ files: { "long.txt": "A line of some forty characters, or so.\n".repeat(250) } })
    const script = [create("a", "b"), rig.work, { calls: [rig.read("long.txt")] }, check(0), ...rig.works(5)]
    const requests = await rig.turn(session, script)
    expect(counts(requests)).toEqual([0, 0, 1, 1, 1, 1, 1, 1, 1, 2])
    expectChain([...requests.slice(2), ...(await rig.turn(session, []))])
  })

  describe("a server that signs thinking over its history", () => {
    const think = (reply) => ({ ...reply, reasoning: "Let me see." })
    const play = async (options, opening) => {
      const session = await rig.open({ protocol: "anthropic", options })
      const add = call("todo", { action: "add", items: ["c"] })
      await rig.turn(session, [...opening, ...[...rig.works(6), check(0), ...rig.works(6)].map(think)])
      const requests = await rig.turn(session, [add, ...rig.works(6)].map(think))
      return {
        last: requests.at(-1),
        rejected: rig.model.rejected.filter((request) => request.session === session.id).length,
      }
    }

    test.each([
      ["from the start", [think(create("a", "b"))]],
      ["only after a reminder", [create("a", "b"), rig.work]],
    ])("accepts a long session on default options that thinks %s", async (_, opening) => {
      const { last, rejected } = await play({}, opening)
      expect(rejected).toBe(0)
      expect(JSON.stringify(last.body).match(/"signature"/g).length).toBeGreaterThanOrEqual(20)
      expect(reminders(last).length).toBeGreaterThanOrEqual(4)
    })

    test("accepts it when the user edits the list while the first thought is on its way", async () => {
      const edit = ({ session }) =>
        rig.ask(first.other(session), { edit: { action: "add", content: "Mine" } }).then(() => think(rig.work))
      const first = await rig.open({ protocol: "anthropic", options: {} })
      expect((await play({}, [create("a", "b"), rig.work, edit])).rejected).toBe(0)
    })

    test("rejects the same session in every-step", async () => {
      expect((await play({ reminder: { mode: "every-step" } }, [think(create("a", "b"))])).rejected).toBeGreaterThan(0)
    })
  })
})
