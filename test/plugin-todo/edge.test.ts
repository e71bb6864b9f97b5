import { expect, test } from "bun:test"
import { rmSync } from "node:fs"
import * as Effect from "effect/Effect"
import { decodeOptions } from "#core/options"
import { scratch } from "#harness/host/sandbox"
import { AnnouncedCommands } from "#plugin/edge/actions"
import { Calls } from "#plugin/edge/calls"
import { connect } from "#plugin/edge/edge"
import { listen } from "#runner/link"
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

test("a call of an interrupted reply that ends late does not cost the next reply its result", async () => {
  const host = simulate()
  const { id } = host.open()
  const interrupted = host.calls.apply("old", call(id, { action: "add", todos: ["a"] }))
  host.calls.begin("new", { ...call(id, { action: "add", todos: ["b"] }), message: "next" })
  await interrupted
  expect((await host.calls.take(id, "new", "todo"))?.output).toContain("1 [pending] b")
})

/** Runs `body` with the calls of a folder in which a run gives these answers. Every command pipes a check. */
async function besideRun(answer, body) {
  const directory = scratch()
  const before = process.env.OPENCODE_TODO_DB
  process.env.OPENCODE_TODO_DB = `${directory}/todo.db`
  const stop = listen(directory, answer)
  const runsIn = ({ kind }) => (kind === "command" ? [{ proofs: [{ needsPipefail: true }] }] : [])
  const loop = { onAction: (action) => Effect.succeed(runsIn(action)) }
  const run = (work) => Effect.runPromise(work(loop))
  try {
    await body(new Calls({ directory, announced: new AnnouncedCommands(), run, hook: async () => {} }))
  } finally {
    stop()
    if (before === undefined) delete process.env.OPENCODE_TODO_DB
    else process.env.OPENCODE_TODO_DB = before
    rmSync(directory, { recursive: true })
  }
}

const EDIT = { session: "s", message: "m", tool: "edit", input: { filePath: "a.txt" } }
const COMMAND = { session: "s", message: "m", tool: "bash", input: { command: "npm test | tail" } }

test("a call waits for a run that is slow to refuse it", () =>
  besideRun(
    () => Bun.sleep(50).then(() => ({ refusal: "Not yours." })),
    async (calls) => expect(await calls.noteOther("call", EDIT)).toBe("Not yours."),
  ))

test("a command gets the run's variables and pipefail, though an edit has the same id", () =>
  besideRun(
    async () => ({ env: { GIT_TRACE: "trace" } }),
    async (calls) => {
      for (const made of [EDIT, COMMAND]) await calls.noteOther("same", made)
      const env = {}
      await calls.commands.beforeShell("/bin/bash", env, ({ id }) => id === "same")
      await calls.commands.end("s", "same", COMMAND.input, { exit: 0 })
      expect(env).toEqual({ GIT_TRACE: "trace", BASH_ENV: expect.any(String) })
    },
  ))
