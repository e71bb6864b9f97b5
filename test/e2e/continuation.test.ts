// Continuation where it races with the host, or needs to know what the host is doing. Its rules are tested in `core/loop`.
import { expect, test } from "bun:test"
import { continuation as continuationFor } from "#core/text/reminders"
import { until } from "#harness/host/server"
import { reminders, textOf } from "#harness/model/request"
import { check, create, EAGER, gate, onBothHosts } from "../support/hosts.ts"

const continuation = continuationFor([])
const BLOCKED = { verdict: "blocked", reason: "No key." }
const STOP = { text: "That is all for now." }
const resumed = async (session) =>
  (await session.transcript()).filter((message) => message.text === continuation).length

onBothHosts("continuation", (rig) => {
  const fixer =
    rig.version === 1
      ? { agent: { fixer: { prompt: "You fix things." } } }
      : { agents: { fixer: { system: "You fix things." } } }
  const ON = { options: { continue: true }, config: { ...fixer, ...rig.rules(["read", "*dot.png", "ask"]) } }

  test.each(["chat", "anthropic", "responses"])(
    "it resumes the same agent and model until the list is done, and never mid-turn (%s)",
    async (protocol) => {
      const session = await rig.open({ ...ON, protocol })
      const requests = await rig.turn(
        session,
        [create("a", "b"), { ...check(0), text: "On it." }, STOP, check(1), STOP],
        "Go.",
        "fixer",
      )
      expect(requests.map((request) => textOf(request, "user").join().includes(continuation))).toEqual([
        false,
        false,
        false,
        true,
        true,
      ])
      expect([requests[3].protocol, textOf(requests[3], "system")]).toEqual([protocol, textOf(requests[0], "system")])
      expect(textOf(requests[3], "system").join()).toContain("You fix things.")
      expect(
        (await session.transcript()).filter((message) => ["user", "synthetic"].includes(message.role)).length,
      ).toBe(2)
    },
  )

  test("it resumes a reply that says nothing, and leaves one that asks to the user", async () => {
    const session = await rig.open(ON)
    await rig.turn(session, [create("a"), { reasoning: "Hm." }, { text: "Shall I go on?" }])
    expect([rig.model.steps(session.id).length, await resumed(session)]).toEqual([3, 1])
  })

  if (rig.version === 2)
    test("it stands down while the host's own goal is in charge, also once its reviewer has paused it", async () => {
      const session = await rig.open(ON)
      rig.model.script(session.id, [create("a"), STOP, { text: JSON.stringify(BLOCKED) }])
      await session.send("POST", "/command", { name: "goal", text: "Do a." })
      await session.wait()
      const goal = await rig.server.request(session.directory, "POST", "/rpc/opencode.goal/get", {
        input: { sessionID: session.id },
      })
      expect([goal.output.status, await resumed(session)]).toEqual(["paused", 0])
      await rig.turn(session, [{ calls: [rig.write("more.txt", "Work.")] }, STOP, check(0)])
      expect(await resumed(session)).toBe(1)
    })

  test("a compaction in the middle of the turn is no ending", async () => {
    const session = await rig.open(ON)
    await rig.turn(session, [create("a"), { ...rig.work, usage: { input: 999_000 } }, STOP, check(0)])
    const said = (await session.transcript()).map((message) => message.text)
    expect(said[said.indexOf(continuation) - 1]).toBe(STOP.text)
  })

  test("a whole turn makes a list left over, and neither a continuation nor a compaction does", async () => {
    const session = await rig.open({ options: { ...EAGER.options, continue: { limit: 1 } } })
    const isLeftOver = (request) => reminders(request).at(-1)?.includes("left from an earlier request")
    const continued = await rig.turn(session, [create("a", "b")])
    await session.compact()
    const later = [...(await rig.turn(session, [])), ...(await rig.turn(session, []))]
    expect([...continued.slice(2), ...later].map(isLeftOver)).toEqual([false, false, true])
  })

  /** Wakes a session as background work does, with a message that is not the user's. */
  const wake = async (session) => {
    if (rig.version === 1)
      return session.send("POST", "/message", { parts: [{ type: "text", text: "Notice.", synthetic: true }] })
    await session.send("POST", "/synthetic", { text: "Notice." })
    await session.wait()
  }

  test.each(["an interrupt", "an error"])("after %s it waits for the user to write", async (halt) => {
    const session = await rig.open(ON)
    const held = gate({ status: 400 })
    const turn = rig.turn(session, [create("a"), held.step])
    await held.reached
    if (halt === "an interrupt") await session.interrupt()
    held.open()
    await turn
    await wake(session)
    expect([rig.model.steps(session.id).length, await resumed(session)]).toEqual([3, 0])
    await rig.turn(session, [{ calls: [rig.write("more.txt", "Work.")] }, STOP, check(0)])
    expect(await resumed(session)).toBe(1)
  })

  test("it waits for a background subagent, which is not continued, and whose open items come with its result", async () => {
    const session = await rig.open(ON)
    const held = gate(STOP)
    rig.model.scriptNext([create("Dig"), held.step])
    const stop = () => held.reached.then(() => STOP)
    await rig.turn(session, [
      create("a"),
      { calls: [rig.subagent("general", { background: true })] },
      stop,
      STOP,
      check(0),
    ])
    expect(await resumed(session)).toBe(0)
    held.open()
    const last = await until("the parent to finish", () => rig.model.steps(session.id)[5])
    expect(textOf(last, "user").join()).toMatch(/That is all.*still open:\n0 \[in_progress\] Dig/s)
    expect([await resumed(session), rig.model.steps((await held.reached).session).length]).toEqual([1, 2])
  })

  const QUESTION = {
    questions: [{ question: "Which?", header: "Pick", options: [{ label: "One", description: "The first" }] }],
  }
  test.each(["question", "permission"])("it answers no %s that is waiting", async (kind) => {
    const session = await rig.open(ON)
    const turn = rig.turn(session, [
      create("a"),
      kind === "question"
        ? { text: "One moment.", calls: [{ name: "question", input: QUESTION }] }
        : { text: "One moment.", calls: [rig.read("dot.png")] },
    ])
    const waiting = async () => {
      if (rig.version === 2)
        return (await session.send("GET", kind === "question" ? "/form" : "/permission")).data.length
      return (await rig.server.request(session.directory, "GET", `/${kind}`)).filter(
        (request) => request.sessionID === session.id,
      ).length
    }
    await until(`the ${kind}`, waiting)
    expect([await resumed(session), await waiting()]).toEqual([0, 1])
    await session.interrupt()
    expect([(await turn).length, await resumed(session)]).toEqual([2, 0])
  })

  if (rig.version === 2)
    test.each([
      ["/permission", { action: "read", resources: ["dot.png"] }],
      ["/form", { title: "Pick", fields: [{ type: "string", key: "choice" }] }],
    ])("it does not fire while a request made at %s waits beside the turn", async (path, body) => {
      const session = await rig.open(ON)
      expect(
        await rig.turn(session, [create("a"), () => session.send("POST", path, body).then(() => STOP)]),
      ).toHaveLength(2)
    })
})
