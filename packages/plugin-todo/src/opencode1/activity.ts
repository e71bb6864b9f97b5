// What OpenCode 1's hooks leave out, gathered from its events: which reply is being written, and what else is running.
import type { Event } from "@opencode-ai/sdk/v2"
import { Recent } from "#core/recent"

export interface Reply {
  readonly id: string
  text: string
  called: boolean
  /** The calls whose input the host has saved. */
  readonly saved: Set<string>
}

export class Activity {
  private readonly replies = new Recent<Reply>()
  private readonly parents = new Recent<string>()
  private readonly busy = new Set<string>()

  observe({ type, properties }: Event): void {
    if (type === "session.updated" && properties.info.parentID)
      this.parents.set(properties.info.id, properties.info.parentID)
    if (type === "session.status") this.busy[properties.status.type === "idle" ? "delete" : "add"](properties.sessionID)
    if (type === "message.updated") {
      const { info } = properties
      if (info.role === "assistant" && !info.summary && !info.finish && !info.time.completed)
        this.replies.set(info.sessionID, { id: info.id, text: "", called: false, saved: new Set() })
    }
    if (type === "message.part.updated") {
      const { part } = properties
      const reply = this.replies.get(part.sessionID)
      if (reply?.id !== part.messageID) return
      if (part.type === "text") reply.text = part.text
      if (part.type === "tool" && !part.metadata?.providerExecuted) reply.called = true
      if (part.type === "tool" && part.state.status === "running") reply.saved.add(part.callID)
    }
  }

  reply(session: string): Reply | undefined {
    return this.replies.get(session)
  }

  /**
   * The host saves a call's input while the call is already running, from the very object that our hook is given. A
   * change made before then would be replayed to the model as its own. The wait ends after a second regardless.
   */
  async inputSaved(session: string, callID: string): Promise<void> {
    for (let waits = 0; waits < 500 && this.reply(session)?.saved.has(callID) === false; waits++) await Bun.sleep(2)
  }

  /** A question or a permission holds up the step that asked, so at a reply's end only a subagent can be waiting. */
  hasBackground(session: string): boolean {
    return [...this.busy].some((other) => this.parents.get(other) === session)
  }
}
