// What the checklist has to remember, because the latest view and the newest messages of a session do not tell it: when
// the list changed, how much the turn has written, and which item each subagent was started for.
import type { Offer, View } from "#core/host/view"
import type { Items } from "#core/list/item"
import { isOpen } from "#core/list/tree"
import { itemOfSubagent } from "#core/list/wording"
import type { Message } from "./terminal.ts"

export interface Seen {
  readonly view: View
  /** When we last saw the items change, and when we last saw a list being set aside. */
  readonly changedAt: number | undefined
  readonly setAsideAt: number | undefined
}

/** A session's first view counts as a change only if it comes as a notice. An answer may describe what happened long ago. */
export function remember(before: Seen | undefined, view: View, time: number, isNotice: boolean): Seen {
  const outline = (list: Items = []): unknown => list.map(({ content, status }) => [content, status])
  const changed = (before !== undefined || isNotice) && !Bun.deepEquals(outline(before?.view.list), outline(view.list))
  const setAside = changed && view.resumable?.isSetAside && view.resumable.entry !== before?.view.resumable?.entry
  return { view, changedAt: changed ? time : before?.changedAt, setAsideAt: setAside ? time : before?.setAsideAt }
}

/** A list that was set aside is mentioned until the next prompt, and any other only before the first. */
export function offerToMention({ view, setAsideAt }: Seen, messages: ReadonlyArray<Message>): Offer | undefined {
  const isYetToBegin = view.list.length === 0 && messages.length === 0
  return isYetToBegin || isSinceLastPrompt(setAsideAt, messages) ? view.resumable : undefined
}

/** Whether no prompt has followed this time. If the host no longer holds messages that old, one is assumed to have. */
export function isSinceLastPrompt(time: number | undefined, messages: ReadonlyArray<Message>): boolean {
  if (time === undefined) return false
  return !messages.some((message, position) => (message.user || position === 0) && message.time > time)
}

export interface TurnProgress {
  readonly session: string
  readonly start: number
  readonly tokens: number
  /** Output tokens by message id. */
  readonly replies: ReadonlyMap<string, number>
}

/** Builds on what was seen of the turn before, since a host holds only the newest messages. */
export function followTurn(
  before: TurnProgress | undefined,
  session: string,
  messages: ReadonlyArray<Message>,
): TurnProgress {
  const known = before?.session === session ? before : undefined
  const prompt = messages.findLast((message) => message.user)
  const start = prompt?.time ?? known?.start ?? messages[0]?.time ?? Date.now()
  const replies = new Map(known?.start === start ? known.replies : [])
  for (const message of messages) if (message.time >= start) replies.set(message.id, message.outputTokens)
  return { session, start, replies, tokens: replies.values().reduce((sum, tokens) => sum + tokens, 0) }
}

export interface RunningSubagent {
  readonly id: string
  readonly title: string
  /** The text of its item. Unlike the number, that stays the same when the model resends the list. */
  readonly worksFor: string | undefined
  /** No other subagent has run beside it. */
  readonly alone: boolean
}

/** A subagent keeps the item that was found for it, since that can no longer be told once the item is closed. */
export function followSubagents(
  before: ReadonlyArray<RunningSubagent>,
  running: ReadonlyArray<Pick<RunningSubagent, "id" | "title">>,
  list: Items,
): ReadonlyArray<RunningSubagent> {
  return running.map(({ id, title }) => {
    const known = before.find((other) => other.id === id)
    const alone = running.length === 1 && known?.alone !== false
    const item = list.find(({ content }) => content === known?.worksFor)
    // Subagents of one step start one after another, so the first seems to be alone for a moment.
    const stays = item !== undefined && (known?.alone === alone || !isOpen(item))
    return { id, title, alone, worksFor: (stays ? item : itemOfSubagent(list, title, alone))?.content }
  })
}
