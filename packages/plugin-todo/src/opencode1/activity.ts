// What OpenCode 1's hooks leave out, gathered from its events: which reply is being written, and what else is running.
import { setTimeout as sleep } from "node:timers/promises"
import type { Event, PermissionRuleset } from "@opencode-ai/sdk/v2"
import { Recent } from "#core/recent"
import type { HostMessage } from "./messages.ts"
import { Approvals } from "./permissions.ts"

/** What is known of a session, from when it becomes busy until it goes idle. */
interface BusySession {
  parent?: string | undefined
  reply?: Reply
  /** The messages hook is about to run for a compaction, which nothing in its input shows. */
  isCompacting?: boolean
  /** The session's own permission rules, which are read once for each user message. */
  rules?: { readonly prompt: string; readonly list: PermissionRuleset }
  /** What the messages hook has left for the system hook to add. */
  guidance?: string | undefined
}

interface Reply {
  readonly id: string
  /** The user message that it answers. */
  readonly prompt: string
  text: string
  calledTool: boolean
  /** The calls whose input the host has saved. */
  readonly saved: Set<string>
  /** The messages of its request, which include every finished reply. They are kept only while it runs. */
  messages?: ReadonlyArray<HostMessage>
}

export class Activity {
  readonly approvals = new Approvals()
  readonly turns = new Map<string, BusySession>()
  private readonly parents = new Recent<string>()

  observe(event: Event): void {
    this.approvals.observe(event)
    const { type, properties } = event
    if (type === "session.updated" && properties.info.parentID)
      this.parents.set(properties.info.id, properties.info.parentID)
    if (type === "session.status") {
      const { sessionID, status } = properties
      if (status.type === "idle") this.turns.delete(sessionID)
      else this.turn(sessionID).parent ??= this.parents.get(sessionID)
    }
    if (type === "message.updated" && properties.info.role === "assistant") {
      const { id, sessionID, parentID: prompt, time, summary, finish } = properties.info
      const turn = this.turns.get(sessionID)
      // A step's reply is created before its messages hook runs, and a compaction's reply only after.
      if (turn) turn.isCompacting = false
      if (turn?.reply?.id === id && time.completed) delete turn.reply.messages
      if (!summary && !finish && !time.completed)
        this.turn(sessionID).reply = { id, prompt, text: "", calledTool: false, saved: new Set() }
    }
    if (type === "message.part.updated") {
      const { part } = properties
      const reply = this.reply(part.sessionID)
      if (reply?.id !== part.messageID) return
      if (part.type === "text") reply.text = part.text
      if (part.type === "tool" && !part.metadata?.providerExecuted) reply.calledTool = true
      if (part.type === "tool" && part.state.status === "running") reply.saved.add(part.callID)
    }
  }

  /** Returns the session's turn, and begins one if there is none. */
  turn(session: string): BusySession {
    const turn = this.turns.get(session) ?? {}
    this.turns.set(session, turn)
    return turn
  }

  reply(session: string): Reply | undefined {
    return this.turns.get(session)?.reply
  }

  /**
   * The host saves a call's input while the call is already running, from the very object that our hook is given. A
   * change made before then would be replayed to the model as its own. The wait ends after a second regardless.
   */
  async inputSaved(session: string, callID: string): Promise<void> {
    for (let waits = 0; waits < 500 && this.reply(session)?.saved.has(callID) === false; waits++) await sleep(2)
  }

  /** Whether a subagent is still running. A question or a permission blocks its own step, so cannot outlast a reply. */
  hasBackground(session: string): boolean {
    return this.turns.values().some(({ parent }) => parent === session)
  }
}
