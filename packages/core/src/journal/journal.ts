// What a session's journal says: which list is current, where a new one goes, and what the user has edited.
import * as Effect from "effect/Effect"
import { lastReply, type Message } from "../host/host.ts"
import { type Change, changesBetween } from "../list/changes.ts"
import { EMPTY, type List } from "../list/item.ts"
import type { Options } from "../options.ts"
import type { Entry, Journal, ListEntry } from "../storage/entry.ts"
import { Store, type StoreError } from "../storage/store.ts"
import type { OutsideChanges } from "../text/reminders.ts"

export function currentEntry(journal: Journal): ListEntry | undefined {
  let current: ListEntry | undefined
  for (const entry of journal) if (entry.kind === "list" && supersedes(entry, current)) current = entry
  return current
}

/** Of two lists with one rank, the later counts. That is how a set-aside plan is updated without becoming current. */
function supersedes(later: ListEntry, earlier: ListEntry | undefined): boolean {
  return !earlier || later.rank >= earlier.rank
}

/** Returns the empty list if there is no entry, or if the entry is damaged. */
export const readList = (entry: ListEntry | undefined): Effect.Effect<List, StoreError, Store> =>
  entry ? Store.use((store) => Effect.map(store.readList(entry), (list) => list ?? EMPTY)) : Effect.succeed(EMPTY)

export const currentList = (journal: Journal): Effect.Effect<List, StoreError, Store> => readList(currentEntry(journal))

/**
 * Returns the rank for a list that builds on `base`. An edit during a staged undo ranks between its base and the undone
 * lists, so that a redo brings those back.
 */
export function rankAbove(journal: Journal, base: ListEntry | undefined): number {
  const least = base?.rank ?? 0
  const undone = journal.flatMap((entry) => (entry.kind === "list" && entry.rank > least ? [entry.rank] : []))
  return undone.length > 0 ? (least + Math.min(...undone)) / 2 : Math.floor(least) + 1
}

/** The list that was current when a reply made its first call. */
export function listBeforeReply(journal: Journal, reply: string): ListEntry | undefined {
  const first = journal.findIndex(
    (entry) => entry.kind === "list" && entry.author === "model" && entry.anchor?.message === reply,
  )
  return currentEntry(journal.slice(0, Math.max(first, 0)))
}

/**
 * Returns the newest list that the model, the user or a check changed, or else the list that the session started with.
 * New records, file edits and calls that changed nothing do not count, since they also happen in an unrelated chat.
 */
export function lastRealEdit(journal: Journal): Entry | undefined {
  const isReal = (entry: Entry, position: number): boolean =>
    entry.kind === "list" &&
    entry.author !== "plugin" &&
    entry.author !== "file" &&
    journal[position - 1]?.kind !== "unchanged"
  return journal.findLast(isReal) ?? journal.find((entry) => entry.kind === "list" && entry.author === "plugin")
}

/** The session was handed a part of the work: by its parent, or by `opencode-todo run`. */
export function isDelegated(journal: Journal): boolean {
  return journal.some((entry) => entry.kind === "subagent" || entry.kind === "run")
}

/**
 * Returns the `verify` option's command. It checks the whole task, so it does not apply to a subagent or a run's job.
 */
export function finalCheckOf({ verify }: Options, journal: Journal): string | undefined {
  return verify && !isDelegated(journal) ? verify.trim() : undefined
}

/** Consecutive edits by one author (the user, the file or a check), given as the lists before and after them. */
interface EditSpan {
  /** One of them set the list aside, or exchanged it for another. */
  readonly exchanged: boolean
  readonly from: ListEntry | undefined
  readonly to: ListEntry
}

/** The user's edits since the last request that reported any. The model's running step knows nothing of them. */
export function unreportedEdits(journal: Journal): ReadonlyArray<EditSpan> {
  return editsAfter(journal, journal.findLast((entry) => entry.kind === "reported")?.id ?? 0)
}

/** Like `unreportedEdits`, plus the edits reported in a request that has no reply yet, since it may be retried. */
export function unansweredEdits(journal: Journal, messages: ReadonlyArray<Message>): ReadonlyArray<EditSpan> {
  const unanswered = new Set(messages.slice(Math.max(lastReply(messages), 0)).map((message) => message.id))
  const answered = journal.findLast(
    (entry) => entry.kind === "reported" && !unanswered.has(entry.anchor?.message ?? ""),
  )
  return editsAfter(journal, answered?.id ?? 0)
}

/** The journal as it was at the request that the last reply answered. */
export function beforeLastReply(journal: Journal, messages: ReadonlyArray<Message>): Journal {
  const reply = messages[lastReply(messages)]?.id
  const reported = journal.findLast((entry) => entry.kind === "reported")?.id ?? 0
  return journal.filter((entry) => entry.anchor?.message !== reply && !(isOutsideEdit(entry) && entry.id > reported))
}

/** The newest edit, if it is the user's. */
export function lastUserEdit(journal: Journal): EditSpan | undefined {
  const last = successions(journal).findLast(({ to }) => to.author !== "plugin")
  return last?.to.author === "user" ? last : undefined
}

/** What the user, the linked file and checks have done to the list. */
export interface OutsideEdits {
  /** The list as the model last saw it. */
  readonly seen: List
  /** One for each author. */
  readonly byAuthor: ReadonlyArray<OutsideChanges>
  /** The whole list was set aside, or exchanged for another. */
  readonly exchanged: boolean
}

/** Returns undefined if there are no spans. */
export const readOutsideEdits = Effect.fnUntraced(function* (
  spans: ReadonlyArray<EditSpan>,
): Effect.fn.Return<OutsideEdits | undefined, StoreError, Store> {
  if (!spans[0]) return undefined
  const seen = yield* readList(spans[0].from)
  const exchange = spans.findLast((span) => span.exchanged)
  if (exchange) {
    // If the user did not exchange the list, a set-aside plan has come back by itself.
    const by = exchange.to.author === "user" ? "user" : "return"
    return { seen, exchanged: true, byAuthor: [{ by, file: seen.file, changes: [] }] }
  }
  const changes = new Map<OutsideChanges["by"], ReadonlyArray<Change>>()
  for (const { from, to } of spans) {
    const by = to.author === "user" || to.author === "check" ? to.author : "file"
    const found = changesBetween((yield* readList(from)).items, (yield* readList(to)).items)
    changes.set(by, [...(changes.get(by) ?? []), ...found])
  }
  return { seen, exchanged: false, byAuthor: [...changes].map(([by, changes]) => ({ by, file: seen.file, changes })) }
})

function isOutsideEdit(entry: Entry): boolean {
  return entry.kind === "list" && entry.author !== "model" && entry.author !== "plugin"
}

function editsAfter(journal: Journal, entryID: number): ReadonlyArray<EditSpan> {
  if (!journal.some((entry) => entry.id > entryID && isOutsideEdit(entry))) return []
  const spans: Array<EditSpan> = []
  for (const step of successions(journal).filter(({ to }) => to.id > entryID && isOutsideEdit(to))) {
    const last = spans.at(-1)
    const continues = last && last.to === step.from && last.to.author === step.to.author
    if (continues) spans.pop()
    spans.push(continues ? { from: last.from, to: step.to, exchanged: last.exchanged || step.exchanged } : step)
  }
  return spans
}

/** Each list that became the current one, with the list that it followed. */
function successions(journal: Journal): ReadonlyArray<EditSpan> {
  const found: Array<EditSpan> = []
  for (const [position, entry] of journal.entries()) {
    const from = found.at(-1)?.to
    if (entry.kind !== "list" || !supersedes(entry, from)) continue
    const marker = journal[position - 1]?.kind
    found.push({ from, to: entry, exchanged: marker === "aside" || marker === "loaded" })
  }
  return found
}
