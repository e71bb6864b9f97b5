// Connects OpenCode 2's hooks and events to `SessionRunLoop`.
import type { Plugin } from "@opencode/plugin"
import type { SessionContext, SessionIdle } from "@opencode/plugin/promise/session"
import * as Effect from "effect/Effect"
import type { Step } from "#core/host/host"
import type { Decoded } from "#core/options"
import { answer } from "../edge/answer.ts"
import { Calls } from "../edge/calls.ts"
import { callHost, connect, type Loop } from "../edge/edge.ts"
import { OPENCODE_2 } from "../profiles.ts"
import { PLAN_AGENT, RPC } from "../protocol.ts"
import { follow } from "./events.ts"
import { adapter, goalIsInCharge, usedCache } from "./host.ts"
import { attach, bytesAfter, toMessages } from "./messages.ts"
import { registerPermissions } from "./permissions.ts"
import { registerTools } from "./tools.ts"

const WITHOUT_IDLE_HOOK = /^2\.[01]\./

export async function setup(context: Plugin.Context, decoded: Decoded): Promise<Plugin.Cleanup> {
  const { session } = context
  const permissions = await registerPermissions(context)
  const edge = connect(
    decoded,
    adapter(context, permissions, (notice) => void rpc.events.emit("notice", { ...notice }).catch(() => {})),
  )
  const rpc = await context.rpc.register(RPC, {
    ask: (question) => answer(edge, question),
    pill: async (question) => (await import("../gui/view.ts")).answerPill(question, (asked) => answer(edge, asked)),
  })
  const events = follow(context, edge)
  const calls = new Calls(edge)
  const tools = await registerTools(context, edge, calls, permissions)

  const prepare = Effect.fnUntraced(function* (loop: Loop, request: SessionContext, purpose: Step["purpose"]) {
    const prepared = yield* loop.beforeStep({
      session: request.sessionID,
      purpose,
      planning: request.agent === PLAN_AGENT,
      tools: tools.describe(request),
      messages: toMessages(request.messages, (name) => tools.meantBy(name) !== undefined),
      cached: usedCache(context, request.sessionID),
      bytesAfter: (id) => bytesAfter(request.messages, id),
    })
    attach(request.messages, prepared.additions)
    for (const tool of prepared.hidden) if (tools.meantBy(tool)) delete request.tools[tool]
    if (prepared.guidance) request.system.push({ type: "text", text: prepared.guidance })
  })

  const beforeIdle = Effect.fnUntraced(function* (loop: Loop, { sessionID, background }: SessionIdle) {
    const [messages, requests] = yield* callHost("read a transcript", () =>
      Promise.all([session.context({ sessionID }), context.permission.list({ sessionID })]),
    )
    const reply =
      messages.findLast((message) => message.type === "assistant")?.content.findLast((part) => part.type === "text")
        ?.text ?? ""
    const turnBegan = messages.findLast((message) => message.type === "user")?.time.created ?? 0
    const hasGoal = yield* callHost("read a goal", () => goalIsInCharge(context, sessionID, turnBegan))
    const waiting = hasGoal || background.length + requests.length > 0 || events.formWaits(sessionID)
    const text = yield* loop.beforeIdle(sessionID, { reply, waiting })
    if (text)
      yield* callHost("continue a session", () =>
        session.synthetic({ sessionID, text, description: "Continuing automatically: todos are still open" }),
      )
  })

  const lacksIdleHook = WITHOUT_IDLE_HOOK.test(context.app.version)
  const findProblems = async (): Promise<ReadonlyArray<string | false | undefined>> => {
    const { findInstallation, overruledOptions } = await import("../install/listings.ts")
    return [
      overruledOptions(findInstallation(OPENCODE_2, "server", edge.directory)),
      decoded.options.continue &&
        lacksIdleHook &&
        'The option "continue" does nothing here: OpenCode 2.1 has no idle hook, and 2.2.5 has.',
    ]
  }

  await session.hook("prompt", (prompt) => {
    tools.notePrompt(prompt)
    void edge.checkInstallation(findProblems)
    return calls.notePrompt(prompt.sessionID)
  })
  await session.hook("context", (request) => edge.hook((loop) => prepare(loop, request, "step")))
  await session.hook("compaction", (request) => edge.hook((loop) => prepare(loop, request, "compaction")))
  await session.hook("generate", (request) => edge.hook((loop) => prepare(loop, request, "other")))
  if (decoded.options.continue && !lacksIdleHook)
    await session.hook("experimental.idle", (idle) => edge.hook((loop) => beforeIdle(loop, idle)))

  return () => {
    events.stop()
    return edge.close()
  }
}
