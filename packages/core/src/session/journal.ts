// Pure questions about a session's journal, and how it is brought in line with the transcript.
import type { List } from "../todo/item.ts"
import { listAfter } from "../todo/snapshot.ts"
import type { Entry } from "../todo/tables.ts"
import type { Message, Past } from "./host.ts"

export type Journal = ReadonlyArray<Entry>

const holdsList = (entry: Entry): boolean => entry.kind === "model" || entry.kind === "user"

/** The entry that holds the current list. Of two edits by the user, the one later in the conversation counts. */
export function latest(journal: Journal): Entry | undefined {
  let found: Entry | undefined
  for (const entry of journal) {
    if (!holdsList(entry) || entry.rank < (found?.rank ?? 0)) continue
    if (found?.kind !== "user" || entry.rank > found.rank || entry.time >= found.time) found = entry
  }
  return found
}

/** What is left of a journal while the messages from `undoneAt` on are undone. */
export function before(journal: Journal, undoneAt: number | undefined): Journal {
  return undoneAt === undefined ? journal : journal.filter((entry) => entry.time < undoneAt)
}

export function nextRank(journal: Journal): number {
  return (latest(journal)?.rank ?? 0) + 1
}

/** The user's edits that no request has reported yet. */
export function untold(journal: Journal): Journal {
  return journal
    .slice(journal.findLastIndex((entry) => entry.kind === "told") + 1)
    .filter((entry) => entry.kind === "user")
}

/** The newest message and entry at a session's last step. */
export interface Checkpoint {
  readonly message: string | undefined
  readonly entry: number
}

/** Whether the conversation has only grown since the checkpoint, and the journal has grown to match. */
export function undisturbed(journal: Journal, messages: ReadonlyArray<Message>, last: Checkpoint): boolean {
  const from = messages.findLastIndex((message) => message.id === last.message)
  const added = journal.filter((entry) => entry.id > last.entry)
  const placed = (entry: Entry): boolean =>
    messages.findLastIndex((message) => message.id === entry.message && (entry.kind !== "model" || message.todo)) >= 0
  const recorded = (message: Message): boolean =>
    added.some((entry) => entry.kind === "model" && entry.message === message.id)
  return (
    from >= 0 && added.every(placed) && messages.slice(from + 1).every((message) => !message.todo || recorded(message))
  )
}

export interface Reconciled {
  readonly dropped: Journal
  readonly moved: ReadonlyArray<{ readonly entry: Entry; readonly to: Past }>
}

/**
 * An entry follows its message: by id, or by time into a fork's copy. It outlives a message that a summary hides, but
 * not one that was undone, nor a call that failed after it was applied.
 */
export function reconcile(journal: Journal, history: ReadonlyArray<Past>): Reconciled {
  const byID = new Map(history.map((message) => [message.id, message]))
  const byTime = new Map(history.map((message) => [message.time, message]))
  const hiddenBefore = history[0]?.role === "summary" ? history[0].time : 0
  const dropped: Array<Entry> = []
  const moved: Array<{ entry: Entry; to: Past }> = []
  for (const entry of journal) {
    if (entry.message === "") continue
    const to = byID.get(entry.message) ?? byTime.get(entry.time)
    if (to ? entry.kind === "model" && to.finished && to.calls.length === 0 : entry.time >= hiddenBefore)
      dropped.push(entry)
    else if (to && (to.id !== entry.message || to.time !== entry.time)) moved.push({ entry, to })
  }
  return { dropped, moved }
}

/** The journal as it will be once that has been written. */
export function reconciled(journal: Journal, { dropped, moved }: Reconciled): Journal {
  const places = new Map(moved.map(({ entry, to }) => [entry, { message: to.id, time: to.time }]))
  return journal.filter((entry) => !dropped.includes(entry)).map((entry) => ({ ...entry, ...places.get(entry) }))
}

/** Lists in the transcript that are newer than any in the journal: made without the plugin, or with another database. */
export function unrecorded(
  journal: Journal,
  history: ReadonlyArray<Past>,
): ReadonlyArray<{ readonly message: Past; readonly items: List }> {
  const known = new Set(journal.filter(holdsList).map((entry) => entry.message))
  return history.slice(history.findLastIndex((message) => known.has(message.id)) + 1).flatMap((message) => {
    const items = message.calls.map(listAfter).findLast((list) => list !== undefined)
    return items ? [{ message, items }] : []
  })
}
