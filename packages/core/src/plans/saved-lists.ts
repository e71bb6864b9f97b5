// Finds a project's saved lists: each session's current list, and those that were set aside. They are read from the
// journals, so setting aside and resuming follow undo and fork like any other edit.
import * as Effect from "effect/Effect"
import type { Offer } from "../host/view.ts"
import { currentEntry, isDelegated, lastRealEdit } from "../journal/journal.ts"
import type { List } from "../list/item.ts"
import { isRequiredOpen, openItems } from "../list/tree.ts"
import type { Author, Entry, Journal, ListEntry } from "../storage/entry.ts"
import { fingerprintOf } from "../storage/format.ts"
import { Store, sessionOf } from "../storage/store.ts"

/** How many of a project's sessions are looked through, from the most recently edited. */
export const SESSIONS_SEARCHED = 30

export interface SavedList {
  readonly entry: ListEntry
  readonly list: List
  readonly isSetAside: boolean
  /** Who replaced the list, if it was set aside. */
  readonly setAsideBy?: Author | undefined
  /** When it was last edited, in milliseconds. */
  readonly edited: number
  /** It was resumed after it was saved, in this session or another. */
  readonly wasResumed: boolean
}

/**
 * The lists of these journals, the newest first. `others` are entries of other sessions, which may have resumed some.
 */
export const readSavedLists = Effect.fnUntraced(function* (journals: ReadonlyArray<Journal>, others: Journal = []) {
  const store = yield* Store
  const loads = [...journals.flat(), ...others].flatMap((entry) => (entry.kind === "loaded" ? entry : []))
  const saved: Array<SavedList> = []
  for (const { since, lastEdit, ...candidate } of journals.flatMap(candidatesIn).sort((a, b) => b.since - a.since)) {
    const list = yield* store.readList(candidate.entry)
    if (!list?.items.length) continue
    const later = loads.filter(({ id }) => id > since)
    // An unrelated chat can change a list after it was resumed, by following its file or starting its first item. So we
    // also compare the list as it was at its last real edit.
    const asEdited = later.length > 0 ? ((yield* store.readList(lastEdit)) ?? list) : list
    const wasResumed = later.some(({ text }) => [list, asEdited].map(fingerprintOf).includes(text))
    saved.push({ ...candidate, list, wasResumed })
  }
  return saved
})

/** Keeps the lists that can be resumed. Of equal lists, as in forks, or lists of one file, only the newest is kept. */
export function resumable(saved: ReadonlyArray<SavedList>): ReadonlyArray<SavedList> {
  const seen = new Set<string>()
  return saved.filter(({ list, wasResumed }) => {
    const key = list.file ?? fingerprintOf(list)
    return !wasResumed && !seen.has(key) && seen.add(key) && list.items.some(isRequiredOpen)
  })
}

/** What a session can resume: its own set-aside lists first, then the project's other unfinished ones. */
export const readResumable = Effect.fnUntraced(function* (journal: Journal) {
  const own = journal[0]?.sessionKey
  const project = isDelegated(journal) ? [] : yield* (yield* Store).readProjectJournals(SESSIONS_SEARCHED)
  const saved = yield* readSavedLists([journal, ...project.filter((other) => other[0]?.sessionKey !== own)])
  const isOwn = ({ entry }: SavedList): boolean => entry.sessionKey === own
  // The session's current list goes first, so that copies of it elsewhere are not offered either.
  const ordered = [...saved.filter(isOwn), ...saved.filter((other) => !isOwn(other))]
  return resumable(ordered).filter((other) => other.isSetAside || !isOwn(other))
})

/**
 * Returns the session's own set-aside lists that can be resumed. Every edit calls this, so it avoids reading other
 * sessions' whole journals.
 */
export const readSetAside = Effect.fnUntraced(function* (journal: Journal) {
  const first = journal.find(({ kind }) => kind === "aside")
  if (!first) return []
  const loads = yield* (yield* Store).readProjectLoads(first.id)
  const others = loads.filter(({ sessionKey }) => sessionKey !== first.sessionKey)
  return resumable(yield* readSavedLists([journal], others)).filter(({ isSetAside }) => isSetAside)
})

/** A plan comes back after a side task if the user linked it and the model set it aside. */
export function returnsByItself({ list, setAsideBy }: SavedList): boolean {
  return list.linkedByUser === true && setAsideBy === "model"
}

export function toOffer({ entry, list: { items, file }, isSetAside, edited }: SavedList): Offer {
  return {
    entry: entry.id,
    session: sessionOf(entry.sessionKey),
    isSetAside,
    first: (openItems(items)[0] ?? items[0])?.content ?? "",
    open: items.filter(isRequiredOpen).length,
    total: items.length,
    ...(file && { file }),
    time: edited,
  }
}

interface Candidate extends Omit<SavedList, "list" | "wasResumed"> {
  readonly lastEdit: Entry
  /** The id of the entry that last edited the list, or set it aside. */
  readonly since: number
}

/** A journal's current list, and those that it has set aside. */
function candidatesIn(journal: Journal): ReadonlyArray<Candidate> {
  const current = currentEntry(journal)
  const setAside = journal.flatMap((marker, position) => {
    if (marker.kind !== "aside") return []
    const entry = currentEntry(journal.filter((other) => other.kind === "list" && other.rank === marker.rank))
    if (!entry || entry === current) return []
    const setAsideBy = journal.slice(position).find((other) => other.kind === "list")?.author
    return [{ entry, lastEdit: entry, since: marker.id, isSetAside: true, setAsideBy, edited: entry.written }]
  })
  const edit = lastRealEdit(journal)
  if (!current || !edit) return setAside
  return [...setAside, { entry: current, lastEdit: edit, since: edit.id, isSetAside: false, edited: edit.written }]
}
