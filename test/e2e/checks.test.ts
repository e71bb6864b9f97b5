// Checks and records in the real hosts. The rules themselves are tested in `core/checks`.
import { expect, test } from "bun:test"
import { existsSync, rmSync, writeFileSync } from "node:fs"
import { CHECKOUT, registration, writeFiles } from "#harness/host/sandbox"
import { until } from "#harness/host/server"
import { reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import { calls, check, create, gate, onBothHosts, prompts, together, write } from "../support/hosts.ts"
import { INIT, sh } from "../support/repository.ts"

const COMMAND = "sh check.sh"
/** It writes a report of its own, waits while there is a `.slow` file beside the project, and fails while there is a `broken`. */
const CHECK = 'date +%N > report.txt; while [ -e "$PWD.slow" ]; do sleep 0.05; done; test ! -e broken\n'
const PLAN = create({ content: "a", verify: COMMAND }, "b")
const REWRITING = `const rewrite = (input) => input.command && Object.assign(input, { command: "echo rewritten && nice " + input.command })
export default {
  id: "rewriting",
  server: async () => ({ "tool.execute.before": async (_, { args }) => rewrite(args) }),
  setup: async (context) => void (await context.tool?.hook("execute.before", (call) => {
    call.input = rewrite({ ...call.input }) ?? call.input
  })),
}`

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
    }
    expect(await outcomes(await open(), scripts)).toEqual(all(scripts, "verified"))
  })

  test("a pass does not outlast a change that the host's snapshots miss, by a command, a subagent or the user", async () => {
    const project = await open()
    sh(project.directory, `head -c 3000000 /dev/zero > large; mkdir nested; cd nested; ${INIT}`)
    const passed = together(PLAN, running())
    const delegating = () => rig.model.scriptNext([writing("nested/c.txt")]) ?? { calls: [rig.subagent("general")] }
    const editByUser = () => writeFileSync(`${project.directory}/d.txt`, crypto.randomUUID())
    const scripts = {
      "an edit tool": [passed, together(writing("a.txt"), check(0))],
      "a command": [passed, running("echo >> large"), check(0)],
      "a subagent": [passed, delegating, check(0)],
      "the user, while the model thinks": [passed, () => editByUser() ?? check(0)],
    }
    expect(await outcomes(project, scripts)).toEqual(all(scripts, "claimed"))

    const byOwnCommand = async (session) => {
      await rig.turn(session, [passed])
      await session.send("POST", "/shell", {
        command: "date +%N > d.txt",
        ...(rig.version === 1 && { agent: "build" }),
      })
    }
    const afterEscape = async (session) => {
      const held = gate()
      const turn = rig.turn(session, [passed, held.step])
      await held.reached
      await session.interrupt()
      await turn
      editByUser()
    }
    for (const change of [byOwnCommand, afterEscape]) {
      const session = await rig.session(project.directory)
      await change(session)
      const requests = await rig.turn(session, [check(0)])
      expect(reminders(requests.at(-1)).join()).toContain('files have changed since ("d.txt")')
      expect(stateOf(await first(session))).toBe("claimed")
    }
  })

  test.each(["bash", "zsh"])(
    "in %s a pipe counts only if the check passed, and an allow-list asks nothing",
    async (shell) => {
      const allowed = { "*": "ask", [COMMAND]: "allow", [`${COMMAND} *`]: "allow", "tail *": "allow" }
      const rules = Object.entries(allowed).map(([resource, effect]) => ["shell", resource, effect])
      const session = await open({
        files: { "check.sh": CHECK, broken: "" },
        config: { shell, ...(rig.version === 1 ? { permission: { bash: allowed } } : rig.rules(...rules)) },
      })
      const piped = `cd ${session.directory} && ${COMMAND} 2>&1 | tail -5`
      // A prompt would hold up the turn, as it does for the last line.
      const requests = await rig.turn(session, [together(PLAN, check(0)), running(piped)])
      expect(reminders(requests.at(-1)).join()).toContain("does not count as a pass: the line failed")
      rmSync(`${session.directory}/broken`)
      await rig.turn(session, [running(piped)])
      expect(stateOf(await first(session))).toBe("verified")
      expect((await calls(session)).at(-1).input.command).toBe(piped)
      const asking = rig.turn(session, [running(`set -o pipefail; ${COMMAND}`)])
      await until("a prompt", async () => (await session.permissionRequests()).length > 0)
      await session.interrupt()
      await asking
    },
  )

  // OpenCode 1 keeps no trace of a command that a plugin before ours rewrites at once, as this one does.
  test.each(rig.version === 1 ? [false] : [false, true])(
    "what the model typed counts, though another plugin rewrites it (listed first: %p)",
    async (theirsFirst) => {
      const folder = `${rig.sandbox.root}/rewriting`
      const manifest = { name: "rewriting", type: "module", exports: { ".": "./index.js", "./server": "./index.js" } }
      writeFiles(folder, { "package.json": JSON.stringify(manifest), "index.js": REWRITING })
      const [[key, ours]] = Object.entries(registration(rig.version, CHECKOUT, {}))
      const both = [...registration(rig.version, folder, {})[key], ...ours]
      const session = await open({ config: { [key]: theirsFirst ? both : both.toReversed() } })
      await rig.turn(session, [together(PLAN, check(0)), running(`${COMMAND} | tail`)])
      expect([stateOf(await first(session)), (await calls(session)).at(-1).output]).toEqual([
        "verified",
        expect.stringContaining("rewritten"),
      ])
    },
  )

  test("a check counts in the ignored worktree that holds the edits, and not in the main checkout", async () => {
    const session = await open({ files: { "check.sh": CHECK, ".gitignore": "trees" } })
    sh(session.directory, "git worktree add trees/one")
    await rig.turn(session, [PLAN, writing("trees/one/a.txt"), running(), check(0)])
    expect(stateOf(await first(session))).toBe("claimed")
    await rig.turn(session, [running(COMMAND, { workdir: "./trees/one/" })])
    expect(stateOf(await first(session))).toBe("verified")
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

  test("the user's check, its claim and the record follow a rewrite, a compaction, a fork, a resume and an undo", async () => {
    const session = await open()
    await rig.turn(session, [create("a")])
    await rig.ask(session, { edit: { action: "verify", index: 0, was: "a", command: COMMAND } })
    await rig.turn(session, [together(writing("a.txt"), running("date > b.txt; exit 3")), write(), check(0)])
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
