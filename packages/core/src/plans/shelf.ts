// The lists that a project has: each session's current one, and those that were set aside. They are read off the
// journals, so setting aside and resuming follow undo and fork like everything else.

import * as Effect from "effect/Effect"
import type { Offer } from "../host/view.ts"
import { currentEntry, isSubagent, lastRealEdit } from "../journal/journal.ts"
import type { List } from "../list/item.ts"
import { isOpen, openItems } from "../list/readiness.ts"
import type { Journal, ListEntry } from "../storage/entry.ts"
import { sessionOf } from "../storage/sessions.ts"
import { Store } from "../storage/store.ts"
import { fingerprintOf } from "./fingerprint.ts"

/** How many of a project's sessions are looked through, from the most recently edited. */
export const SESSIONS_SEARCHED = 30

export interface SavedList {
  readonly entry: ListEntry
  readonly list: List
  readonly isSetAside: boolean
  /** When it was last edited, in milliseconds. */
  readonly edited: number
  /** It was resumed after it was saved, in this session or another. */
  readonly wasResumed: boolean
}

/** The lists of these journals, the newest first. `others` are entries of other sessions, which may have resumed some. */
export const readSavedLists = Effect.fnUntraced(function* (journals: ReadonlyArray<Journal>, others: Journal = []) {
  const store = yield* Store
  const loads = [...journals.flat(), ...others].filter((entry) => entry.kind === "loaded")
  const saved: Array<SavedList> = []
  for (const { since, ...place } of journals.flatMap(placesIn).sort((a, b) => b.since - a.since)) {
    const list = yield* store.readList(place.entry)
    if (!list?.items.length) continue
    const wasResumed = loads.some(({ id, fingerprint }) => id > since && fingerprint === fingerprintOf(list))
    saved.push({ ...place, list, wasResumed })
  }
  return saved
})

/** What may be resumed. Forks hold equal lists, and many sessions may link one file: only the newest of those counts. */
export function resumable(saved: ReadonlyArray<SavedList>): ReadonlyArray<SavedList> {
  const seen = new Set<string>()
  return saved.filter(({ list, wasResumed }) => {
    const key = list.file ?? fingerprintOf(list)
    return !wasResumed && !seen.has(key) && seen.add(key) && list.items.some(isOpen)
  })
}

/** What a session can resume: its own set-aside lists first, then the project's other unfinished ones. */
export const readResumable = Effect.fnUntraced(function* (journal: Journal) {
  const own = journal[0]?.sessionKey
  const project = isSubagent(journal) ? [] : yield* (yield* Store).readProjectJournals(SESSIONS_SEARCHED)
  const saved = yield* readSavedLists([journal, ...project.filter((other) => other[0]?.sessionKey !== own)])
  const isOwn = ({ entry }: SavedList): boolean => entry.sessionKey === own
  // The session's current list goes first, so that copies of it elsewhere are not offered either.
  const ordered = [...saved.filter(isOwn), ...saved.filter((other) => !isOwn(other))]
  return resumable(ordered).filter((other) => other.isSetAside || !isOwn(other))
})

/** The first of those alone, without reading the project's other journals. Every edit asks for them. */
export const readSetAside = Effect.fnUntraced(function* (journal: Journal) {
  const first = journal.find(({ kind }) => kind === "aside")
  if (!first) return []
  const loads = yield* (yield* Store).readProjectLoads(first.id)
  const others = loads.filter(({ sessionKey }) => sessionKey !== first.sessionKey)
  return resumable(yield* readSavedLists([journal], others)).filter(({ isSetAside }) => isSetAside)
})

export function toOffer({ entry, list: { items, file }, isSetAside, edited }: SavedList): Offer {
  return {
    entry: entry.id,
    session: sessionOf(entry.sessionKey),
    isSetAside,
    first: (openItems(items)[0] ?? items[0])?.content ?? "",
    open: items.filter(isOpen).length,
    total: items.length,
    ...(file && { file }),
    time: edited,
  }
}

/** A journal's lists, each with the id of the entry that last edited it or set it aside. */
function placesIn(
  journal: Journal,
): ReadonlyArray<Omit<SavedList, "list" | "wasResumed"> & { readonly since: number }> {
  const current = currentEntry(journal)
  const setAside = journal.flatMap((marker) => {
    if (marker.kind !== "aside") return []
    const entry = currentEntry(journal.filter((other) => other.kind === "list" && other.rank === marker.rank))
    return entry && entry !== current ? [{ entry, since: marker.id, isSetAside: true, edited: entry.written }] : []
  })
  const edit = lastRealEdit(journal)
  if (!current || !edit) return setAside
  return [...setAside, { entry: current, since: edit.id, isSetAside: false, edited: edit.written }]
}
