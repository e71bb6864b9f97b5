import { describe, expect, test } from "bun:test"
import { until } from "#harness/host/server"
import { reminders, textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { counts, onBothHosts, prompts, together, write } from "../support/hosts.ts"

const PLAN = write("completed: Sketch", "pending: Test", "in_progress: Build", "cancelled: Polish")
const PART = '<system-reminder source="todo">\nOpen todos:\n2 [in_progress] Build\n1 [pending] Test\n</system-reminder>'

onBothHosts("every-step reminders", (rig) => {
  const open = (protocol, fields) => rig.open({ protocol, fields, options: { reminder: { mode: "every-step" } } })

  describe.each(["chat", "anthropic"])("over %s", (protocol) => {
    test("one part lists the open items at the end of the last user message, after the plan-mode reminder", async () => {
      const session = await open(protocol)
      await rig.turn(session, [PLAN], "First.")
      const request = (await rig.turn(session, [rig.work], "Second.", "plan")).at(-1)
      const said = textOf(request, "user").join("")
      expect(reminders(request)).toEqual([PART])
      expect(said).toEndWith(PART)
      expect(said).toMatch(/First\..*plan mode.*source="todo"/is)
      expect(said).toMatch(/Second\..*source="todo"/s)
      expect(request.blocks.at(-1).role).toBe("tool")
    })

    test("the step after a successful todowrite gets none, and one after a failed one or three parallel calls gets one", async () => {
      const requests = await rig.turn(await open(protocol), [
        call("todowrite", {}),
        together(rig.work, PLAN),
        rig.parallel,
        call("todowrite", {}),
      ])
      expect(counts(requests)).toEqual([0, 0, 0, 1, 1])
    })
  })

  test("the guard looks at the session's last reply, even one of an earlier turn", async () => {
    const session = await open()
    await rig.turn(session, [PLAN, { status: 400 }])
    expect(counts(await rig.turn(session, [rig.work]))).toEqual([0, 1])
  })

  test("neither the transcript nor the database holds it, and undo lands on the user's own message", async () => {
    const session = await open()
    await rig.turn(session, [PLAN], "First.")
    expect(counts(await rig.turn(session, [], "Second."))).toEqual([1])
    expect(JSON.stringify(await session.transcript())).not.toContain("system-reminder")
    expect(JSON.stringify(rig.stored(session))).toMatch(/^(?!.*reminder).*"author":"model"/)
    const typed = await prompts(session)
    expect(typed.map((message) => message.text)).toEqual(["First.", "Second."])
    await session.undo(typed[1].id)
    await rig.turn(session, [], "Third.")
    expect((await prompts(session)).map((message) => message.text)).toEqual(["First.", "Third."])
  })

  test("a compacted session gets it, and the compaction and title requests do not", async () => {
    const session = await open("chat", {})
    await rig.ask(session, { edit: { action: "add", content: "Sketch" } })
    expect(counts(await rig.turn(session, [PLAN, rig.work]))).toEqual([1, 0, 1])
    await session.compact()
    const side = (kind) => rig.model.requests.find((request) => request.session === session.id && request.kind === kind)
    const title = await until("the title request", () => side("title"))
    expect(JSON.stringify(title.body)).not.toContain("system-reminder")
    expect(JSON.stringify(side("compaction").body)).not.toContain("Open todos")
    expect(reminders((await rig.turn(session, []))[0])).toEqual([PART])
  })

  test("a child sees its own list and not its parent's, and leaves the parent's alone", async () => {
    const session = await open()
    rig.model.scriptNext([rig.work, write("pending: Dig"), rig.work])
    const requests = await rig.turn(session, [PLAN, { calls: [rig.subagent("general")] }])
    const [child] = await session.children()
    expect(rig.model.steps(child.id).map(reminders)).toEqual([
      [],
      [],
      [],
      [expect.stringMatching(/todos:\n0 \[pending\] Dig\n</)],
    ])
    expect(reminders(requests.at(-1))).toEqual([PART])
  })

  test("with the plugin disabled, requests equal the bare host's", async () => {
    const sent = async (options) => {
      const session = await rig.open({ options })
      const requests = await rig.turn(session, [
        { calls: [{ ...PLAN.calls[0], id: "a" }] },
        { calls: [{ ...rig.read(), id: "b" }] },
      ])
      return JSON.stringify(requests.map((request) => request.body))
        .replaceAll(session.directory, "")
        .replaceAll(session.id, "")
    }
    const bare = await sent(false)
    expect(await sent({ enabled: false })).toBe(bare)
    expect(await sent()).not.toBe(bare)
  })
})
