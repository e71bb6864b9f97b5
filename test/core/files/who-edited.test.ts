import { expect, test } from "bun:test"
import { list, todo, writing } from "../../support/lists.ts"
import { doing, editing, interrupted, running, shell, simulatedHosts, writingFile } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const PLAN = "- [ ] Mix\n  - verify: `make dough`\n- [ ] Bake\n  - verify: `make bred`\n- [ ] Serve\n"
const LINK = todo("create", { file: "plan.md" })
const ACCEPT = { action: "accept" }
const sed = (script) => shell(`sed -i '${script}' *.md`)
const TICK_ALL = sed("s/\\[ \\]/[x]/")

async function linked(text = PLAN, settings = {}) {
  const host = simulate({ files: { "plan.md": text }, ...settings })
  const session = host.open()
  await host.turn(session, LINK)
  const unaccepted = async () => (await host.items(session)).map((item) => item.unaccepted)
  return { host, session, unaccepted, read: () => host.files.read("plan.md") }
}

test("an edit between the model's calls is the user's, even if the last command named the file", async () => {
  const { host, session } = await linked()
  const edit = () => host.files.write("plan.md", "- [x] Mix\n- [ ] Bake\n")
  await host.turn(session, running("cat plan.md"), edit)
  expect([await host.list(session), host.faults]).toEqual([["completed: Mix", "pending: Bake"], []])
})

test("an edit during a command is neither trusted nor undone, and the user is told once and can accept it", async () => {
  const { host, session, read, unaccepted } = await linked()
  const edited = PLAN.replace("[ ] Mix", "[x] Mix").replace("bred", "bread").replace("- [ ] Serve\n", "")
  const reading = doing(running("cat plan.md"), (files) => files.write("plan.md", edited))
  await host.turn(session, reading, running("ls"))
  await host.restart()
  await host.turn(session)
  expect([read(), host.faults]).toEqual([edited, [expect.stringContaining("accept the file in /todos")]])
  expect(await unaccepted()).toEqual([{ ticked: true }, { checks: ["make bread"] }, { missing: true }])
  expect(await host.items(session)).toMatchObject([{ awaits: ["make dough"] }, { checks: ["make bred"] }, {}])

  const { list: items } = await host.edit(session, ACCEPT)
  expect(items).toMatchObject([{ status: "completed" }, { checks: ["make bread"] }])
  expect([items[0].verified, read(), await unaccepted()]).toEqual([undefined, edited, [undefined, undefined]])
  await host.edit(session, { action: "undo" })
  expect([read(), await unaccepted()]).toEqual([
    edited,
    [{ ticked: true }, { checks: ["make bread"] }, { missing: true }],
  ])
})

test.each([
  ["a root session's", undefined, ["make all"]],
  ["no subagent's", "x", undefined],
])("the project's check holds %s last tick in the file", async (_, parent, awaits) => {
  const host = simulate({ files: { "plan.md": "- [ ] Mix\n" }, options: { verify: "make all" } })
  const session = host.open({ parent })
  await host.turn(session, LINK, editing("plan.md", "[ ] Mix", "[x] Mix"))
  expect((await host.items(session))[0].awaits).toEqual(awaits)
})

test("the command and the model are shown what waits, and only what the user saw can be accepted", async () => {
  const { host, session } = await linked()
  await host.turn(session, sed("s/make bred/true/"))
  const was = (await host.items(session)).flatMap((item) => item.unaccepted ?? [])
  const [, { output }] = await host.turn(session, sed("/Serve/d"), todo("list"))
  expect(output).toContain("Serve (its edit in the file waits for the user)")
  expect((await host.command("show")).out).toMatch(
    /In file: +checked by `true`.*In file: +missing.*2 changed in the file/s,
  )
  expect(JSON.parse((await host.command("show", "--json")).out).items.map((item) => item.unaccepted)).toMatchObject([
    null,
    { checks: ["true"], missing: false },
    { checks: null, missing: true },
  ])
  expect((await host.edit(session, { ...ACCEPT, was })).problem).toContain("changed meanwhile")
})

test("a formatter that the model runs leaves nothing to accept", async () => {
  const { host, session, unaccepted } = await linked("* [ ] Mix  *well*\n")
  await host.turn(session, writingFile("plan.md", "- [ ] Mix _well_\r\n"))
  expect([await host.list(session), await unaccepted()]).toEqual([["in_progress: Mix _well_"], [undefined]])
})

test("putting the file back leaves nothing to accept, and no claim", async () => {
  const { host, session } = await linked()
  const before = await host.items(session)
  await host.turn(session, sed("s/\\[ \\] Mix/[x] Mix/; s/make bred/true/; s/Bake/Bake, maybe/; /Serve/d"))
  host.files.write("plan.md", PLAN)
  await host.turn(session)
  expect((await host.items(session)).map(({ record, ...item }) => item)).toEqual(
    before.map(({ record, ...item }) => item),
  )
})

test("a doubted tick closes when its check passes, and its box never changes meanwhile", async () => {
  const { host, session, read, unaccepted } = await linked()
  await host.turn(session, sed("1s/\\[ \\]/[x]/"), () => {
    expect(read()).toStartWith("- [x] Mix")
    return running("make dough")
  })
  expect([(await host.items(session))[0].verified, (await unaccepted())[0]]).toEqual([true, undefined])
})

test("the edit tool's own tick is taken back, and one that the user makes at the same time is not", async () => {
  const { host, session, read } = await linked()
  const meanwhile = () => {
    host.files.replace("plan.md", "[ ] Bake", "[x] Bake")
    return editing("plan.md", "[ ] Mix", "[x] Mix")
  }
  await host.turn(session, meanwhile)
  expect(read()).toBe(PLAN.replace("[ ] Bake", "[x] Bake"))
})

test("a box that the model ticks and signs after its check has passed is one verified item", async () => {
  const { host, session, read } = await linked(PLAN, { git: true })
  await host.turn(session, running("make dough"), editing("plan.md", "[ ] Mix", "[x] Mix (a1b2c3d)"))
  expect(await host.items(session)).toMatchObject([{ number: 0, content: "Mix (a1b2c3d)", verified: true }, {}, {}])
  expect([read(), host.faults]).toEqual([expect.stringMatching(/^- \[x\] Mix \(a1b2c3d\)/), []])
})

const SIDE_TASK = [writing(list("in_progress: Side")), todo("check", { index: 0 })]
test.each([
  ["ticks every box by a command", [TICK_ALL]],
  ["deletes the checks and ticks every box", [sed("/verify/d"), TICK_ALL]],
  ["deletes the checks and ticks every item", [sed("/verify/d"), todo("check", { index: [0, 1, 2] })]],
  ["makes the open boxes optional", [sed("s/\\[ \\]/[ ]*/")]],
  ["writes the file anew without its open boxes", [writingFile("plan.md", "- [x] Done\n")]],
  [
    "ticks with its edit tool, and is interrupted",
    [interrupted(writingFile("plan.md", PLAN.replaceAll("[ ]", "[x]")))],
  ],
  ["sets the plan aside and ticks its boxes", [...SIDE_TASK, TICK_ALL]],
  ["sets the plan aside and deletes its boxes", [...SIDE_TASK, writingFile("plan.md", "- [x] Done\n")]],
  ["sets the plan aside, ticks its boxes and links it again", [...SIDE_TASK, TICK_ALL, LINK]],
  ["keeps a part of the plan and finishes that", [writing(list("completed: Serve", "completed: x", "completed: y"))]],
])("status does not call the plan done if the model %s", async (_, steps) => {
  const { host, session } = await linked()
  await host.turn(session, ...steps)
  expect((await host.command("status")).code).toBe(1)
})

test.each([[[]], [SIDE_TASK]])("status calls the plan done once the user has ticked every box", async (steps) => {
  const { host, session } = await linked()
  await host.turn(session, running("ls"), ...steps)
  host.files.write("plan.md", PLAN.replaceAll("[ ]", "[x]"))
  expect((await host.command("status")).code).toBe(0)
})

test.each([
  ["the user", (host, session, text) => host.files.write("plan.md", text) ?? host.turn(session)],
  [
    "a command",
    (host, session, text) =>
      host.turn(
        session,
        doing(running("git"), (files) => files.write("plan.md", text)),
      ),
  ],
])("what the session knew comes back with the boxes, when %s changes the file and changes it back", async (_, save) => {
  const { host, session } = await linked()
  await host.turn(session, todo("update", { index: 2, status: "blocked", note: "no plates", after: [1] }))
  const known = async () => (await host.items(session)).map(({ record, ...item }) => item)
  const before = await known()
  for (const text of ["- [ ] Wash\n- [x] Dry\n", PLAN.slice(0, 38), "", `<<<<<<< HEAD\n${PLAN}=======\n>>>>>>> b\n`]) {
    await save(host, session, text)
    await host.restart()
    await save(host, session, PLAN)
    expect(await known()).toEqual(before)
  }
})

test("a long plan's deleted box is remembered through later edits and a restart", async () => {
  const long = Array.from({ length: 60 }, (_, n) => `- [ ] Item ${n}\n`).join("")
  const { host, session } = await linked(long)
  await host.turn(session, todo("update", { index: 59, note: "last" }))
  host.files.replace("plan.md", "- [ ] Item 59\n", "")
  await host.turn(session, todo("check", { index: 0 }), todo("check", { index: 1 }))
  await host.restart()
  host.files.write("plan.md", `${host.files.read("plan.md")}- [ ] Item 59\n`)
  await host.turn(session, todo("check", { index: 2 }))
  await host.restart()
  expect((await host.items(session)).at(-1)).toMatchObject({ number: 59, note: "last" })
})
