// OpenCode 2's hooks and events, each passed on to the moment of the loop that it stands for.
import type { Plugin } from "@opencode/plugin"
import type { SessionContext, SessionIdle } from "@opencode/plugin/promise/session"
import * as Effect from "effect/Effect"
import type { Decoded } from "#core/options"
import { connect, type Loop } from "../edge.ts"
import { follow } from "./events.ts"
import { adapter, usedCache } from "./host.ts"
import { attach, bytesAfter, toMessages } from "./messages.ts"
import { RPC } from "./rpc.ts"
import { describeTools, registerTools } from "./tools.ts"

export async function setup(context: Plugin.Context, decoded: Decoded): Promise<Plugin.Cleanup> {
  const { session } = context
  const edge = connect(
    decoded,
    adapter(context, (notice) => void rpc.events.emit("notice", notice).catch(() => {})),
  )
  const rpc = await context.rpc.register(RPC, { ask: edge.answer })

  const prepare = Effect.fnUntraced(function* (loop: Loop, request: SessionContext, side: boolean) {
    const prepared = yield* loop.beforeStep({
      session: request.sessionID,
      agent: request.agent,
      side,
      messages: toMessages(request.messages),
      tools: describeTools(request),
      cached: usedCache(context, request.sessionID),
      bytesAfter: (id) => bytesAfter(request.messages, id),
    })
    attach(request.messages, prepared.additions)

    for (const tool of prepared.hidden) delete request.tools[tool]
    if (prepared.guidance) request.system.push({ type: "text", text: prepared.guidance })
  })

  const events = follow(context, edge)

  const resume = Effect.fnUntraced(function* (loop: Loop, { sessionID, background }: SessionIdle) {
    const [messages, permissions] = yield* Effect.promise(() =>
      Promise.all([session.context({ sessionID }), context.permission.list({ sessionID })]),
    )
    const reply =
      messages.findLast((message) => message.type === "assistant")?.content.findLast((part) => part.type === "text")
        ?.text ?? ""
    const waiting = background.length + permissions.length > 0 || events.formWaits(sessionID)
    const text = yield* loop.onIdle(sessionID, { reply, waiting })
    if (text)
      yield* Effect.promise(() =>
        session.synthetic({ sessionID, text, description: "Continuing automatically: todos are still open" }),
      )
  })

  await registerTools(context, edge, decoded.options.tools)
  await session.hook("prompt", ({ sessionID }) => {
    edge.reportOptions()
    return edge.hook((loop) => loop.onPrompt(sessionID))
  })
  await session.hook("context", (request) => edge.hook((loop) => prepare(loop, request, false)))
  await session.hook("compaction", (request) => edge.hook((loop) => prepare(loop, request, true)))
  await session.hook("generate", (request) => edge.hook((loop) => prepare(loop, request, true)))
  if (decoded.options.continue)
    await session.hook("experimental.idle", (idle) => edge.hook((loop) => resume(loop, idle)))

  return () => {
    events.stop()
    return edge.close()
  }
}
