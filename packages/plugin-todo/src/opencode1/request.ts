// The two hooks through which OpenCode 1 lets us shape a request.
import type { Agent, UserMessage } from "@opencode-ai/sdk/v2"
import * as Effect from "effect/Effect"
import type { HostError } from "#core/host/host"
import type { Edge, Loop } from "../edge/edge.ts"
import { PLAN_AGENT } from "../protocol.ts"
import type { Activity } from "./activity.ts"
import { getAgents, getSession } from "./host.ts"
import { attach, bytesAfter, type HostMessage, toMessages, usedCache } from "./messages.ts"
import { allowed } from "./permissions.ts"
import type { Client } from "./report.ts"
import type { Standby } from "./standby.ts"
import type { Tools } from "./tools.ts"

interface Parts {
  readonly client: Client
  readonly edge: Edge
  readonly activity: Activity
  readonly standby: Standby
  readonly tools: Tools
}

/** Kept from a turn's first step until the session goes idle. */
interface TurnSettings {
  readonly prompt: string
  /** The session's own permission rules. */
  rules?: Agent["permission"] | undefined
  guidance?: string | undefined
}

export class Requests {
  private agents: ReadonlyArray<Agent> | undefined
  private readonly turns = new Map<string, TurnSettings>()
  private readonly compacting = new Set<string>()
  private readonly parts: Parts

  constructor(parts: Parts) {
    this.parts = parts
  }

  /** The messages hook is about to run for a compaction, which nothing in its input shows. */
  expectCompaction(session: string): void {
    this.compacting.add(session)
  }

  /**
   * Ends `expectCompaction`. A step's reply is created before its messages hook runs, and a compaction's reply only
   * after.
   */
  replyStarted(session: string): void {
    this.compacting.delete(session)
  }

  endTurn(session: string): void {
    this.turns.delete(session)
  }

  readonly shapeMessages = Effect.fnUntraced(function* (this: Requests, loop: Loop, messages: Array<HostMessage>) {
    const { client, activity, standby, tools } = this.parts
    const prompt = this.promptOf(messages)
    if (!prompt || this.compacting.has(prompt.sessionID)) return
    const session = prompt.sessionID
    const reply = activity.reply(session)
    if (reply) reply.messages = [...messages]
    const known = this.turns.get(session)
    const turn = known?.prompt === prompt.id ? known : { prompt: prompt.id }
    this.turns.set(session, turn)
    this.agents ??= yield* this.orReport(getAgents(client))
    turn.rules ??= yield* this.orReport(Effect.map(getSession(client, session), (info) => info.permission ?? []))
    const agentRules = this.agents?.find((agent) => agent.name === prompt.agent)?.permission

    const prepared = yield* loop.beforeStep({
      session,
      purpose: "step",
      planning: prompt.agent === PLAN_AGENT,
      messages: toMessages(messages),
      tools: allowed([...(agentRules ?? []), ...(turn.rules ?? [])], prompt.tools).filter(tools.isOurs),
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

  /** Title and compaction requests pass through this hook too, and are known by their agents' prompts. */
  shapeSystem(session: string, system: Array<string>): void {
    const guidance = this.turns.get(session)?.guidance
    const isSideRequest = this.agents?.some(
      (agent) => agent.native && agent.hidden && agent.prompt && system[0]?.startsWith(agent.prompt),
    )
    // Joined to the last passage, since some chat templates refuse a second system message.
    if (guidance && !isSideRequest) system.push([system.pop(), guidance].join("\n\n"))
  }

  /** The user message that the step answers. Another plugin may have put one of its own after it. */
  private promptOf(messages: ReadonlyArray<HostMessage>): UserMessage | undefined {
    const prompts = messages.flatMap(({ info }) => (info.role === "user" ? [info] : []))
    const answered = this.parts.activity.reply(prompts[0]?.sessionID ?? "")?.prompt
    return prompts.find(({ id }) => id === answered) ?? prompts.at(-1)
  }

  private orReport<A>(call: Effect.Effect<A, HostError>): Effect.Effect<A | undefined> {
    return Effect.catch(call, ({ message }) => Effect.sync(() => void this.parts.edge.report(message)))
  }
}
