// OpenCode 2's hooks and events, each passed on to the moment of the loop that it stands for.
import type { Plugin } from "@opencode/plugin"
import type { SessionContext, SessionIdle } from "@opencode/plugin/promise/session"
import * as Effect from "effect/Effect"
import type { Decoded } from "#core/options"
import { connect, type Loop } from "../edge.ts"
import { ID, type Notice } from "../protocol.ts"
import { attach, toMessages, toPast } from "./messages.ts"
import { RPC } from "./rpc.ts"
import { describeTools, registerTools } from "./tools.ts"

type Info = Awaited<ReturnType<Plugin.Context["session"]["get"]>>

const EVENTS = [
  "session.forked",
  "session.deleted",
  "session.execution.interrupted",
  "session.execution.failed",
  "form.created",
  "form.replied",
  "form.cancelled",
] as const

export async function setup(context: Plugin.Context, decoded: Decoded): Promise<Plugin.Cleanup> {
  const { session } = context
  const get = (sessionID: string): Effect.Effect<Info> => Effect.promise(() => session.get({ sessionID }))
  const notify = (notice: Notice): void => void rpc.events.emit("notice", notice).catch(() => {})

  const edge = connect(decoded, {
    session: (id) =>
      Effect.map(get(id), ({ parentID, fork, time }) => ({
        parent: parentID,
        origin: fork && { session: fork.sessionID, time: time.created },
        // The command line's one server serves `opencode run` and the terminal interface alike.
        attended: ["app", "desktop", "acp"].includes(context.app.name) || undefined,
      })),
    history: (sessionID) => Effect.promise(async () => (await session.context({ sessionID })).flatMap(toPast)),
    claim: () => Effect.void,
    publish: (session, list) => Effect.sync(() => notify({ session, list })),
    report: (problem) => {
      console.error(`${ID}: ${problem}`)
      notify({ problem })
    },
  })
  const rpc = await context.rpc.register(RPC, { ask: edge.answer })
  const run = async (work: (loop: Loop) => Effect.Effect<unknown, unknown>): Promise<void> =>
    void (await edge.run(work))

  const prepare = Effect.fnUntraced(function* (loop: Loop, request: SessionContext, side: boolean) {
    const prepared = yield* loop.beforeStep({
      session: request.sessionID,
      agent: request.agent,
      side,
      messages: toMessages(request.messages),
      tools: describeTools(request),
      cached: Effect.map(get(request.sessionID), ({ tokens }) => tokens.cache.read + tokens.cache.write > 0),
    })
    attach(request.messages, prepared.additions)

    for (const tool of prepared.hidden) delete request.tools[tool]
    if (prepared.guidance) request.system.push({ type: "text", text: prepared.guidance })
  })

  /** Forms that wait for the user, each with its session. */
  const forms = new Map<string, string>()

  const resume = Effect.fnUntraced(function* (loop: Loop, { sessionID, background }: SessionIdle) {
    const [messages, permissions] = yield* Effect.promise(() =>
      Promise.all([session.context({ sessionID }), context.permission.list({ sessionID })]),
    )
    const reply =
      messages.findLast((message) => message.type === "assistant")?.content.findLast((part) => part.type === "text")
        ?.text ?? ""
    const waiting = background.length + permissions.length > 0 || [...forms.values()].includes(sessionID)
    const text = yield* loop.onIdle(sessionID, { reply, waiting })
    if (text)
      yield* Effect.promise(() =>
        session.synthetic({ sessionID, text, description: "Continuing automatically: todos are still open" }),
      )
  })

  await registerTools(context, edge, decoded.options.tools)
  await session.hook("prompt", ({ sessionID }) => {
    edge.reportOptions()
    return run((loop) => loop.onPrompt(sessionID))
  })
  await session.hook("context", (request) => run((loop) => prepare(loop, request, false)))
  await session.hook("compaction", (request) => run((loop) => prepare(loop, request, true)))
  await session.hook("generate", (request) => run((loop) => prepare(loop, request, true)))
  if (decoded.options.continue) await session.hook("experimental.idle", (idle) => run((loop) => resume(loop, idle)))

  const stopped = new AbortController()
  const follow = async (): Promise<void> => {
    for await (const { type, data } of context.event.subscribe({ types: EVENTS, signal: stopped.signal })) {
      if (type === "session.forked") await run((loop) => loop.onFork(data.sessionID))
      if (type === "session.deleted") await run((loop) => loop.onDelete(data.sessionID))
      if (type === "session.execution.interrupted" || type === "session.execution.failed")
        await run((loop) => loop.onHalt(data.sessionID))
      if (type === "form.created") forms.set(data.form.id, data.form.sessionID)
      if (type === "form.replied" || type === "form.cancelled") forms.delete(data.id)
    }
  }
  follow().catch((error: unknown) => (stopped.signal.aborted ? undefined : run(() => Effect.fail(error))))

  // A fork can be the very request that loads the plugin, and then its event has passed.
  void run(
    Effect.fnUntraced(function* (loop) {
      const newest = yield* Effect.promise(() =>
        session.list({ limit: 5, order: "desc", directory: context.location.directory }),
      )
      for (const { id, fork } of newest.data) if (fork) yield* loop.onFork(id)
    }),
  )

  return () => {
    stopped.abort()
    return edge.close()
  }
}
