import type { Said } from "./terminal.ts"

export interface Turn {
  readonly session: string
  readonly start: number
  readonly tokens: number
  readonly replies: ReadonlyMap<string, number>
}

/** The running turn's start and output. It builds on what it saw before, since a host holds only the newest messages. */
export function advance(previous: Turn | undefined, session: string, messages: ReadonlyArray<Said>): Turn {
  const known = previous?.session === session ? previous : undefined
  const prompt = messages.findLast((message) => message.user)
  const start = prompt?.time ?? known?.start ?? messages[0]?.time ?? Date.now()
  const replies = new Map(known?.start === start ? known.replies : [])
  for (const message of messages) if (message.time >= start) replies.set(message.id, message.outputTokens)
  return { session, start, replies, tokens: replies.values().reduce((sum, tokens) => sum + tokens, 0) }
}
