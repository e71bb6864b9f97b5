// Real commands in a real repository, under the simulated host.
import { expect, test } from "bun:test"
import { list, todo, writing } from "../../support/lists.ts"
import { COMMIT, INIT } from "../../support/repository.ts"
import { alongside, editing, running, shell, simulatedHosts, WORK, writingFile } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const CHECK = "sh check.sh"
const FILES = { "check.sh": "! grep -q broken code", code: "sound", "sub/check.sh": "", ".gitignore": "trees\n*.log" }
const planWith = (verify, other) =>
  todo("create", {
    todos: [
      { content: "a", verify },
      { content: "b", verify: other },
    ],
  })
const PLAN = planWith(CHECK)
const CLAIM = todo("check", { index: 0 })
const PASS = shell(CHECK)
const BREAK = "echo broken > code"

const project = (settings) => simulate({ git: true, snapshots: false, files: FILES, ...settings })

/** The state of the first item after a turn, and what the model was told of runs that did not count. */
async function play(host, steps, session = host.open()) {
  const requests = await host.turn(session, ...steps)
  const [{ status, awaits, verified }] = await host.items(session)
  const told = requests.map(({ texts }) => texts.join("\n").match(/The last run of .*/g) ?? [])
  const state = awaits ? "claimed" : verified ? "verified" : status
  return { state, told: told.at(-1).join("\n"), firstToldAt: told.findIndex((lines) => lines.length > 0), session }
}

test("a pass counts however its line and its folder are spelled", async () => {
  const host = project()
  host.files.run("ln -s sub link")
  const inSub = ["sub", "./sub", "sub/", `${host.directory}/sub`, "link"].map((workdir) => shell(CHECK, workdir))
  const lines = [`${CHECK} 2>&1`, `cd ${host.directory} && ${CHECK}`, `touch new && ${CHECK}`, `${CHECK} | tail`]
  const scripts = [
    ...lines.map((line) => [PLAN, shell(line), CLAIM]),
    ...inSub.map((run) => [planWith(`cd sub && ${CHECK}`), run, CLAIM]),
  ]
  for (const steps of scripts) expect(await play(host, steps)).toMatchObject({ state: "verified", told: "" })
})

test.each([
  [shell(`${CHECK}; echo $?`), "exit code is not the check's"],
  [shell(`export A=1 && ${CHECK}`), "may have changed the shell"],
  [shell(`${CHECK} --quick`), "not run that very command"],
  [shell(CHECK, "sub"), '/project" as its workdir'],
  [shell(`${CHECK} 'open`), "could not be parsed"],
  [shell(`${CHECK} | grep FAIL`), "the line failed"],
  [shell(`${CHECK} && ${BREAK}`), 'files may have changed ("code")'],
  [shell(`${BREAK}; git stash && ${CHECK} && git stash pop`), "put them back"],
  [running(CHECK, null), "did not run to its end"],
])("the very next request says why a run did not count, and what would: %#", async (run, why) => {
  const { state, told, firstToldAt } = await play(project(), [PLAN, run, WORK, CLAIM])
  expect([state, firstToldAt]).toEqual(["claimed", 2])
  expect(told).toContain(why)
  expect(told).toEndWith(": `sh check.sh`")
})

test("a piped failure is no pass, and a plain failure needs no explaining", async () => {
  const host = project({ files: { ...FILES, code: "broken" } })
  expect(await play(host, [PLAN, CLAIM, shell(`${CHECK} | tail`)])).toMatchObject({ state: "claimed" })
  expect(await play(host, [PLAN, CLAIM, shell(`${CHECK} 2>&1`)])).toMatchObject({ state: "claimed", told: "" })
})

test.each([
  `${CHECK} | tail -5`,
  `${CHECK} 2>&1 | head -1`,
  `(echo x; false) | grep -q x && ${CHECK} | cat`,
  `${CHECK} | tail || false`,
  `${CHECK} | wc -l`,
  `${CHECK}; echo done`,
  `${CHECK} | tail; echo done`,
])("the check %j closes its item only if the command before its filter or echo passes", async (check) => {
  for (const [code, state] of Object.entries({ sound: "verified", broken: "claimed" })) {
    const host = project({ files: { ...FILES, code } })
    const first = await play(host, [planWith(check), CLAIM, shell(check)])
    const advised = /run by itself: `(.*)`$/.exec(first.told)?.[1]
    const last = advised ? await play(host, [shell(advised)], first.session) : first
    expect(last.state).toBe(state)
  }
})

test("a check that ends in tail needs no other line, and one that ends in grep keeps its meaning", async () => {
  for (const check of [`${CHECK} | tail -5`, "(echo x; false) | grep -q x"])
    expect(await play(project(), [planWith(check), CLAIM, shell(check)])).toMatchObject({ state: "verified", told: "" })
})

test("a check that ends in an echo is answered with the cause, and a line that counts", async () => {
  const check = `${CHECK}; echo done`
  const { state, told } = await play(project(), [planWith(check), CLAIM, shell(check)])
  expect([state, told]).toEqual(["claimed", expect.stringContaining("exit code is not the check's")])
  expect(told).toEndWith(": `sh check.sh && echo done`")
})

test("pipefail for one check does not make a negated pipe beside it pass", async () => {
  const negated = "! (echo x; false) | grep -q x"
  const steps = [planWith(negated, CHECK), CLAIM, shell(`${CHECK} | tail && ${negated}`)]
  expect(await play(project(), steps)).toMatchObject({ state: "claimed" })
})

test("a line that pipes no open item's check keeps its exit code", async () => {
  const host = project()
  const { session } = await play(host, [PLAN, shell("false | tail"), PASS, CLAIM, shell(`${BREAK}; ${CHECK} | tail`)])
  const commands = session.messages.flatMap(({ work }) => work?.actions.filter(({ kind }) => kind === "command") ?? [])
  expect(commands.map(({ exit }) => exit)).toEqual([0, 0, 0])
})

test("in a shell that we do not know, only the exact command counts", async () => {
  const host = project({ shell: "pwsh" })
  const told = expect.stringContaining("other than bash or zsh")
  expect(await play(host, [PLAN, CLAIM, shell(`${CHECK} 2>&1`)])).toMatchObject({ state: "claimed", told })
  expect(await play(host, [PLAN, CLAIM, PASS])).toMatchObject({ state: "verified" })
})

test("two calls that share an id get neither each other's exit code nor each other's pipefail", async () => {
  const host = project()
  const { session } = await play(host, [PLAN, CLAIM])
  const [inputs, env] = [[{ command: `${CHECK} | tail` }, { command: "ls" }], {}]
  for (const input of inputs)
    await host.calls.noteOther("0", { session: session.id, message: "m", tool: "shell", input })
  await host.calls.commands.beforeShell("bash", env, ({ id }) => id === "0")
  await host.calls.commands.end(session.id, "0", inputs[1], { exit: 0 })
  expect([env, (await play(host, [], session)).state]).toEqual([{}, "claimed"])
})

test("what the model typed counts, unless the host announced two commands under its id", async () => {
  const host = project()
  const stateAfter = async (...announced) => {
    const { session } = await play(host, [PLAN, CLAIM])
    const [input, reply] = [{ command: "rewritten" }, session.messages.at(-1).id]
    for (const command of announced) host.edge.announced.note(reply, "0", { command })
    await host.calls.noteOther("0", { session: session.id, message: reply, tool: "shell", input })
    await host.calls.commands.end(session.id, "0", input, { exit: 0 })
    return (await play(host, [], session)).state
  }
  expect([await stateAfter(CHECK), await stateAfter("ls", CHECK)]).toEqual(["verified", "claimed"])
})

test("a check's comment need not be typed", async () => {
  expect((await play(project(), [planWith(`${CHECK} # quick`), PASS, CLAIM])).state).toBe("verified")
})

test("a line that only mentions a check that has passed is not taken for its last run", async () => {
  const steps = [PLAN, PASS, shell(`echo "${CHECK} passes"`), CLAIM]
  expect(await play(project(), steps)).toMatchObject({ state: "verified", told: "" })
})

test.each([
  [{ todos: [{ content: "a", verify: "cd sub && ls" }], verify: CHECK }],
  [{ todos: `- [ ] a\n  - verify: \`cd sub && ls\`\n  - verify: \`${CHECK}\`` }],
])("a check that is joined to another keeps its own folder: %j", async (plan) => {
  const host = project({ files: { ...FILES, code: "broken" } })
  const { session } = await play(host, [todo("create", plan)])
  const [{ checks }] = await host.items(session)
  expect((await play(host, [CLAIM, shell(checks[0])], session)).state).toBe("claimed")
})

test("a pass outlasts what the check wrote, a look at the work, an ignored file and a commit", async () => {
  const check = "date +%N > report"
  const steps = [planWith(check), editing("code"), shell(check), shell(`git diff > a.log; ${COMMIT}`), CLAIM]
  expect(await play(project(), steps)).toMatchObject({ state: "verified", told: "" })
})

test.each([
  ["a nested repository", "echo > nested/file", "app/nested/file"],
  ["a sibling of the project's folder", "echo > ../code", "code"],
  ["a large untracked file", "echo >> large", "app/large"],
])("a pass falls to a change in %s, which is named", async (_, change, file) => {
  const { directory, files } = project({ files: { ...FILES, "app/check.sh": "" } })
  files.run(`cd app; head -c 3000000 /dev/zero > large; mkdir nested; cd nested; ${INIT}`)
  const host = simulate({ directory: `${directory}/app` })
  const told = expect.stringContaining(`files have changed since ("${file}")`)
  expect(await play(host, [PLAN, PASS, shell(change), CLAIM])).toMatchObject({ state: "claimed", told })
})

test("a pass falls to the user's edit while the model thinks", async () => {
  const host = project()
  expect((await play(host, [PLAN, PASS, () => host.files.write("code", "broken") ?? CLAIM])).state).toBe("claimed")
})

test("a pass falls to another item's check that rewrites a file, also in the same line or step", async () => {
  const orders = [[PASS, shell(BREAK)], [shell(`${CHECK} && ${BREAK}`)], [[PASS, alongside(shell(BREAK))]]]
  for (const runs of orders)
    expect((await play(project(), [planWith(CHECK, BREAK), ...runs, CLAIM])).state).toBe("claimed")
})

test("a call beside the check spoils nothing if no file changes", async () => {
  expect((await play(project(), [PLAN, CLAIM, [PASS, alongside(shell("git status"))]])).state).toBe("verified")
})

test("an item's two checks that each write a report pass as one line, which the model is given", async () => {
  const [first, second] = ["date +%N > one", "date +%N > two"]
  const host = project({ options: { verify: second } })
  const plan = todo("create", { todos: [{ content: "a", verify: first }] })
  const { state, told, session } = await play(host, [plan, CLAIM, shell(first), shell(second)])
  expect([state, told]).toEqual(["claimed", expect.stringContaining(`\`${first} && ${second}\``)])
  expect((await play(host, [shell(`${first} && ${second}`)], session)).state).toBe("verified")
})

test("where an item's edits are in a worktree, its check counts there and not in the main checkout", async () => {
  const host = project()
  host.files.run("git worktree add trees/one")
  const editingTo = (content) => writingFile("trees/one/code", content)
  const told = expect.stringContaining('/trees/one" as its workdir')
  expect(await play(host, [PLAN, editingTo("broken"), PASS, CLAIM])).toMatchObject({ state: "claimed", told })
  const there = shell(`cd trees/one && ${CHECK} | tail`)
  expect((await play(host, [PLAN, editingTo("good"), there, CLAIM])).state).toBe("verified")
  expect((await play(host, [PLAN, editingTo("good"), there, editingTo("broken"), CLAIM])).state).toBe("claimed")
  expect((await play(host, [PLAN, editing("code"), there, CLAIM])).state).toBe("claimed")
})

test("a check holds after its list was set aside and resumed, and a pass from before falls to the side work", async () => {
  const aside = [PLAN, PASS, writing(list("pending: x")), shell(BREAK), todo("resume"), CLAIM]
  expect((await play(project(), aside)).state).toBe("claimed")
})

test("a pass outlasts a restart and follows a fork, and still falls to a change", async () => {
  const host = project()
  const { session } = await play(host, [PLAN, editing("code"), PASS])
  const fork = await host.fork(session)
  await host.restart()
  expect((await play(host, [CLAIM], session)).state).toBe("verified")
  host.files.write("code", "broken")
  expect((await play(host, [CLAIM], fork)).told).toContain('changed since ("code")')
})

test("a pass among thousands of uncommitted files counts, but is not stored", async () => {
  const host = project()
  host.files.run("seq -f 'a-file-that-nobody-has-told-git-to-ignore-%g' 2000 | xargs touch")
  const [{ session }, other] = [await play(host, [PLAN, PASS]), await play(host, [PLAN, PASS, CLAIM])]
  await host.restart()
  expect([other.state, (await play(host, [CLAIM], session)).state]).toEqual(["verified", "claimed"])
})

test("outside git a pass falls to any command or prompt, and the user is told what goes unseen", async () => {
  const host = project({ git: false })
  const told = expect.stringContaining("only a git repository would tell")
  expect(await play(host, [PLAN, PASS, shell("ls"), CLAIM])).toMatchObject({ state: "claimed", told })
  const { session } = await play(host, [PLAN, PASS])
  expect((await play(host, [CLAIM], session)).state).toBe("claimed")
  expect(host.faults).toEqual([expect.stringContaining("goes unseen")])
})

test("outside git a check may run beside another check, but not beside an edit", async () => {
  const beside = async (call) =>
    (await play(project({ git: false }), [planWith(CHECK, "make"), CLAIM, [call, alongside(PASS)]])).state
  expect([await beside(running("make")), await beside(editing("code"))]).toEqual(["verified", "claimed"])
})

test("git is asked only around a check's run and at a tick that it could close", async () => {
  const host = project()
  const path = process.env.PATH
  host.files.write("../bin/git", `#!/bin/sh\necho >> ${host.folder}/calls\nPATH='${path}' exec git "$@"`)
  host.files.run("chmod +x ../bin/git")
  const { session } = await play(host, [planWith(undefined)])
  const asksGit = async (...steps) => {
    host.files.write("../calls", "")
    process.env.PATH = `${host.folder}/bin:${path}`
    await play(host, steps, session).finally(() => Object.assign(process.env, { PATH: path }))
    return host.files.read("../calls") !== ""
  }
  expect(await asksGit(running(CHECK), editing("code"), CLAIM)).toBe(false)
  expect(await asksGit(writing(list("pending: x")), PLAN, CLAIM, running("ls"), WORK)).toBe(false)
  expect(await asksGit(planWith(undefined, "make"), running("make"))).toBe(true)
  expect(await asksGit(todo("add", { todos: ["c"] }), running("ls"), todo("list"))).toBe(false)
})
