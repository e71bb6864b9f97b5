import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import { list, todo, writing } from "../../support/lists.ts"
import { APPEND_ONLY, editing, running, simulatedHosts, WORK } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const create = (...todos) => todo("create", { todos })
const counts = (requests) => requests.map(({ texts }) => texts.length)

test("every-step puts the open items on the last user message, except right after a todo call", async () => {
  const host = simulate({ options: { reminder: { mode: "every-step" } } })
  const session = host.open()
  const requests = await host.turn(session, create("a", "b"), WORK, todo("check", { index: 0 }), WORK)
  expect(counts(requests)).toEqual([0, 0, 1, 0, 1])
  expect(requests[4].added[0][1]).toBe(
    '<system-reminder source="todo">\nOpen todos:\n1 [in_progress] b\n</system-reminder>',
  )
})

test("append-only sends its earlier reminders again, after a restart too", async () => {
  const host = simulate({ options: APPEND_ONLY })
  const session = host.open()
  const earlier = (await host.turn(session, create("a", "b"), WORK, todo("check", { index: 0 }), WORK)).at(-1)
  await host.restart()
  const [later] = await host.turn(session)
  expect([earlier.texts.length, later.texts.slice(0, -1)]).toEqual([2, earlier.texts])
})

test.each([
  ["a reported cache", { cached: Effect.succeed(true) }, 1],
  ["a long turn", { bytesAfter: () => 6001 }, 1],
  ["a short turn", { bytesAfter: () => 6000 }, 0],
])("auto keeps the last every-step reminder in its place only where rewriting costs: %s", async (_, signs, kept) => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, create("a", "b"))
  await host.prompt(session)
  const { texts } = await host.step(session)
  await host.reply(session, todo("check", { index: 0 }))
  expect((await host.step(session, signs)).texts).toEqual(texts.slice(0, kept))
})

test.each([
  [2, 0, 1],
  [5, 0, 4],
  [2, 9, 1],
])(
  "auto adds up short turns: after %d with a list and %d before it, a request holds %d reminders",
  async (turns, chats, held) => {
    const host = simulate()
    const session = host.open()
    const bytesAfter = (id) =>
      1000 * (session.messages.length - 1 - session.messages.findIndex((message) => message.id === id))
    for (let chat = 0; chat < chats; chat++) await host.turn(session)
    await host.turn(session, create("a", "b"))
    let texts = []
    for (let turn = 0; turn < turns; turn++) {
      await host.prompt(session)
      texts = (await host.step(session, { bytesAfter })).texts
      await host.reply(session)
    }
    expect(texts).toHaveLength(held)
  },
)

test.each([
  ["auto", "b\nThe earlier items are done. The next thing to do is: b\n</system-reminder>"],
  ["every-step", "b\n</system-reminder>"],
])("after a compaction, the reminder of %s ends as it should", async (mode, ending) => {
  const host = simulate({ options: { reminder: { mode } } })
  const session = host.open()
  await host.turn(session, create("a", "b"), todo("check", { index: 0 }))
  await host.compact(session)
  expect((await host.turn(session))[0].texts[0]).toEndWith(`[in_progress] ${ending}`)
})

test("the calls of one step apply in order, also while the first waits for the database", async () => {
  const host = simulate()
  const session = host.open()
  await host.prompt(session)
  using other = new Database(host.path)
  other.run("BEGIN IMMEDIATE")
  setTimeout(() => other.run("ROLLBACK"), 30)
  const call = (name) => ({ session: session.id, message: "m", tool: "todo", input: { action: "add", todos: [name] } })
  await Promise.all([..."abcdefgh"].map((name) => host.edge.run((loop) => loop.onCall(call(name)))))
  expect((await host.items(session)).map((item) => item.content).join("")).toBe("abcdefgh")
})

test("the third identical write in a row is an error, and work in between starts the count again", async () => {
  const host = simulate()
  const same = writing(list("pending: a"))
  const requests = await host.turn(host.open(), same, same, same, same, WORK, same)
  expect(requests.map(({ output }) => output?.split(/[\n:]/)[0])).toEqual([
    "0 [pending] a",
    "Nothing changed.",
    "The list is already so",
    "The list is already so",
    "",
    "Nothing changed.",
    undefined,
  ])
})

test("the model is told what the user changed, once, and a rewrite that loses it says so", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, create("a", "b"))
  await host.edit(session, { action: "add", content: "Mine" })
  await host.edit(session, { action: "mark", index: 1, was: "b", status: "cancelled" })
  const [told, , later] = await host.turn(session, writing(list("completed: a", "pending: c")), WORK)
  expect(told.texts[0]).toContain('list.\nMarked cancelled: item 1, "b"\nAdded: item 2, "Mine"\nOpen todos:')
  expect(told.output).toContain('Left out, though still open: "Mine".')
  expect(later.texts[0]).not.toContain("The user edited")
})

test("a step that was running when the user edited may not undo the edit, but may add and update its own item", async () => {
  const host = simulate()
  const session = host.open()
  const calls = [
    todo("update", { index: 1, status: "in_progress" }),
    todo("add", { todos: ["own"] }),
    todo("update", { index: 2, status: "blocked" }),
    todo("check", { index: 0 }),
    create("other"),
  ]
  const meanwhile = async () => {
    await host.edit(session, { action: "mark", index: 1, was: "b", status: "cancelled" })
    await host.edit(session, { action: "add", content: "Mine" })
    return calls
  }
  const [, { outputs }] = await host.turn(session, create("a", "b"), meanwhile)
  expect(outputs.map((output) => output.startsWith("The user has just"))).toEqual([true, false, false, false, true])
  expect(await host.list(session)).toEqual(["completed: a", "cancelled: b", "in_progress: Mine", "blocked: own"])
})

test("a step's own new item is also its own as a parent, whatever the user added meanwhile", async () => {
  const host = simulate()
  const session = host.open()
  const calls = [todo("add", { todos: ["b"] }), todo("add", { todos: ["b1"], parent: 1 })]
  await host.turn(session, create("a"), () => host.edit(session, { action: "add", content: "Mine" }).then(() => calls))
  expect(await host.list(session)).toEqual(["in_progress: a", "pending: Mine", "pending: b", "  pending: b1"])
})

test("plan mode starts nothing", async () => {
  const host = simulate()
  const session = host.open({ planning: true })
  await host.turn(session, create("a", "b"), todo("check", { index: 0 }))
  expect(await host.list(session)).toEqual(["completed: a", "pending: b"])
})

test.each(["readTranscript", "readSession"])(
  "a failed %s costs a step nothing that it can do without",
  async (method) => {
    const host = simulate({ options: { ...APPEND_ONLY, tools: ["todo"] } })
    const session = host.open()
    const earlier = (await host.turn(session, create("a"), WORK)).at(-1)
    await host.restart()
    host.failing[method] = 1
    const [later] = await host.turn(session)
    expect([later.guidance, later.hidden, later.texts]).toEqual([
      earlier.guidance,
      ["todowrite"],
      [...earlier.texts, `${earlier.texts[0]}\n\n`],
    ])
    expect(host.faults).toEqual([`${method} failed`])
  },
)

test("with the transcript unreadable after an undo, the undone list is not restated", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, create("a"))
  session.undone = session.messages[0]
  host.failing.readTranscript = 1
  expect((await host.turn(session))[0].texts).toEqual([])
})

test("while another process holds the write lock, twelve sessions wait together and keep their reminders", async () => {
  const host = simulate({ options: APPEND_ONLY })
  const sessions = Array.from({ length: 12 }, () => host.open())
  for (const session of sessions) await host.turn(session, create("a"), WORK)
  for (const session of sessions) await host.prompt(session)
  using other = new Database(host.path)
  other.run("BEGIN IMMEDIATE")
  const order = []
  const steps = sessions.map((session) => host.step(session).finally(() => order.push("step")))
  await host.items(sessions[0]).then(() => order.push("read"))
  expect([counts(await Promise.all(steps)), order[0]]).toEqual([Array(12).fill(1), "read"])
})

test("an unusable database is reported once, and is no news in the interface's answers", async () => {
  const host = simulate()
  writeFileSync(host.path, "Not a database, though long enough to have a header.".repeat(9))
  const session = host.open()
  const answers = [await host.ask(session), await host.ask(session)]
  expect([answers.map(({ problem }) => problem), host.faults.length, host.transcriptReads]).toEqual([
    [undefined, undefined],
    1,
    0,
  ])
})

const ending = { reply: "Done.", waiting: false }
const continues = async (host, session) => Boolean(await host.edge.run((loop) => loop.beforeIdle(session.id, ending)))

test("continuation stops at its limit, though each one settles an item", async () => {
  const host = simulate({ options: { continue: { limit: 2 } } })
  const session = host.open()
  await host.turn(session, create(..."abcde"))
  const answers = []
  for (const index of [0, 1, 2]) {
    answers.push(await continues(host, session))
    await host.step(session)
    await host.reply(session, todo("check", { index }))
  }
  expect(answers).toEqual([true, true, false])
})

test("giving up is told to the user, once", async () => {
  const host = simulate({ options: { continue: true } })
  const session = host.open()
  await host.turn(session, create("a"))
  const answers = []
  for (const _ of "1234") answers.push(await continues(host, session))
  expect([answers, host.faults]).toEqual([
    [true, true, false, false],
    ["Stopped continuing after 2 turns: 0 of 1 done, 1 open."],
  ])
})

test.each([
  ["only answered", [], false],
  ["only read, and looked at the list", [WORK, todo("list"), running("ls")], false],
  ["edited a file", [editing("a.ts")], true],
  ["used the list", [todo("add", { todos: ["b"] })], true],
])("continuation follows only work: a turn that %s", async (_, steps, expected) => {
  const host = simulate({ options: { continue: true } })
  const session = host.open()
  await host.turn(session, create("a"))
  await host.turn(session, ...steps)
  expect(await continues(host, session)).toBe(expected)
})

test("an item that waits for a blocked one is not continued", async () => {
  const host = simulate({ options: { continue: true } })
  const session = host.open()
  await host.turn(session, create({ content: "a", status: "blocked" }, { content: "b", after: [0] }))
  expect(await continues(host, session)).toBe(false)
})

test("a busy session keeps its state while 260 others take a turn", async () => {
  const host = simulate({ options: { continue: true } })
  const session = host.open()
  await host.prompt(session)
  await host.step(session)
  await host.reply(session, create("a"))
  for (let other = 0; other < 260; other++) await host.turn(host.open())
  expect(await continues(host, session)).toBe(true)
})
