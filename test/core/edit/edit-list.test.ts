// Where the model, the user, the file and the checks all write one list.
import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { todo } from "../../support/lists.ts"
import { editing, running, shell, simulatedHosts, WORK, writingFile } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const create = (...todos) => todo("create", { todos })
const LINK = todo("create", { file: "plan.md" })
const RESUME = todo("resume")
const PASS = running("make")
const tick = (host, session, item) => host.editItem(session, item, { action: "mark", status: "completed" })

async function linked(text = "- [ ] a\n- [ ] b\n", fields = {}) {
  const host = simulate({ files: { "plan.md": text } })
  const session = host.open(fields)
  await host.turn(session, LINK)
  return { host, session }
}

test.each([
  ["model", async (host, session) => (await host.reply(session, todo("check", { item: "a" })))[0]],
  ["user", async (host, session) => (await tick(host, session, "a")).problem],
])("with the database locked, the %s is told whether a tick reached the file", async (_, ticking) => {
  const { host, session } = await linked()
  await host.prompt(session)
  await host.step(session)
  using other = new Database(host.path)
  other.run("BEGIN IMMEDIATE")
  const answer = await ticking(host, session)
  other.run("ROLLBACK")
  const isTicked = host.files.read("plan.md").includes("[x] a")
  expect([answer, answer.includes("plan.md")]).toEqual([expect.stringContaining("locked"), isTicked])
  await host.turn(session)
  expect((await host.list(session))[0]).toBe(isTicked ? "completed: a" : "in_progress: a")
})

const CAUSES = { check: /check passed/, file: /"plan.md" was edited/, user: /user edited/ }
const ACTS = {
  check: () => {},
  file: (host, _, item) => host.files.replace("plan.md", `[ ] ${item}`, `[x] ${item}`),
  user: tick,
}

/** The cause that a reminder names last before it says that this item was completed. */
function causeOf(reminder, item) {
  const lines = reminder.split("\n")
  const position = lines.findIndex((line) => line.includes("completed") && line.includes(`"${item}"`))
  const causeIn = (line) => Object.keys(CAUSES).find((cause) => CAUSES[cause].test(line))
  return lines
    .slice(0, position + 1)
    .map(causeIn)
    .findLast(Boolean)
}

test.each([
  [{ a: "check", b: "file" }],
  [{ a: "check", b: "user" }],
  [{ b: "user", c: "file" }],
  [{ a: "check", b: "file", c: "user" }],
])("changes that fall into one step are each told with their own cause: %j", async (causes) => {
  const { host, session } = await linked("- [ ] a\n  - verify: `make`\n- [ ] b\n- [ ] c\n- [ ] d\n")
  const thinking = async () => {
    for (const [item, cause] of Object.entries(causes)) await ACTS[cause](host, session, item)
    return causes.a ? PASS : WORK
  }
  const reminder = (await host.turn(session, todo("check", { item: "a" }), thinking)).at(-1).texts.at(-1)
  expect(Object.keys(causes).map((item) => causeOf(reminder, item))).toEqual(Object.values(causes))
})

test.each([
  [
    "an export",
    (host, session) => host.ask(session, { exportTo: { file: "out.md", overwrite: false } }),
    "out.md",
    "] a",
  ],
  ["a tick", (host, session) => tick(host, session, "a"), "plan.md", "[x] a"],
])("%s of the user's is written as soon as they have left plan mode", async (_, act, file, text) => {
  const { host, session } = await linked(undefined, { planning: true })
  session.planning = false
  const { problem } = await act(host, session)
  expect([problem, host.faults, host.files.read(file)]).toEqual([undefined, [], expect.stringContaining(text)])
})

test.each([
  ["the model resumes it in a new session", (host) => host.turn(host.open(), RESUME, todo("list"))],
  [
    "the user resumes it in a new session",
    async (host) => {
      const session = host.open()
      await host.edit(session, { action: "resume" })
      return host.turn(session, todo("list"))
    },
  ],
  ["its own session goes on", (host, session) => host.turn(session, todo("list"))],
])("the model gets nothing new from a linked file that it may no longer read, when %s", async (_, act) => {
  const { host, session } = await linked()
  host.permission = ({ action }) => (action === "read" ? "deny" : "allow")
  host.files.replace("plan.md", "- [ ] b", "- [ ] b\n- [ ] Secret")
  const read = (await act(host, session)).flatMap(({ texts, outputs }) => [...texts, ...outputs])
  expect(read.join("\n")).not.toContain("Secret")
})

test.each(
  [
    ["writes a file", create("a", "b"), writingFile("a.ts", "")],
    ["changes a file by a command", create("a", "b"), shell("echo x > a.ts")],
    ["works from a linked file", LINK, editing("a.ts")],
    ["takes over after a restart", create("a", "b"), editing("a.ts"), true],
  ].map((row) => [row[0], row.slice(1)]),
)("a plan from plan mode starts when the build agent %s", async (_, [plan, work, restarts]) => {
  const host = simulate({ git: true, files: { "plan.md": "- [ ] a\n- [ ] b\n" } })
  const session = host.open({ planning: true })
  await host.turn(session, plan)
  session.planning = false
  if (restarts) await host.restart()
  await host.turn(session, work)
  expect(await host.list(session)).toEqual(["in_progress: a", "pending: b"])
})

const add = (todos, parent) => todo("add", { todos, parent })
const NESTED = create("Pack the box", { content: "Post", subtasks: ["Weigh"] })
const AS_CREATED = ["in_progress: Pack the box", "pending: Post", "  pending: Weigh"]

test.each([
  ["as it is", add(["Pack the box"]), []],
  ["in another case and spacing", add([" pack the  box"]), []],
  ["under its parent", add(["Weigh"], 1), []],
  ["beside a new one", add(["Pack the box", "Label"]), ["pending: Label"]],
])("an open item that is added again is listed once, and the result says so: %s", async (_, call, added) => {
  const host = simulate()
  const session = host.open()
  const [, { output }] = await host.turn(session, NESTED, call)
  expect([await host.list(session), output]).toEqual([[...AS_CREATED, ...added], expect.stringMatching(/already/i)])
})

test("the text of a settled item, or of one under another parent, can be added again", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, NESTED, todo("check", { index: 0 }), add(["Pack the box", "Weigh"]))
  expect((await host.list(session)).slice(3)).toEqual(["pending: Pack the box", "pending: Weigh"])
})

test("a note and a check that come with a repeated text go to the open item", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, create("Pack"), add([{ content: "Pack", note: "fragile", verify: "make pack" }]))
  expect(await host.items(session)).toMatchObject([{ content: "Pack", note: "fragile", checks: ["make pack"] }])
})
