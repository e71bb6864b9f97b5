// The two hooks through which OpenCode 1 lets us shape a request.
import type { Agent, UserMessage } from "@opencode-ai/sdk/v2"
import * as Effect from "effect/Effect"
import { Recent } from "#core/recent"
import type { Loop } from "../edge.ts"
import { type Client, getAgents, getSession } from "./host.ts"
import { attach, bytesAfter, type HostMessage, toMessages, usedCache } from "./messages.ts"
import { allowed } from "./permissions.ts"
import type { Standby } from "./standby.ts"

export class Requests {
  private agents: ReadonlyArray<Agent> = []
  /** The session's own rules, read once a turn. */
  private readonly turns = new Recent<{ readonly user: string; readonly rules: Agent["permission"] }>()
  private readonly guidance = new Recent<string | undefined>()
  private readonly compacting = new Set<string>()

  constructor(
    private readonly client: Client,
    private readonly standby: Standby,
  ) {}

  /** The messages hook is about to run for a compaction, which nothing in its input shows. */
  expectCompaction(session: string): void {
    this.compacting.add(session)
  }

  /** A step's own reply has been created by the time its hook runs, and a compaction's has not. */
  replyStarted(session: string): void {
    this.compacting.delete(session)
  }

  readonly messages = Effect.fnUntraced(function* (this: Requests, loop: Loop, messages: Array<HostMessage>) {
    const user = lastUser(messages)
    if (!user || this.compacting.has(user.sessionID)) return
    const session = user.sessionID
    if (this.agents.length === 0) this.agents = yield* getAgents(this.client)
    if (this.turns.get(session)?.user !== user.id)
      this.turns.set(session, { user: user.id, rules: (yield* getSession(this.client, session)).permission ?? [] })
    const rules = [
      ...(this.agents.find((agent) => agent.name === user.agent)?.permission ?? []),
      ...(this.turns.get(session)?.rules ?? []),
    ]
    const prepared = yield* loop.beforeStep({
      session,
      agent: user.agent,
      side: false,
      messages: toMessages(messages),
      tools: allowed(rules, user.tools),
      cached: Effect.sync(() => messages.some(usedCache)),
      bytesAfter: (id) => bytesAfter(messages, id),
    })
    const settings = { ...user }
    attach(messages, prepared.additions)
    this.guidance.set(session, prepared.guidance)
    // The host picks the request's tools by this object's switches, and does not save it again.
    user.tools = { ...user.tools, ...Object.fromEntries(prepared.hidden.map((tool) => [tool, false])) }
    if (prepared.resumable) yield* Effect.promise(() => this.standby.hold(settings))
  })

  /** Title and compaction requests pass through this hook too, and are known by their agents' prompts. */
  system(session: string, system: Array<string>): void {
    const guidance = this.guidance.get(session)
    const aside = this.agents.some(
      (agent) => agent.native && agent.hidden && agent.prompt && system[0]?.startsWith(agent.prompt),
    )
    // Joined to the last passage, since some chat templates refuse a second system message.
    if (guidance && !aside) system.push([system.pop(), guidance].join("\n\n"))
  }
}

function lastUser(messages: ReadonlyArray<HostMessage>): UserMessage | undefined {
  let last: UserMessage | undefined
  for (const { info } of messages)
    if (info.role === "user" && info.time.created >= (last?.time.created ?? 0)) last = info
  return last
}
