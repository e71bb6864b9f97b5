// What OpenCode 1's hooks leave out, gathered from its events: which reply is being written, and what else is running.
// A session is known here from its first reply until it goes idle.
import { setTimeout as sleep } from "node:timers/promises"
import type { Event } from "@opencode-ai/sdk/v2"
import { Recent } from "#core/recent"
import type { HostMessage } from "./messages.ts"
import { Approvals } from "./permissions.ts"

export interface Reply {
  readonly id: string
  /** The user message that it answers. */
  readonly prompt: string
  text: string
  calledTool: boolean
  /** The calls whose input the host has saved. */
  readonly saved: Set<string>
  /**
   * The messages of the request that this reply answers. They include every finished reply, and are kept only while it
   * runs.
   */
  messages?: ReadonlyArray<HostMessage>
}

export class Activity {
  private readonly replies = new Map<string, Reply>()
  private readonly parents = new Recent<string>()
  /** Each busy session, with its parent if it has one. */
  private readonly busy = new Map<string, string | undefined>()

  readonly approvals = new Approvals()

  observe(event: Event): void {
    this.approvals.observe(event)
    const { type, properties } = event
    if (type === "session.updated" && properties.info.parentID)
      this.parents.set(properties.info.id, properties.info.parentID)
    if (type === "session.status") this.setBusy(properties.sessionID, properties.status.type !== "idle")
    if (type === "message.updated") {
      const { info } = properties
      const running = this.replies.get(info.sessionID)
      if (running?.id === info.id && info.role === "assistant" && info.time.completed) delete running.messages
      if (info.role !== "assistant" || info.summary || info.finish || info.time.completed) return
      const { id, parentID: prompt } = info
      this.replies.set(info.sessionID, { id, prompt, text: "", calledTool: false, saved: new Set() })
    }
    if (type === "message.part.updated") {
      const { part } = properties
      const reply = this.replies.get(part.sessionID)
      if (reply?.id !== part.messageID) return
      if (part.type === "text") reply.text = part.text
      if (part.type === "tool" && !part.metadata?.providerExecuted) reply.calledTool = true
      if (part.type === "tool" && part.state.status === "running") reply.saved.add(part.callID)
    }
  }

  reply(session: string): Reply | undefined {
    return this.replies.get(session)
  }

  stepMessages(session: string): ReadonlyArray<HostMessage> {
    return this.reply(session)?.messages ?? []
  }

  /**
   * The host saves a call's input while the call is already running, from the very object that our hook is given. A
   * change made before then would be replayed to the model as its own. The wait ends after a second regardless.
   */
  async inputSaved(session: string, callID: string): Promise<void> {
    for (let waits = 0; waits < 500 && this.reply(session)?.saved.has(callID) === false; waits++) await sleep(2)
  }

  /**
   * Whether a subagent is still running. A question or a permission blocks its own step, so neither can outlast a
   * reply.
   */
  hasBackground(session: string): boolean {
    return this.busy.values().some((parent) => parent === session)
  }

  private setBusy(session: string, busy: boolean): void {
    if (busy) this.busy.set(session, this.busy.get(session) ?? this.parents.get(session))
    else for (const known of [this.busy, this.replies]) known.delete(session)
  }
}
