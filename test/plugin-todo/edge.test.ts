import { expect, test } from "bun:test"
import * as Effect from "effect/Effect"
import { decodeOptions } from "#core/options"
import { Calls } from "#plugin/edge/calls"
import { connect } from "#plugin/edge/edge"
import { simulatedHosts } from "../support/simulated.ts"

const simulate = simulatedHosts()
const call = (session, input) => ({ session, message: "m", tool: "todo", input })

test.each([
  ["throws", () => Effect.sync(() => JSON.parse("{")), /JSON/, expect.stringMatching(/\n\s+at /)],
  ["never answers", () => Effect.never, /did not answer in time/, undefined],
])(
  "when an adapter %s, a hook returns, the fault is reported once, and a tool says that it did not save",
  async (_, readSession, cause, stack) => {
    const faults = []
    const adapter = { owner: {}, readSession, report: (...fault) => faults.push(fault) }
    const edge = connect(decodeOptions({}), adapter, { patience: 300, path: simulate().path })
    for (const session of ["a", "b"])
      expect(await edge.run((loop) => loop.beforeStep({ session, messages: [], tools: [] }))).toBeUndefined()
    const failure = await new Calls(edge).apply("call", call("a", { action: "list" })).catch((error) => error)
    expect(failure.message).toContain("was not saved")
    expect(faults).toEqual([[expect.stringMatching(cause), stack]])
    await edge.close()
  },
)

test("a refusal goes to the model and is no fault", async () => {
  const host = simulate()
  const failure = await host.calls.apply("call", call(host.open().id, {})).catch((error) => error)
  expect([failure.message, host.faults]).toEqual([expect.stringContaining('"action" is missing'), []])
})

test("two calls with one id each get their own result", async () => {
  const host = simulate()
  const { id } = host.open()
  for (const name of "ab") await host.calls.apply("same", call(id, { action: "add", todos: [name] }))
  const results = await Promise.all([1, 2, 3].map(() => host.calls.take(id, "same", "todo")))
  expect(results.map((result) => result?.output)).toEqual([
    "0 [in_progress] a",
    "0 [in_progress] a\n1 [pending] b",
    undefined,
  ])
})
