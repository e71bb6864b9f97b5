import { afterAll, expect, test } from "bun:test"
import { rmSync } from "node:fs"
import * as Effect from "effect/Effect"
import { decodeOptions } from "#core/options"
import { scratch } from "#harness/host/sandbox"
import { connect } from "#plugin/edge"

const folder = scratch()
afterAll(() => rmSync(folder, { recursive: true }))

function edgeOver(session) {
  const faults = []
  const edge = connect(
    decodeOptions({}),
    { session, report: (fault) => faults.push(fault) },
    { patience: 300, path: `${folder}/todo.db` },
  )
  return { edge, faults }
}

test.each([
  ["throws", () => Effect.sync(() => JSON.parse("{")), /JSON/],
  ["never answers", () => Effect.never, /did not answer in time/],
])(
  "when the host %s, a hook returns, the fault is reported once, and a tool says that it did not save",
  async (_, session, cause) => {
    const { edge, faults } = edgeOver(session)
    for (const id of ["a", "b"])
      expect(await edge.run((loop) => loop.beforeStep({ session: id, messages: [], tools: [] }))).toBeUndefined()
    const failure = await edge
      .apply("call", { session: "a", message: "m", tool: "todo", input: { action: "list" } })
      .catch((error) => error)
    expect(failure.message).toContain("was not saved")
    expect(faults).toEqual([expect.stringMatching(cause)])
    await edge.close()
  },
)

test("a refusal goes to the model and is no fault", async () => {
  const { edge, faults } = edgeOver(() => Effect.never)
  const failure = await edge
    .apply("call", { session: "a", message: "m", tool: "todo", input: {} })
    .catch((error) => error)
  expect([failure.message, faults]).toEqual([expect.stringContaining('"action" is missing'), []])
  await edge.close()
})
