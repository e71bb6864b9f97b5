import { expect, test } from "bun:test"
import { continuation as continuationFor } from "#core/text/continuation"
import { until } from "#harness/host/server"
import { textOf } from "#harness/model/request"
import { check, create, gate, onBothHosts, together, write } from "../support/hosts.ts"
import { pending } from "../support/lists.ts"

const continuation = continuationFor([])
const ON = { options: { continue: true } }
const BLOCKED = { verdict: "blocked", reason: "No key." }
const STOP = { text: "That is all for now." }
const resumed = async (session) =>
  (await session.transcript()).filter((message) => message.text === continuation).length

onBothHosts("continuation", (rig) => {
  const resumes = async (script, settings = ON, agent = undefined) => {
    const session = await rig.open(settings)
    await rig.turn(session, script, "Go.", agent)
    return resumed(session)
  }

  test("it is off by default", async () => {
    expect(await resumes([create("a"), STOP], {})).toBe(0)
  })

  test.each(["chat", "anthropic", "responses"])(
    "it resumes the same agent and model until the list is done, and never mid-turn (%s)",
    async (protocol) => {
      const config =
        rig.version === 1
          ? { agent: { fixer: { prompt: "You fix things." } } }
          : { agents: { fixer: { system: "You fix things." } } }
      const session = await rig.open({ ...ON, protocol, config })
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

  test("it resumes a reply that says nothing", async () => {
    expect(await resumes([create("a"), { reasoning: "Hm." }, check(0)])).toBe(1)
  })

  test("it works under `opencode run`", async () => {
    const output = await rig.run(
      rig.sandbox.project(ON),
      [create("a", "b"), STOP, check(0), STOP, check(1), { text: "Really done." }],
      "Go.",
    )
    expect(output).toContain("Really done.")
  })

  test("it stops after two in a row that settle nothing, and starts afresh when the user writes", async () => {
    const session = await rig.open(ON)
    await rig.turn(session, [create("a", "b"), STOP, STOP, check(0), STOP])
    expect(await resumed(session)).toBe(4)
    await rig.turn(session, [{ calls: [rig.write("more.txt", "Work.")] }])
    expect(await resumed(session)).toBe(6)
    expect(rig.server.log).toContain("Stopped continuing after 2 turns: 1 of 2 done, 1 open.")
    await rig.turn(session, [rig.work, STOP], "Stop that, and just tell me what the notes say.")
    expect(await resumed(session)).toBe(6)
  })

  test("with a claim waiting, it names the command", async () => {
    const session = await rig.open(ON)
    const script = [
      together(create({ content: "a", verify: "exit 0" }), check(0)),
      STOP,
      { calls: [rig.shell("exit 0")] },
    ]
    const requests = await rig.turn(session, script)
    expect([requests.length, textOf(requests[2], "user").join()]).toEqual([
      4,
      expect.stringMatching(/Automatic.*exactly `exit 0`/),
    ])
  })

  if (rig.version === 1)
    test("under `opencode run`, the last line sums up an unfinished list, and the last steps are recorded", async () => {
      const directory = rig.sandbox.project()
      const output = await rig.run(directory, [create("a"), { calls: [rig.write("a.txt", "a")] }, STOP], "Go.")
      expect(output.trim()).toEndWith("opencode-plugin-todo: The todo list is unfinished: 0 of 1 done, 1 open.")
      expect(rig.stored({ id: rig.model.requests.at(-1).session }).at(-1).items).toContain('"files":["a.txt"]')
    })
  else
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
    const session = await rig.open({ options: { continue: { limit: 1 } } })
    await rig.turn(session, [create("a"), { ...rig.work, usage: { input: 999_000 } }, STOP])
    const said = (await session.transcript()).map((message) => message.text)
    expect(said[said.indexOf(continuation) - 1]).toBe(STOP.text)
  })

  test("it stops at the limit", async () => {
    const steady = [create(...pending(9)), STOP, ...pending(8).flatMap((_, index) => [check(index), STOP])]
    expect(await resumes(steady)).toBe(5)
    expect(await resumes(steady, { options: { continue: { limit: 1 } } })).toBe(1)
  })

  test.each(["Shall I go on?", "続けますか？", "هل أتابع؟", "Which one?\n\n1. Fast\n2. Safe"])(
    "it leaves %j to the user",
    async (text) => {
      expect(await resumes([create("a"), { text }])).toBe(0)
    },
  )

  test("it does not fire in plan mode", async () => {
    expect(await resumes([create("a"), STOP], ON, "plan")).toBe(0)
  })

  test("it does not fire when only blocked items remain", async () => {
    expect(await resumes([write("completed: a", "blocked: b"), STOP])).toBe(0)
  })

  test("it does not fire for an agent with no todo tool", async () => {
    const session = await rig.open({ ...ON, config: rig.rule("todo*", "deny") })
    await rig.ask(session, { edit: { action: "add", content: "a" } })
    expect(await rig.turn(session, [STOP])).toHaveLength(1)
  })

  test("it does not fire in a child session", async () => {
    const session = await rig.open(ON)
    rig.model.scriptNext([create("Dig"), STOP])
    await rig.turn(session, [{ calls: [rig.subagent("general")] }])
    expect(rig.model.steps((await session.children())[0].id)).toHaveLength(2)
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
    await rig.turn(session, [{ calls: [rig.write("more.txt", "Work.")] }])
    expect(await resumed(session)).toBe(2)
  })

  test("it waits for a background subagent, whose open items come with its result", async () => {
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
    expect(await resumed(session)).toBe(1)
  })

  const QUESTION = {
    questions: [{ question: "Which?", header: "Pick", options: [{ label: "One", description: "The first" }] }],
  }
  test.each(["question", "permission"])("it answers no %s that is waiting", async (kind) => {
    const session = await rig.open({ ...ON, config: rig.rule("read", "ask") })
    const turn = rig.turn(session, [
      create("a"),
      kind === "question"
        ? { text: "One moment.", calls: [{ name: "question", input: QUESTION }] }
        : { ...rig.work, text: "One moment." },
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
      ["/permission", { action: "read", resources: ["notes.txt"] }],
      ["/form", { title: "Pick", fields: [{ type: "string", key: "choice" }] }],
    ])("it does not fire while a request made at %s waits beside the turn", async (path, body) => {
      const session = await rig.open({ ...ON, config: rig.rule("read", "ask") })
      expect(
        await rig.turn(session, [create("a"), () => session.send("POST", path, body).then(() => STOP)]),
      ).toHaveLength(2)
    })
})
