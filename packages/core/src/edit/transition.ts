// What the journal gains when a list is followed by another.

import { rankAbove } from "../journal/journal.ts"
import type { List } from "../list/item.ts"
import { fingerprintOf } from "../plans/shelf.ts"
import { withClosers } from "../records/attribution.ts"
import type { Author, Journal, JournalChanges, ListEntry, NewAnchor, NewEntry } from "../storage/entry.ts"

export interface Transition {
  readonly list: List
  /** The list before is kept, to be resumed. */
  readonly setsAside?: boolean
  /** The list, as it was stored, that this one was resumed or linked from. */
  readonly loaded?: List | undefined
}

/** The list that is followed, and its entry if it has one. */
export interface Base {
  readonly entry: ListEntry | undefined
  readonly list: List
}

export function changesFor(
  journal: Journal,
  { entry: base, list: before }: Base,
  { list: edited, setsAside, loaded }: Transition,
  by: { readonly author: Author; readonly anchor: NewAnchor },
): JournalChanges {
  const { author, anchor } = by
  const closer = author === "plugin" || loaded ? undefined : author
  const list = { ...edited, items: withClosers(before.items, edited.items, closer) }
  const add: Array<NewEntry> = []
  if (setsAside && base) add.push({ kind: "aside", anchor, rank: base.rank })
  if (loaded) add.push({ kind: "loaded", anchor, fingerprint: fingerprintOf(loaded) })
  add.push({ kind: "list", author, anchor, rank: rankAbove(journal, base), list })
  // A reply's calls are undone together, so the list after its last call is the only one to keep.
  const sameReply = author === "model" && base?.author === "model" && base.anchor?.message === anchor?.message
  return { basis: journal, add, drop: sameReply && !setsAside ? [base] : [] }
}
