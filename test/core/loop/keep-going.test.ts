import { afterEach, expect, test } from "bun:test"
import { pending, todo } from "../../support/lists.ts"
import { simulatedHosts, WORK, writingFile } from "../../support/simulated.ts"

const simulate = simulatedHosts()
afterEach(() => delete process.env.OPENCODE_TODO_FILE)

const TEN = todo("create", { todos: pending(10) })
const ticks = Array.from({ length: 10 }, (_, index) => todo("check", { index }))
const newFiles = Array.from({ length: 12 }, (_, at) => writingFile(`${at}.txt`, "New."))

/** Plays a turn for each call, for as long as the session is continued. Gives how often that was. */
async function continuations(host, calls, reply = "Done.") {
  const session = host.open()
  await host.prompt(session)
  let count = 0
  for (const call of calls) {
    await host.step(session)
    if (call) await host.reply(session, call).then(() => host.step(session))
    const held = (await host.step(session)).mayContinue
    await host.reply(session)
    if (!(await host.edge.run((loop) => loop.beforeIdle(session.id, { reply, waiting: false })))) break
    // OpenCode 1 can continue only where it was told so before the last step.
    expect(held).toBe(true)
    count++
  }
  return count
}

test.each([
  ["an item is ticked in each turn", [TEN, ...ticks], 10, 5],
  ["a new file is written in each turn", [TEN, ...newFiles], 13, 2],
  ["every other turn only reads", [TEN, ...ticks.flatMap((tick) => [WORK, tick])], 9, 5],
  ["one turn writes a file and the rest only read", [TEN, newFiles[0], WORK, WORK, WORK], 3, 2],
  ["every turn only reads", [TEN, WORK, WORK, WORK], 2, 2],
])("when %s, only fruitless turns count, unless a limit is set", async (_, calls, unlimited, limited) => {
  const count = (option) => continuations(simulate({ options: { continue: option } }), calls)
  expect([await count(true), await count({ limit: 5 })]).toEqual([unlimited, limited])
})

test.each([
  ["only read", WORK, "Done."],
  ["only talked", undefined, "I will now start."],
  ["asked", ticks[0], "Shall I continue?"],
])("a headless session that was given a plan is continued after a turn that %s", async (_, call, reply) => {
  process.env.OPENCODE_TODO_FILE = "plan.md"
  const files = { "plan.md": "- [ ] A\n- [ ] B\n" }
  const count = (surface) =>
    continuations(simulate({ files, options: { continue: true, surface } }), [call, WORK, WORK, WORK], reply)
  expect([await count("headless"), await count("interactive")]).toEqual([2, 0])
})

test("a question stops a headless session that was given no plan", async () => {
  expect(await continuations(simulate({ options: { continue: true } }), [TEN], "Shall I continue?")).toBe(0)
})
