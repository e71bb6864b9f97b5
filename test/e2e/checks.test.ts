// Checks and records, from what the real hosts store. The rules themselves are tested in `core/session`.
import { expect, test } from "bun:test"
import { existsSync, rmSync, writeFileSync } from "node:fs"
import { until } from "#harness/host/server"
import { call } from "#harness/model/server"
import { check, create, gate, onBothHosts, prompts, together, write } from "../support/hosts.ts"

const COMMAND = "sh check.sh"
/** It writes a report of its own, waits while there is a `.slow` file beside the project, and fails while there is a `broken`. */
const CHECK = 'date +%N > report.txt; while [ -e "$PWD.slow" ]; do sleep 0.05; done; test ! -e broken\n'
const PLAN = create({ content: "a", verify: COMMAND }, "b")

onBothHosts("checks", (rig) => {
  const open = (settings) => rig.inRepository({ files: { "check.sh": CHECK }, ...settings })
  const running = (command = COMMAND, fields = {}) => ({ calls: [rig.shell(command, fields)] })
  const writing = (path) => ({ calls: [rig.write(path, crypto.randomUUID())] })
  const first = async (session) => (await rig.ask(session)).list[0]
  const stateOf = ({ awaits, verified, status }) => (awaits ? "claimed" : verified ? "verified" : status)
  /** Each script in a new session of one project, with the state that it leaves the first item in. */
  const outcomes = async ({ directory }, scripts) => {
    const found = {}
    for (const [name, script] of Object.entries(scripts)) {
      const session = await rig.session(directory)
      const requests = await rig.turn(session, script)
      found[name] = `${stateOf(await first(session))}${requests.length === script.length + 1 ? "" : ", in other steps"}`
    }
    return found
  }
  const all = (scripts, state) => Object.fromEntries(Object.keys(scripts).map((name) => [name, state]))

  test("a check that writes its own files closes in any order with its claim, with no extra step", async () => {
    const scripts = {
      "pass, then check": [together(PLAN, writing("a.txt")), running(), check(0)],
      "todowrite, then pass": [together(PLAN, write("completed: a", "pending: b")), running()],
      "pass and update": [together(PLAN, running(), call("todo", { action: "update", index: 0, status: "completed" }))],
      "a parent's tick and pass": [
        together(
          create({ content: "p", verify: COMMAND, subtasks: [{ content: "a", verify: COMMAND }] }),
          check(0),
          running(),
        ),
      ],
    }
    expect(await outcomes(await open(), scripts)).toEqual(all(scripts, "verified"))
  })

  test("a pass does not outlast a change by an edit tool, a command, a subagent or the user", async () => {
    const project = await open()
    const passed = together(PLAN, running())
    const delegating = () => rig.model.scriptNext([writing("c.txt")]) ?? { calls: [rig.subagent("general")] }
    const scripts = {
      "an edit tool": [passed, together(writing("a.txt"), check(0))],
      "a command": [passed, running("date +%N > b.txt"), check(0)],
      "a subagent": [passed, delegating, check(0)],
    }
    expect(await outcomes(project, scripts)).toEqual(all(scripts, "claimed"))
    await rig.turn(project, [passed])
    writeFileSync(`${project.directory}/d.txt`, "By the user.")
    await rig.turn(project, [check(0)])
    expect(stateOf(await first(project))).toBe("claimed")
  })

  test("a claim outlasts a failure, a masked failure, a timeout, a background run and an interrupt", async () => {
    const session = await open({ files: { "check.sh": CHECK, broken: "" } })
    const slow = `${session.directory}.slow`
    await rig.turn(session, [
      together(PLAN, check(0), running()),
      together(running(`${COMMAND} || true`), running(`${COMMAND} | tail`)),
    ])
    rmSync(`${session.directory}/broken`)
    writeFileSync(slow, "")
    await rig.turn(session, [running(COMMAND, { timeout: 100 })])
    const report = `${session.directory}/report.txt`
    rmSync(report)
    const turn = rig.turn(session, [running()])
    await until("the check to start", () => existsSync(report))
    await session.interrupt()
    await turn
    const held = gate()
    const last = rig.turn(session, [...(rig.version === 2 ? [running(COMMAND, { background: true })] : []), held.step])
    await held.reached
    expect(stateOf(await first(session))).toBe("claimed")
    rmSync(slow)
    held.open()
    await last
  })

  test("with the shell denied, the project's check is never run, and the item stays open", async () => {
    const session = await open({
      options: { verify: COMMAND },
      config: rig.rules([rig.shell("").name, "sh *", "deny"]),
    })
    await rig.turn(session, [together(create("a"), check(0), running())])
    expect([stateOf(await first(session)), existsSync(`${session.directory}/report.txt`)]).toEqual(["claimed", false])
  })

  test("the user's check, its claim and the record follow a rewrite, a killed host, a compaction, a fork, a resume and an undo", async () => {
    const session = await open()
    await rig.turn(session, [create("a")])
    await rig.ask(session, { edit: { action: "verify", index: 0, was: "a", command: COMMAND } })
    const held = gate()
    const script = [together(writing("a.txt"), running("date > b.txt; exit 3")), write(), check(0), held.step]
    rig.turn(session, script).catch(() => {})
    await held.reached
    await rig.start()
    await rig.turn(session, [])
    await session.compact()
    const [fork, next] = [await session.fork(), await rig.session(session.directory)]
    await rig.turn(next, [call("todo", { action: "resume" })])
    const record = { files: ["a.txt", "b.txt"], command: { text: "date > b.txt; exit 3", exit: 3 } }
    for (const each of [fork, next])
      expect(await first(each)).toMatchObject({ content: "a", awaits: [COMMAND], record })
    await rig.turn(session, [running()])
    expect(await first(session)).toMatchObject({ verified: true, record: { closedBy: "check", command: { exit: 0 } } })
    await session.undo((await prompts(session)).at(-1).id)
    await rig.turn(session, [])
    expect(await first(session)).toMatchObject({ awaits: [COMMAND], record })
  })
})
