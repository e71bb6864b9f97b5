// What successive views of one session tell, and no single view does: what was settled last, and what has just happened.

import type { Offer, View } from "#core/host/view"
import type { Items } from "#core/list/item"
import { isOpen } from "#core/list/readiness"
import type { Message } from "./terminal.ts"
import { isSinceLastPrompt } from "./turn.ts"

export interface Seen {
  readonly view: View
  /** The number of the item that we last saw being completed or cancelled. */
  readonly settledLast: number | undefined
  /** When we last saw the items change, and when we last saw a list being set aside. */
  readonly changedAt: number | undefined
  readonly setAsideAt: number | undefined
}

/** A session's first view is news only if it comes as a notice. An answer may describe what happened long ago. */
export function remember(before: Seen | undefined, view: View, time: number, isNotice: boolean): Seen {
  const isNews = before !== undefined || isNotice
  const outline = (list: Items = []): unknown => list.map(({ content, status }) => [content, status])
  const changed = !Bun.deepEquals(outline(before?.view.list), outline(view.list))
  const offer = view.resumable
  const setAside = changed && offer?.isSetAside === true && offer.entry !== before?.view.resumable?.entry
  return {
    view,
    settledLast: before && settledLast(before, view.list),
    changedAt: isNews && changed ? time : before?.changedAt,
    setAsideAt: isNews && setAside ? time : before?.setAsideAt,
  }
}

/** A list that was set aside is mentioned until the next prompt, and any other only before the first. */
export function offerToMention({ view, setAsideAt }: Seen, messages: ReadonlyArray<Message>): Offer | undefined {
  const isYetToBegin = view.list.length === 0 && messages.length === 0
  return isYetToBegin || isSinceLastPrompt(setAsideAt, messages) ? view.resumable : undefined
}

function settledLast(before: Seen, list: Items): number | undefined {
  // `todowrite` numbers the list anew, so an item is known by its text here.
  const wereOpen = new Set(before.view.list.filter(isOpen).map((item) => item.content))
  const wereSettled = new Set(before.view.list.filter((item) => !isOpen(item)).map((item) => item.content))
  const settled = list.filter((item) => !isOpen(item))
  const earlier = before.view.list.find((item) => item.number === before.settledLast)
  const latest =
    settled.findLast((item) => wereOpen.has(item.content) && !wereSettled.has(item.content)) ??
    settled.findLast((item) => item.content === earlier?.content)
  return latest?.number
}
