// Where a turn's end is left alone, though the list is not done.
import { expect, test } from "bun:test"
import { list, todo, writing } from "../../support/lists.ts"
import { editing, simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const create = todo("create", { todos: ["a"] })
const continues = async (host, session, reply = "Done.") =>
  Boolean(await host.edge.run((loop) => loop.beforeIdle(session.id, { reply, waiting: false })))

test.each([
  ["a turn that leaves work open is continued", {}, true],
  ["not by default", { options: {} }, false],
  ["not in plan mode", { planning: true }, false],
  ["not in a subagent's session", { isChild: true }, false],
  ["not when only blocked items remain", { call: writing(list("completed: a", "blocked: b")) }, false],
  ["not after a question", { reply: "Which one?\n\n1. Fast\n2. Safe" }, false],
])("%s", async (_, { options = { continue: true }, planning, isChild, call = create, reply }, expected) => {
  const host = simulate({ options })
  const session = host.open({ planning, parent: isChild ? host.open().id : undefined })
  await host.turn(session, call)
  expect(await continues(host, session, reply)).toBe(expected)
})

test("continuation that has given up starts afresh when the user writes", async () => {
  const host = simulate({ options: { continue: true } })
  const session = host.open()
  await host.turn(session, create)
  const answers = []
  for (const _ of "123") answers.push(await continues(host, session))
  await host.turn(session, editing("more.txt"))
  expect([...answers, await continues(host, session)]).toEqual([true, true, false, true])
})
