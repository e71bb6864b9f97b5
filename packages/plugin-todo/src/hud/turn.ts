// What a session's newest messages say about its turn.
import type { Message } from "./terminal.ts"

export interface Turn {
  readonly session: string
  readonly start: number
  readonly tokens: number
  /** Output tokens by message id. */
  readonly replies: ReadonlyMap<string, number>
}

/** The running turn's start and output. It builds on what it saw before, since a host holds only the newest messages. */
export function advance(previous: Turn | undefined, session: string, messages: ReadonlyArray<Message>): Turn {
  const known = previous?.session === session ? previous : undefined
  const prompt = messages.findLast((message) => message.user)
  const start = prompt?.time ?? known?.start ?? messages[0]?.time ?? Date.now()
  const replies = new Map(known?.start === start ? known.replies : [])
  for (const message of messages) if (message.time >= start) replies.set(message.id, message.outputTokens)
  return { session, start, replies, tokens: replies.values().reduce((sum, tokens) => sum + tokens, 0) }
}

/** The present as the server's clock last showed it, since the server may be on another machine. */
export function timeOfNewest(messages: ReadonlyArray<Message>): number {
  return messages.at(-1)?.time ?? Date.now()
}

/** Whether no prompt has followed this time. One may have if the host no longer holds the messages of that time. */
export function isSinceLastPrompt(time: number | undefined, messages: ReadonlyArray<Message>): boolean {
  return (
    time !== undefined && !messages.some((message, position) => (message.user || position === 0) && message.time > time)
  )
}
