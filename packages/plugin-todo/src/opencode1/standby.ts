// Resuming a session on OpenCode 1. The host has no hook between the end of a reply and going idle, and idle is too
// late: `opencode run` exits on it. Its last awaited hook comes at the end of a text block, when tool calls may still
// follow, and a message added there would land after their results.
//
// So a prompt is started ahead of time and held in the `chat.message` hook, one step short of being saved. If a step
// ends the turn with work open, the prompt is let go, and is saved before the host's loop looks for
// new messages. Otherwise it is abandoned, and leaves nothing behind.
import type { Part, UserMessage } from "@opencode-ai/sdk/v2"
import { continuation } from "#core/text/reminders"
import { KILO } from "../profiles.ts"
import { type Client, quietly, thisHost } from "./process.ts"

const HELD_TEXT = continuation([])

interface Held {
  readonly tools: UserMessage["tools"]
  readonly abort: AbortController
  readonly parked: PromiseWithResolvers<void>
  /** Resolves with the reply that the prompt is to follow, and with its text, which is known only then. */
  readonly released: PromiseWithResolvers<{ readonly reply: string; readonly text: string }>
}

export class Standby {
  private readonly held = new Map<string, Held>()
  private readonly client: Client

  constructor(client: Client) {
    this.client = client
  }

  /** Resolves once a prompt with the settings of the user's last is held. */
  hold({ sessionID, agent, model, tools, system, format }: UserMessage): Promise<void> {
    const known = this.held.get(sessionID)
    if (known) return known.parked.promise
    const held: Held = {
      tools,
      abort: new AbortController(),
      parked: Promise.withResolvers(),
      released: Promise.withResolvers(),
    }
    this.held.set(sessionID, held)
    quietly(held.released.promise)
    const body = {
      // Kilo hides from its loop a prompt that has not been through its queue, which is for those that want a reply.
      noReply: thisHost() !== KILO,
      agent,
      model,
      variant: model.variant,
      system,
      format,
      parts: [{ type: "text" as const, text: HELD_TEXT }],
    }
    this.client.session
      .prompt({ path: { id: sessionID }, body, signal: held.abort.signal, throwOnError: true })
      .catch(held.parked.reject)
    return held.parked.promise
  }

  /**
   * If the message is our held prompt, returns the promise that the `chat.message` hook must wait for. That blocks no
   * turn.
   */
  park(message: UserMessage, parts: ReadonlyArray<Part>): Promise<void> | undefined {
    const held = this.held.get(message.sessionID)
    if (!held || !parts.some((part) => part.type === "text" && part.text === HELD_TEXT)) return undefined
    held.parked.resolve()
    return held.released.promise.then(({ reply, text }) => {
      // The host orders messages by time and by id, and both were taken when the prompt began.
      Object.assign(message, { id: `${reply}0`, time: { created: Date.now() }, tools: held.tools })
      for (const part of parts) {
        part.messageID = message.id
        if (part.type === "text" && part.text === HELD_TEXT) part.text = text
      }
    })
  }

  holds(session: string): boolean {
    return this.held.has(session)
  }

  release(session: string, reply: string, text: string): void {
    this.held.get(session)?.released.resolve({ reply, text })
    this.held.delete(session)
  }

  abandon(session: string): void {
    const held = this.held.get(session)
    held?.abort.abort()
    // Kilo keeps a prompt whose request was aborted, and `kilo run` would wait for it for ever. A failing hook ends it.
    if (thisHost() === KILO) held?.released.reject(new Error("No continuation was needed."))
    this.held.delete(session)
  }
}
