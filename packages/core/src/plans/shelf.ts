// The lists that a project has: each session's current one, and those that were set aside. They are read off the
// journals, so setting aside and resuming follow undo and fork like everything else.
import * as Effect from "effect/Effect"
import { currentEntry } from "../journal/journal.ts"
import type { List } from "../list/item.ts"
import { isOpen } from "../list/readiness.ts"
import type { Journal, ListEntry } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"

/** How many of a project's sessions are looked through, from the most recently edited. */
export const SESSIONS_SEARCHED = 30

export interface SavedList {
  readonly entry: ListEntry
  readonly list: List
  readonly isSetAside: boolean
  /** It was resumed after it was put here, in this session or another. */
  readonly wasResumed: boolean
}

export function fingerprintOf({ items }: List): string {
  return Bun.hash(JSON.stringify(items.map(({ number, content, status }) => [number, content, status]))).toString(36)
}

/** The lists of these journals, the newest first. */
export const readShelf = Effect.fnUntraced(function* (
  journals: ReadonlyArray<Journal>,
): Effect.fn.Return<ReadonlyArray<SavedList>, StoreError, Store> {
  const store = yield* Store
  const loads = journals.flat().filter((entry) => entry.kind === "loaded")
  const saved: Array<SavedList> = []
  for (const { entry, since, isSetAside } of journals.flatMap(placesIn).sort((a, b) => b.since - a.since)) {
    const list = yield* store.readList(entry)
    if (!list?.items.length) continue
    const later = loads.filter(({ id }) => id > since).map(({ fingerprint }) => fingerprint)
    saved.push({ entry, list, isSetAside, wasResumed: later.length > 0 && later.includes(fingerprintOf(list)) })
  }
  return saved
})

/** What may be resumed. Forks hold equal lists, and many sessions may link one file: only the newest of those counts. */
export function resumable(shelf: ReadonlyArray<SavedList>): ReadonlyArray<SavedList> {
  const seen = new Set<string>()
  return shelf.filter(({ list, wasResumed }) => {
    const key = list.file ?? fingerprintOf(list)
    return !wasResumed && !seen.has(key) && seen.add(key) && list.items.some(isOpen)
  })
}

export function isSubagent(journal: Journal): boolean {
  return journal.some((entry) => entry.kind === "subagent")
}

/** A journal's lists, each with the id of the entry that put it on the shelf. */
function placesIn(
  journal: Journal,
): ReadonlyArray<Pick<SavedList, "entry" | "isSetAside"> & { readonly since: number }> {
  const current = currentEntry(journal)
  const setAside = journal.flatMap((marker) => {
    if (marker.kind !== "aside") return []
    const entry = currentEntry(journal.filter((other) => other.kind === "list" && other.rank === marker.rank))
    return entry && entry !== current ? [{ entry, since: marker.id, isSetAside: true }] : []
  })
  return current ? [...setAside, { entry: current, since: current.id, isSetAside: false }] : setAside
}
