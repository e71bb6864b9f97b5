// Pure questions about a session's journal: which list is current, where a new one goes, and what the user has edited.
import type { Entry, Journal, ListEntry } from "../storage/entry.ts"
import { lastReply, type Message } from "./host.ts"

export function currentEntry(journal: Journal): ListEntry | undefined {
  let current: ListEntry | undefined
  for (const entry of journal) if (entry.kind === "list" && supersedes(entry, current)) current = entry
  return current
}

/** Ranks are equal only in format 1, where the user's edits share the rank of the list that they began from. */
function supersedes(later: ListEntry, earlier: ListEntry | undefined): boolean {
  if (!earlier) return true
  if (later.rank !== earlier.rank) return later.rank > earlier.rank
  return earlier.author === "model" || (later.anchor?.time ?? 0) >= (earlier.anchor?.time ?? 0)
}

/**
 * The rank of a list that builds on `base`. An edit made during a staged undo ranks between its base and the lists that
 * were undone, so that a redo brings those back.
 */
export function rankAbove(journal: Journal, base: ListEntry | undefined): number {
  const least = base?.rank ?? 0
  const undone = journal.flatMap((entry) => (entry.kind === "list" && entry.rank > least ? [entry.rank] : []))
  return undone.length > 0 ? (least + Math.min(...undone)) / 2 : Math.floor(least) + 1
}

/** Edits by the user that followed one another, as the lists before and after them. */
export interface EditSpan {
  readonly from: ListEntry | undefined
  readonly to: ListEntry
}

/** The user's edits since the last request that reported any. The model's running step knows nothing of them. */
export function unreportedEdits(journal: Journal): ReadonlyArray<EditSpan> {
  return editsAfter(journal, journal.findLast((entry) => entry.kind === "told")?.id ?? 0)
}

/** The same, with those that were reported in a request which the model has not answered, and which may be retried. */
export function unansweredEdits(journal: Journal, messages: ReadonlyArray<Message>): ReadonlyArray<EditSpan> {
  const unanswered = new Set(messages.slice(Math.max(lastReply(messages), 0)).map((message) => message.id))
  const answered = journal.findLast((entry) => entry.kind === "told" && !unanswered.has(entry.anchor?.message ?? ""))
  return editsAfter(journal, answered?.id ?? 0)
}

/** The journal as it was at the request that the last reply answered. */
export function beforeLastReply(journal: Journal, messages: ReadonlyArray<Message>): Journal {
  const reply = messages[lastReply(messages)]?.id
  const told = journal.findLast((entry) => entry.kind === "told")?.id ?? 0
  const isUnreportedEdit = (entry: Entry): boolean =>
    entry.kind === "list" && entry.author !== "model" && entry.id > told
  return journal.filter((entry) => entry.anchor?.message !== reply && !isUnreportedEdit(entry))
}

function editsAfter(journal: Journal, entryID: number): ReadonlyArray<EditSpan> {
  const spans: Array<EditSpan> = []
  let current: ListEntry | undefined
  for (const entry of journal) {
    if (entry.kind !== "list" || !supersedes(entry, current)) continue
    if (entry.id > entryID && entry.author !== "model") {
      const continued = current && spans.at(-1)?.to === current ? spans.pop() : undefined
      spans.push({ from: continued ? continued.from : current, to: entry })
    }
    current = entry
  }
  return spans
}
