// A host sends a request again after a provider's error. What we added the first time must not be added twice.
import { expect, test } from "bun:test"
import { todo } from "../../support/lists.ts"
import { APPEND_ONLY, simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const CREATE = todo("create", { todos: ["Mix", "Bake"] })

test("a request that is sent again has the same one reminder", async () => {
  const host = simulate({ options: APPEND_ONLY })
  const session = host.open()
  await host.turn(session, CREATE)
  await host.prompt(session)
  const { texts } = await host.step(session)
  expect(texts.join().match(/Mix/g)).toHaveLength(1)
  expect((await host.step(session)).texts).toEqual(texts)
})

test("a request that is sent again names a subagent's open items once", async () => {
  const host = simulate()
  const session = host.open()
  const child = host.open({ parent: session.id })
  await host.turn(child, CREATE)
  await host.prompt(session)
  const messages = [{ id: session.messages[0].id, role: "user", returnedSubagent: child.id }]
  const { texts } = await host.step(session, { messages })
  expect(texts.join().match(/Mix/g)).toHaveLength(1)
  expect((await host.step(session, { messages })).texts).toEqual(texts)
})
