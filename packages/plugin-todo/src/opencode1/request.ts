// The hooks through which OpenCode 1 lets us shape a request.
import type { Hooks } from "@opencode-ai/plugin"
import type { Agent, UserMessage } from "@opencode-ai/sdk/v2"
import * as Effect from "effect/Effect"
import { orReport } from "#core/host/faults"
import type { Edge, Loop } from "../edge/edge.ts"
import { PLAN_AGENT } from "../protocol.ts"
import type { Activity } from "./activity.ts"
import { getAgents, getSession } from "./host.ts"
import { attach, bytesAfter, type HostMessage, toMessages, usedCache } from "./messages.ts"
import { allowed } from "./permissions.ts"
import type { Client } from "./process.ts"
import type { Standby } from "./standby.ts"
import type { Tools } from "./tools.ts"

export function requestHooks(client: Client, edge: Edge, activity: Activity, standby: Standby, tools: Tools): Hooks {
  let agents: ReadonlyArray<Agent> | undefined

  /** The user message that the step answers. Another plugin may have put one of its own after it. */
  const promptOf = (messages: ReadonlyArray<HostMessage>): UserMessage | undefined => {
    const prompts = messages.flatMap(({ info }) => (info.role === "user" ? [info] : []))
    const answered = activity.reply(prompts[0]?.sessionID ?? "")?.prompt
    return prompts.find(({ id }) => id === answered) ?? prompts.at(-1)
  }

  /** Those of our tools that the rules of the prompt's agent and session allow. */
  const toolsFor = Effect.fnUntraced(function* (prompt: UserMessage) {
    const turn = activity.turn(prompt.sessionID)
    agents ??= yield* getAgents(client).pipe(orReport(undefined))
    if (turn.rules?.prompt !== prompt.id) {
      const session = yield* getSession(client, prompt.sessionID).pipe(orReport(undefined))
      turn.rules = session && { prompt: prompt.id, list: session.permission ?? [] }
    }
    const agent = agents?.find(({ name }) => name === prompt.agent)
    return allowed([...(agent?.permission ?? []), ...(turn.rules?.list ?? [])], prompt.tools).filter(tools.isOurs)
  })

  const shapeMessages = Effect.fnUntraced(function* (loop: Loop, messages: Array<HostMessage>) {
    const prompt = promptOf(messages)
    if (!prompt) return
    const turn = activity.turn(prompt.sessionID)
    if (turn.isCompacting) return
    if (turn.reply) turn.reply.messages = [...messages]
    const prepared = yield* loop.beforeStep({
      session: prompt.sessionID,
      purpose: "step",
      planning: prompt.agent === PLAN_AGENT,
      messages: toMessages(messages),
      tools: yield* toolsFor(prompt),
      cached: Effect.sync(() => messages.some(usedCache)),
      bytesAfter: (id) => bytesAfter(messages, id),
    })
    const settings = { ...prompt }
    attach(messages, prepared.additions)
    turn.guidance = prepared.guidance
    // The host picks the request's tools by this object's switches, and does not save it again.
    const hidden = prepared.hidden.filter(tools.isOurs)
    prompt.tools = { ...prompt.tools, ...Object.fromEntries(hidden.map((tool) => [tool, false])) }
    if (prepared.mayContinue) yield* Effect.promise(() => standby.hold(settings))
  })

  return {
    "experimental.session.compacting": async ({ sessionID }) => {
      activity.turn(sessionID).isCompacting = true
    },
    "experimental.chat.messages.transform": (_, { messages }) =>
      edge.hook((loop) => shapeMessages(loop, messages as Array<HostMessage>)),
    "experimental.chat.system.transform": async ({ sessionID = "" }, { system }) => {
      const guidance = activity.turns.get(sessionID)?.guidance
      // Title and compaction requests pass through this hook too, and are known by their agents' prompts.
      const isSideRequest = agents?.some(
        (agent) => agent.native && agent.hidden && agent.prompt && system[0]?.startsWith(agent.prompt),
      )
      // Joined to the last passage, since some chat templates refuse a second system message.
      if (guidance && !isSideRequest) system.push([system.pop(), guidance].join("\n\n"))
    },
  }
}
