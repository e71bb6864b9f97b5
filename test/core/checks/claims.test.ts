import { expect, test } from "bun:test"
import { list, todo, writing } from "../../support/lists.ts"
import {
  alongside,
  doing,
  editing,
  failing,
  interrupted,
  lasting,
  running,
  shell,
  simulatedHosts,
  WORK,
} from "../../support/simulated.ts"

const simulate = simulatedHosts()
const PLAN = todo("create", { todos: [{ content: "a", verify: "make test" }, "b"] })
const CLAIM = todo("check", { index: 0 })
const PASS = running("make test")
const states = async (host, session) =>
  (await host.items(session)).map(({ status, awaits, verified }) =>
    awaits ? "claimed" : verified ? "verified" : status,
  )

async function played(steps, settings) {
  const host = simulate(settings)
  const session = host.open()
  const requests = await host.turn(session, ...steps)
  return { host, session, requests, states: await states(host, session) }
}

test.each([
  ["check", [CLAIM]],
  ["update", [todo("update", { item: "a", status: "done" })]],
  ["todowrite", [writing(list("completed: a", "pending: b"))]],
  ["create", [todo("create", { todos: list("completed: a", "blocked: b") })]],
  ["a cancel in between", [todo("update", { index: 0, status: "cancelled" }), CLAIM]],
])("a tick by %s is kept as a claim, and the result names the command", async (_, steps) => {
  const { states, requests } = await played([PLAN, ...steps])
  expect([states[0], requests.at(-2).output]).toEqual([
    "claimed",
    expect.stringContaining("exactly `make test` exits 0"),
  ])
})

test("a parent's tick leaves it open over a claimed sub-step, and both close when that passes", async () => {
  const plan = todo("create", { todos: [{ content: "a", subtasks: [{ content: "a1", verify: "make test" }, "a2"] }] })
  expect((await played([plan, CLAIM])).states).toEqual(["pending", "claimed", "completed"])
  expect((await played([plan, CLAIM, PASS])).states).toEqual(["completed", "verified", "completed"])
})

test.each([
  ["a failure", [running("make test", 1), CLAIM]],
  ["a pass and then a failure", [PASS, running("make test", 2), CLAIM]],
  ["another command", [CLAIM, running("make test || true"), running("make test | tail")]],
  [
    "the same words in another folder",
    [CLAIM, ["shell", { command: "make test", workdir: "lib", metadata: { exit: 0 } }]],
  ],
  ["a run with no exit code", [CLAIM, running("make test", null)]],
  ["a pass and then an edit", [PASS, editing("a.ts"), CLAIM]],
  ["a pass, and an edit earlier in the claim's step", [PASS, [editing("a.ts"), CLAIM]]],
  ["a pass with an edit after it in its step", [CLAIM, [PASS, editing("a.ts")]]],
  ["a pass and then a subagent", [PASS, ["subagent", { description: "x" }], CLAIM]],
])("it does not close on %s", async (_, steps) => {
  expect((await played([PLAN, ...steps])).states).toEqual(["claimed", "pending"])
})

test.each([
  ["pass, then claim", [editing("a.ts"), PASS, WORK, CLAIM]],
  ["claim, then pass", [CLAIM, running("make test", 1), editing("a.ts"), running(" make test\n")]],
  ["both in one step", [[PASS, CLAIM]]],
  ["both in one step, the claim first", [[CLAIM, PASS]]],
  ["pass, then a claim that comes before the next edit", [PASS, [CLAIM, editing("b.ts")]]],
])("it closes on %s, and the next item starts", async (_, steps) => {
  expect((await played([PLAN, ...steps])).states).toEqual(["verified", "in_progress"])
})

test("the model is told in the very next request that its claim has closed", async () => {
  const { requests } = await played([PLAN, [CLAIM, PASS]])
  expect(requests.at(-1).texts[0]).toContain('A check passed.\nMarked completed: item 0, "a"')
})

test("a claim is never refused, however often it is repeated, and blocking or cancelling ends it", async () => {
  const { requests } = await played([PLAN, CLAIM, CLAIM, CLAIM, CLAIM])
  expect(requests.at(-2).output).toContain("only claimed")
  for (const status of ["blocked", "cancelled"])
    expect((await played([PLAN, CLAIM, todo("update", { index: 0, status }), PASS])).states[0]).toBe(status)
})

test("the model can change its own check, but neither change nor lose the user's, and the user can close anything", async () => {
  const { host, session } = await played([PLAN, todo("update", { index: 0, verify: "`make all`" })])
  await host.editItem(session, "b", { action: "verify", command: "make b" })
  const [changed, rewritten] = await host.turn(
    session,
    todo("update", { index: 1, verify: "echo" }),
    writing([{ content: "a" }, { content: "b, reworded", status: "completed" }]),
    todo("create", { todos: [{ content: "b", verify: "echo", status: "completed" }, "a"] }),
  )
  expect([changed.output, rewritten.output]).toEqual([
    expect.stringContaining("user's check stands"),
    expect.stringContaining("gave each a check: item 2"),
  ])
  expect((await host.items(session)).map(({ checks, awaits }) => [checks, awaits])).toEqual([
    [["make b"], ["make b"]],
    [["make all"], undefined],
  ])
  await host.editItem(session, "b", { action: "mark", status: "completed" })
  expect((await states(host, session))[0]).toBe("completed")
})

test.each([
  ["create", todo("create", { todos: ["A", "B"], verify: "make test" })],
  ["todowrite", ["todowrite", { todos: list("pending: A", "pending: B"), verify: "make test" }]],
])("a check beside the list of a %s is the check of its end", async (_, plan) => {
  const ticks = [plan, CLAIM, todo("check", { index: 1 })]
  expect((await played(ticks)).states).toEqual(["completed", "claimed"])
  expect((await played([...ticks, PASS])).states).toEqual(["completed", "verified"])
})

test.each([
  "tests pass",
  "all tests are green",
  "`npm test` passes",
  "Run the tests",
  "the build succeeds.",
  "no errors in console",
  "check manually",
])("%j as a check is kept as a note, and the model is told", async (verify) => {
  const steps = [todo("create", { todos: [{ content: "a", verify }, "b"] }), todo("update", { index: 1, verify })]
  const { host, session, requests } = await played(steps)
  for (const item of await host.items(session)) expect([item.note, item.checks]).toEqual([verify, undefined])
  for (const { output } of requests.slice(0, 2)) expect(output).toContain("Kept as a note")
})

test.each([
  "make test",
  "node test.js",
  "cargo test passes_filter",
  "pytest -k pass",
  "test -f the file",
  "`npm run green`",
])("%j is taken for a command", async (verify) => {
  const { states } = await played([todo("create", { todos: [{ content: "a", verify }] }), CLAIM])
  expect(states).toEqual(["claimed"])
})

test("a claim outlasts a rewrite, and the model can remove its own check", async () => {
  expect((await played([PLAN, CLAIM, writing(list("pending: a", "pending: b")), PASS])).states[0]).toBe("verified")
  expect((await played([PLAN, CLAIM, todo("update", { index: 0, verify: "" }), CLAIM])).states[0]).toBe("completed")
})

test("the project's check holds whichever item would finish the list, beside that item's own, and no subagent's", async () => {
  const settings = { options: { verify: "make all" } }
  const finishing = [PLAN, todo("check", { index: 1 }), CLAIM, PASS]
  const { host, states: waiting } = await played(finishing, settings)
  expect([waiting, (await played([...finishing, running("make all")], settings)).states]).toEqual([
    ["claimed", "completed"],
    ["verified", "completed"],
  ])
  const child = host.open({ parent: "x" })
  await host.turn(child, writing(list("completed: c")))
  expect(await states(host, child)).toEqual(["completed"])
})

test("a claim counts as open, and the continuation names its command", async () => {
  const { host, session } = await played([PLAN, todo("check", { index: [0, 1] })], { options: { continue: true } })
  expect(await host.edge.run((loop) => loop.beforeIdle(session.id, { reply: "Done." }))).toContain(
    "exactly `make test`",
  )
})

test("the record has each item's steps, files, last command, subagents and closer, split at the tick", async () => {
  const host = simulate()
  const [session, child] = [host.open(), host.open({ parent: "x" })]
  await host.turn(child, todo("create", { todos: ["left"] }))
  const subagent = ["subagent", { description: "Write docs", metadata: { sessionID: child.id } }]
  await host.turn(
    session,
    todo("create", { todos: ["Code", "Test", "Write the docs"] }),
    editing("a.ts"),
    [editing("b.ts"), CLAIM, editing("c.ts")],
    subagent,
    writing(list("pending: New", "completed: Code", "in_progress: Test", "pending: Write the docs")),
    running("make", 2),
  )
  await host.editItem(session, "Test", { action: "mark", status: "cancelled" })
  expect((await host.items(session)).map((item) => item.record)).toMatchObject([
    undefined,
    { steps: 3, files: ["a.ts", "b.ts"], closedBy: "model" },
    { steps: 5, files: ["c.ts"], command: { text: "make", exit: 2 }, closedBy: "user" },
    { subagents: [{ title: "Write docs", open: 1 }] },
  ])
  expect(JSON.stringify(session.messages.flatMap(({ calls }) => calls.map(({ metadata }) => metadata)))).not.toContain(
    "record",
  )
})

test.each([false, true])(
  "claims and records follow undo, fork, compaction, a restart and resume (hiding: %p)",
  async (hiding) => {
    const { host, session } = await played([PLAN, editing("a.ts"), CLAIM], { hiding })
    const claimed = await host.items(session)
    await host.turn(session, editing("b.ts"), PASS)
    const [early, late] = [await host.fork(session, 1), await host.fork(session)]
    await host.compact(late)
    await host.restart()
    await host.turn(late)
    expect([await host.items(early), await host.items(await host.undo(session, 1))]).toEqual([claimed, claimed])
    expect((await host.items(late))[0]).toMatchObject({
      verified: true,
      record: { files: ["a.ts", "b.ts"], closedBy: "check" },
    })
    const resumed = host.open()
    expect((await host.edit(resumed, { action: "resume", entry: (await host.ask(early)).entry })).list).toEqual(claimed)
    await host.turn(resumed, PASS)
    expect((await states(host, resumed))[0]).toBe("verified")
  },
)

test("a claim that closes in plan mode starts nothing", async () => {
  const host = simulate()
  const session = host.open({ planning: true })
  await host.turn(session, PLAN, CLAIM, PASS)
  expect(await states(host, session)).toEqual(["verified", "pending"])
})

const REPOSITORY = { git: true, files: { "a.ts": "", "plan.md": "- [ ] a\n  - verify: `make test`\n- [ ] b\n" } }
const LINK = todo("create", { file: "plan.md" })

test.each([
  ["a list", PLAN],
  ["a linked file", LINK],
])("a pass outlasts a turn of %s, but not a change that the user makes before the next", async (_, plan) => {
  const stateAfter = async (content) => {
    const { host, session } = await played([plan, PASS], REPOSITORY)
    host.files.write("a.ts", content)
    await host.turn(session, CLAIM)
    return (await states(host, session))[0]
  }
  expect([await stateAfter(""), await stateAfter("broken")]).toEqual(["verified", "claimed"])
})

test("a pass falls to a command that changes a file, and not to one that only looks", async () => {
  const stateAfter = async (line) => (await played([PLAN, PASS, shell(line), CLAIM], REPOSITORY)).states[0]
  expect([await stateAfter("cat a.ts"), await stateAfter("echo x > a.ts")]).toEqual(["verified", "claimed"])
})

test.each([
  ["our own tick", todo("check", { item: "b" })],
  ["the model's edit tool", editing("plan.md", "- [ ] b", "- [ ] b\n- [ ] c")],
  ["the user", doing(WORK, (files) => files.replace("plan.md", "[ ] b", "[x] b"))],
])("a pass stands when the linked file is changed by %s", async (_, step) => {
  expect((await played([LINK, PASS, step, CLAIM], REPOSITORY)).states[0]).toBe("verified")
})

test.each([
  ["failed before it ran", failing(PASS)],
  ["was interrupted", interrupted(PASS)],
  ["began while an edit was running", [lasting(50, editing("a.ts")), alongside(PASS)]],
])("a run that %s is no pass", async (_, step) => {
  const { host, session } = await played([PLAN, CLAIM, step])
  await host.turn(session)
  expect((await states(host, session))[0]).toBe("claimed")
})

test("an item's record has its time and what a command changed, and not our tick in the linked file", async () => {
  const steps = [lasting(5000, shell("echo x > a.ts")), PASS, CLAIM, editing("b.ts"), todo("check", { index: 1 })]
  const { host, session } = await played([LINK, ...steps], REPOSITORY)
  const [first, second] = (await host.items(session)).map(({ record }) => record)
  expect([first.files, Math.floor(first.milliseconds / 1000), second.files]).toEqual([["a.ts"], 5, ["b.ts"]])
})
