// Pure functions that bring a journal in line with the transcript. A clock can stand still or step back, so times are
// used to identify messages, and to order them only when nothing else is known.
import type { StoredMessage, Transcript } from "../host/host.ts"
import type { List } from "../list/item.ts"
import { same } from "../list/same.ts"
import type { Anchor, Entry, Journal, ListEntry, NewEntry } from "../storage/entry.ts"
import { listAfter } from "../storage/snapshot.ts"
import { currentEntry, rankAbove } from "./journal.ts"

/** Each message's anchor, in order. */
export function anchorsOf(transcript: Transcript): ReadonlyArray<Anchor> {
  const seen = new Map<number, number>()
  return transcript.map(({ id, time }) => {
    const earlier = seen.get(time) ?? 0
    seen.set(time, earlier + 1)
    return { message: id, time: time + earlier / 1000 }
  })
}

/**
 * Finds each entry's message by its id or, in a fork, by its time. An entry is dropped if its message was undone, or if
 * the host failed its call after we had applied it. It is kept if a summary only hides its message.
 * Returns the surviving entries in `journal`, and in `update` those of them that have changed and must be written.
 */
export function reconcile(
  journal: Journal,
  transcript: Transcript,
): { readonly journal: Journal; readonly update: Journal } {
  const anchors = anchorsOf(transcript)
  const byID = new Map(anchors.map((anchor, position) => [anchor.message, position]))
  const byTime = new Map(anchors.map((anchor, position) => [anchor.time, position]))
  const positionOf = ({ anchor }: Entry): number | undefined =>
    anchor && (byID.get(anchor.message) ?? byTime.get(anchor.time))
  const { boundary, isHidden } = hiddenBySummary(journal, transcript, positionOf)

  const follow = (entry: Entry): Entry | undefined => {
    if (!entry.anchor) return entry
    if (entry.kind === "compacting" && entry === boundary) return { ...entry, kind: "summary", anchor: anchors[0] }
    const position = positionOf(entry) ?? -1
    if (position < 0 && isHidden(entry)) return entry
    const message = transcript[position]
    const anchor = anchors[position]
    if (!message || callFailed(entry, message, journal)) return undefined
    return same(anchor, entry.anchor) ? entry : { ...entry, anchor }
  }

  const followed = journal.map(follow)
  return {
    update: followed.flatMap((entry, position) => (entry && entry !== journal[position] ? [entry] : [])),
    journal: followed.filter((entry) => entry !== undefined),
  }
}

/** Whether the entry comes from a call that the host failed. The markers before a call's list belong to it too. */
function callFailed({ id, kind }: Entry, message: StoredMessage, journal: Journal): boolean {
  if (!message.finished || message.calls.length > 0) return false
  if (kind !== "list" && kind !== "aside" && kind !== "loaded" && kind !== "unchanged") return false
  return journal.find((entry): entry is ListEntry => entry.kind === "list" && entry.id >= id)?.author === "model"
}

/**
 * If the transcript begins with a summary, finds the entries whose messages it hides: those written before the entry
 * that marks the compaction. If we did not see the compaction, there is no marker, and we compare times.
 */
function hiddenBySummary(
  journal: Journal,
  [summary]: Transcript,
  positionOf: (entry: Entry) => number | undefined,
): { readonly boundary?: Entry; isHidden(entry: Entry): boolean } {
  if (summary?.role !== "summary") return { isHidden: () => false }
  const boundary =
    journal.find((entry) => entry.kind === "summary" && positionOf(entry) === 0) ??
    journal.findLast((entry) => entry.kind === "compacting" && positionOf(entry) === undefined)
  if (!boundary) return { isHidden: (entry) => (entry.anchor?.time ?? 0) < summary.time }
  const messages = new Set(journal.filter((entry) => entry.id < boundary.id).map((entry) => entry.anchor?.message))
  return { boundary, isHidden: (entry) => messages.has(entry.anchor?.message) }
}

/** The transcript's lists that are newer than any in the journal: made without the plugin, or with another database. */
export function unrecordedLists(journal: Journal, transcript: Transcript): ReadonlyArray<NewEntry> {
  const recorded = new Set(journal.flatMap((entry) => (entry.kind === "list" ? [entry.anchor?.message] : [])))
  const first = transcript.findLastIndex((message) => recorded.has(message.id)) + 1
  if (transcript.slice(first).every((message) => message.calls.length === 0)) return []

  const anchors = anchorsOf(transcript)
  const rank = rankAbove(journal, currentEntry(journal))
  const found: Array<NewEntry> = []
  let list: List | undefined
  for (const [position, { calls }] of transcript.entries()) {
    const before = list
    list = listAfter(calls, before)
    if (list && list !== before && position >= first)
      found.push({ kind: "list", author: "model", rank: rank + found.length, anchor: anchors[position], list })
  }
  return found
}

/**
 * Returns the id of the origin's last entry that a fork inherits. We may notice a fork late, and it must not inherit
 * what the user did in the origin meanwhile. An entry that is dated in the future shows that the clock has stepped
 * back, so it is inherited.
 */
export function lastInherited(origin: Journal, forkedAt: number, now: number): number {
  return origin.findLast(({ written }) => written <= forkedAt || written > now)?.id ?? 0
}

/**
 * The first undone message, and when it was created. An undo is only staged until the next prompt: its messages stay in
 * the transcript, and a redo can bring them back.
 */
export interface StagedUndo {
  readonly message: string
  readonly time: number
}

/** Returns the entries that the user sees during an undo, and the last reply that is neither undone nor hidden. */
export function visibleDuring(
  undo: StagedUndo | undefined,
  journal: Journal,
  transcript: Transcript,
): { readonly journal: Journal; readonly lastReply: Anchor | undefined } {
  const first = undo ? transcript.findIndex(({ id }) => id === undo.message) : transcript.length
  // The undo reaches back before the summary, to a message of which we know only the time.
  if (undo && first < 0) {
    const shown = new Set(transcript.map((message) => message.id))
    const survives = ({ anchor }: Entry): boolean => !anchor || (!shown.has(anchor.message) && anchor.time < undo.time)
    return { journal: journal.filter(survives), lastReply: undefined }
  }
  const kept = transcript.slice(0, first)
  const undone = new Set(transcript.slice(first).map((message) => message.id))
  return {
    journal: undo ? journal.filter(({ anchor }) => !anchor || !undone.has(anchor.message)) : journal,
    lastReply: anchorsOf(kept)[kept.findLastIndex((message) => message.role !== "user")],
  }
}
