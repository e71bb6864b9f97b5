// Everything here is made ready first, so that one killed host serves all the tests.
import { beforeAll, expect, test } from "bun:test"
import { copyFileSync } from "node:fs"
import { until } from "#harness/host/server"
import { PROTOCOLS, reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import { calls, check, create, EAGER, expectExtends, gate, onBothHosts, together } from "../support/hosts.ts"

onBothHosts("after the host was killed", (rig) => {
  const reminded = async (session) => reminders((await rig.turn(session, []))[0]).at(-1)
  const before = {}

  async function inMidTurn(protocol) {
    const session = await rig.open({ protocol, ...EAGER })
    const held = gate()
    rig.turn(session, [together(create("a", "b", "c"), check(0), check(1)), rig.work, held.step]).catch(() => {})
    return { session, request: await held.reached }
  }

  /** A host loads a project at its first request, so each of these has a project of its own. */
  async function compacted(name) {
    const session = await rig.open({ files: { [name]: "" } })
    await rig.turn(session, [create("a", "b")])
    await session.compact()
    return session
  }

  async function withoutThePlugin() {
    const config = rig.ownTodo
    const session = await rig.session(rig.sandbox.project({ options: false, config }))
    await rig.turn(session, [call("todowrite", { todos: [{ content: "Old", status: "pending", priority: "high" }] })])
    if (rig.version === 1) await session.compact()
    copyFileSync(`${rig.sandbox.project({ config })}/opencode.json`, `${session.directory}/opencode.json`)
    return session
  }

  beforeAll(async () => {
    for (const protocol of PROTOCOLS) before[protocol] = await inMidTurn(protocol)
    for (const name of ["toFork", "toDelete"]) before[name] = await compacted(name)
    before.bare = await withoutThePlugin()
    await rig.start()
  })

  test.each(PROTOCOLS)("no stored call is lost, and the same history is sent again (%s)", async (protocol) => {
    const { session, request } = before[protocol]
    const after = (await rig.turn(session, [])).at(-1)
    expect(reminders(request)).toHaveLength(1)
    expectExtends(after, request)
    expect(reminders(after).at(-1)).toContain("todos:\n2 [in_progress] c\n<")
  })

  test("a fork that is its project's first request is followed", async () => {
    const fork = await before.toFork.fork()
    await until("the fork's rows", () => rig.stored(fork).length > 0)
    expect(await reminded(fork)).toContain("0 [in_progress] a")
  })

  test("a deletion that is its project's first request is followed, and the list is offered no more", async () => {
    const { toDelete } = before
    expect(rig.stored(toDelete)).not.toEqual([])
    await toDelete.remove()
    const next = await rig.session(toDelete.directory)
    await rig.turn(next, [])
    await until("the rows to go", () => rig.stored(toDelete).length === 0)
    expect((await rig.ask(next, { find: "offers" })).offers).toEqual([])
  })

  test("a new session is told of its project's unfinished list, and resumes it", async () => {
    const next = await rig.session(before.toFork.directory)
    await rig.turn(next, [call("todo", { action: "list" }), together(call("todo", { action: "resume" }), check(0))])
    expect((await calls(next))[0].output).toContain('An earlier list has 2 open, starting with "a"')
    expect(await rig.list(next)).toEqual(["completed: a", "in_progress: b"])
  })

  test("a session that began before the plugin was installed keeps its list", async () => {
    expect(await reminded(before.bare)).toContain("0 [pending] Old")
  })
})
