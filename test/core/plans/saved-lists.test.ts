import { expect, test } from "bun:test"
import { todo, writing } from "../../support/lists.ts"
import { simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const create = (...todos) => todo("create", { todos })
const RESUME = todo("resume")
const offered = async (host, session) => (await host.ask(session, { find: "offers" })).offers.map(({ first }) => first)

test("a side task sets the plan aside, and resume exchanges the two, with their numbers", async () => {
  const host = simulate()
  const session = host.open()
  const plan = [create("a", "b", "c"), todo("move", { index: 2, to: 1 }), todo("check", { index: 0 })]
  const [, , , side, back] = await host.turn(
    session,
    [...plan, todo("list")],
    todo("list"),
    todo("list"),
    create("side"),
    RESUME,
  )
  expect(side.output).toBe('0 [in_progress] side\nLeft out, though still open: "c", "b".\nThe old list was set aside.')
  expect(back.output).toStartWith("0 [completed] a\n2 [in_progress] c\n1 [pending] b\n")
  expect([await offered(host, session), host.published.at(-1).resumable]).toMatchObject([
    ["side"],
    { isSetAside: true },
  ])
})

test("a replacement that keeps half of the open items sets nothing aside", async () => {
  const host = simulate()
  const session = host.open()
  const [, , resumed] = await host.turn(session, create("a", "b"), writing(["a", "c"]), RESUME)
  expect(resumed.output).toStartWith("There is no unfinished list to resume")
})

test("a list that is made and replaced within one step can still be resumed", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, [create("a"), create("b"), todo("check", { index: 0 })], RESUME)
  expect(await host.list(session)).toEqual(["in_progress: a"])
})

test("a new session is told of the project's latest unfinished list, gets it only by asking, and takes it off offer", async () => {
  const host = simulate()
  await host.turn(host.open(), create("old"))
  await host.turn(host.open(), create("a", "b"), todo("check", { index: 0 }))
  await host.turn(host.open(), create("done"), todo("check", { index: 0 }))
  await host.turn(host.open({ parent: "x" }), create("a subagent's"))
  await host.restart()
  const session = host.open()
  expect(await host.ask(session)).toMatchObject({ list: [], resumable: { first: "b", open: 1, total: 2 } })
  const [listed] = await host.turn(session, todo("list"), RESUME, todo("check", { index: 1 }))
  expect([listed.texts, listed.output]).toEqual([[], expect.stringMatching(/empty\.\nAn earlier list has 1 open/)])
  expect([await host.list(session), await offered(host, host.open())]).toEqual([
    ["completed: a", "completed: b"],
    ["old"],
  ])
})

test("another project's lists are never offered, nor resumed by their entry", async () => {
  const host = simulate()
  const elsewhere = simulate({ path: host.path })
  const theirs = elsewhere.open()
  await elsewhere.turn(theirs, create("theirs"))
  const { entry } = await elsewhere.ask(theirs)
  const session = host.open()
  expect([await offered(host, session), (await host.edit(session, { action: "resume", entry })).problem]).toEqual([
    [],
    expect.stringContaining("no unfinished list"),
  ])
})

test("setting aside and resuming follow undo and fork", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, create("plan"))
  await host.turn(session, create("side"))
  const fork = await host.fork(session)
  await host.turn(fork, RESUME)
  await host.turn(await host.undo(session, 1))
  expect([await host.list(fork), (await host.ask(session)).resumable]).toEqual([["in_progress: plan"], undefined])
})

test("clearing sets a list aside and ends its reminders, and the user's undo brings it back", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, create("a"))
  await host.edit(session, { action: "clear" })
  await host.turn(session)
  expect([(await host.turn(session))[0].texts, await offered(host, session)]).toEqual([[], ["a"]])
  await host.edit(session, { action: "undo" })
  expect([await host.list(session), await offered(host, session)]).toEqual([["in_progress: a"], []])
})

test("the user's undo takes back their own last edit, and never the model's", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, create("a", "b"))
  expect((await host.edit(session, { action: "undo" })).problem).toContain("not yours")
  await host.editItem(session, "a", { action: "delete" })
  await host.editItem(session, "b", { action: "mark", status: "cancelled" })
  await host.edit(session, { action: "undo" })
  expect(await host.list(session)).toEqual(["pending: b"])
})

const LINK = todo("create", { file: "plan.md" })

test("a file that several sessions have linked is offered once", async () => {
  const host = simulate({ files: { "plan.md": "- [ ] a\n- [ ] b\n- [ ] c\n" } })
  for (const item of "ab") await host.turn(host.open(), LINK, todo("check", { item }))
  expect(await offered(host, host.open())).toEqual(["c"])
})

test("a list that was resumed and left as it was is offered from its new session", async () => {
  const host = simulate()
  const [first, second] = [host.open(), host.open()]
  await host.turn(first, create("a"))
  await host.edit(second, { action: "resume" })
  expect((await host.ask(host.open(), { find: "offers" })).offers).toMatchObject([{ session: second.id, first: "a" }])
})

test("resume brings a linked list as its file now is", async () => {
  const host = simulate({ files: { "plan.md": "- [ ] a\n- [ ] b\n" } })
  await host.turn(host.open(), LINK)
  host.files.write("plan.md", "- [x] a\n- [ ] b\n- [ ] c\n")
  const [{ output }] = await host.turn(host.open(), RESUME)
  expect(output).toStartWith("0 [completed] a\n1 [in_progress] b\n2 [pending] c\n")
})

test("a replacement that keeps most of a file's items, but not one with a check, sets the plan aside", async () => {
  const host = simulate({ files: { "plan.md": "- [ ] a\n- [ ] b\n- [ ] c\n  - verify: `make`\n" } })
  const session = host.open()
  await host.turn(session, LINK, writing(["a", "b", "Other", "Work", "Entirely"]))
  expect((await host.ask(session)).resumable).toMatchObject({ isSetAside: true, file: "plan.md" })
})

test("a subagent is neither told of the project's lists nor given one", async () => {
  const host = simulate()
  const parent = host.open()
  await host.turn(parent, create("a"))
  const [listed, resumed] = await host.turn(host.open({ parent: parent.id }), todo("list"), RESUME)
  expect([listed.output, resumed.output]).toEqual([
    expect.not.stringContaining("earlier list"),
    expect.stringMatching(/^There is no unfinished list/),
  ])
})
