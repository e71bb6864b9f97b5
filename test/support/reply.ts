// How the simulated host runs the calls of a reply, and what it stores of them.
import { toActions } from "#plugin/edge/actions"
import { compareSnapshots } from "./folder.ts"

/** Makes the calls, each at the end of the one before unless they overlap. Gives their results. */
export async function reply(host, session, calls) {
  const message = host.push(session, "assistant")
  const before = session.snapshot ?? host.snapshot()
  const started = []
  const store = (ended, after) => {
    const actions = started.flatMap((call) => toActions(call, host.directory))
    message.work = { ended, actions, snapshotFiles: compareSnapshots(before, after) }
    message.calls = started.filter(({ isTodo }) => isTodo)
  }
  store()
  for (const batch of inBatches(calls)) {
    const running = batch.map(([tool, input]) => ({ tool, input, start: host.server.now }))
    started.push(...running)
    store()
    await Promise.all(running.map((call, at) => run(host, session, message, call, batch[at][2])))
    host.advance(Math.max(...running.map(({ end }) => end)) - host.server.now)
    message.interrupted = batch.some(([, , how]) => how?.interrupts)
    if (message.interrupted) break
  }
  store(host.server.now, host.snapshot())
  session.snapshot = undefined
  Object.assign(message, { finished: true, outputs: started.map(({ output }) => output) })
  if (message.interrupted) await host.edge.hook((loop) => loop.onHalt(session.id))
  return message.outputs
}

/** Runs one call, and fills in what the host stores of it. */
async function run(host, session, message, call, { effect, fails = false, milliseconds = host.tick() } = {}) {
  const { tool, input } = call
  const announced = { session: session.id, message: message.id, tool, input }
  if (isOurs(tool)) {
    const { output, metadata } = await host.calls
      .apply("call_0", announced, host.asker)
      .then((applied) => applied ?? {})
      .catch((error) => ({ output: error.message }))
    Object.assign(call, { output, metadata, isTodo: Boolean(metadata) && !fails })
  } else {
    const [{ commands }, id, env] = [host.calls, crypto.randomUUID(), {}]
    await host.calls.noteOther(id, announced)
    if (tool === "shell") await commands.beforeShell(host.shell ?? "bash", env, (other) => other.id === id)
    const found = await effect?.(host.files, input, env)
    Object.assign(call, { output: "", metadata: input.metadata ?? found })
    await commands.end(session.id, id, input, fails ? undefined : call.metadata)
  }
  Object.assign(call, { failed: fails, end: Math.max(call.start + milliseconds, host.server.now) })
}

const isOurs = (tool) => tool.startsWith("todo")

/** The calls that start together. Ours do, since the host announces them all at once and we put them in order. */
function inBatches(calls) {
  const batches = []
  for (const [at, call] of calls.entries()) {
    const [tool, , how] = call
    if (at > 0 && (how?.overlaps || (isOurs(tool) && isOurs(calls[at - 1][0])))) batches.at(-1).push(call)
    else batches.push([call])
  }
  return batches
}
