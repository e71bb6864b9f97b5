// Pure functions that turn a proposed list into the entries that the journal gains.

import * as Struct from "effect/Struct"
import { lastRealEdit, rankAbove } from "../journal/journal.ts"
import { type Evidence, holdToChecks } from "../list/checks.ts"
import type { Item, List } from "../list/item.ts"
import { startNext } from "../list/progress.ts"
import { pairByText } from "../list/replace.ts"
import { same } from "../list/same.ts"
import { byNumber } from "../list/tree.ts"
import { withClosers } from "../records/attribution.ts"
import type { Author, Journal, JournalChanges, ListEntry, NewAnchor, NewEntry } from "../storage/entry.ts"
import { fingerprintOf } from "../storage/format.ts"

/** The list that a change proposes, and how it relates to the list before. */
export interface Transition {
  readonly list: List
  /** Whether the previous list is set aside, so that it can be resumed. */
  readonly setsAside?: boolean
  /** The list, as it was stored, that this one was resumed or linked from. */
  readonly loaded?: List | undefined
  /** Whether the items got new numbers. If so, they are matched to the previous items by their text. */
  readonly renumbered?: boolean
  /** If no item is in progress afterwards, the next one starts. */
  readonly startsNext?: boolean
  /** New states of lists that are set aside. They stay set aside. */
  readonly revisions?: ReadonlyArray<Revision>
}

/** It is stored with the rank of the set-aside list, so it replaces that list and does not become current. */
export interface Revision {
  readonly rank: number
  readonly list: List
}

/** A tick of the model's whose check has not passed becomes a claim. */
export function withTicksAsClaims(before: List, { list, loaded, renumbered }: Transition, evidence: Evidence): List {
  if (loaded) return list
  const byText = renumbered && pairByText(before.items, list.items)
  const numbered = byNumber(before.items)
  const earlier = (item: Item): Item | undefined => (byText ? byText.get(item) : numbered.get(item.number))
  return { ...list, items: holdToChecks(list.items, earlier, evidence) }
}

/**
 * No item starts in plan mode. A list that is edited there is marked, and starts at the first step outside that mode.
 */
export function withNextStarted(before: List, list: List, startsNext: boolean | undefined, planning: boolean): List {
  if (planning) return !same(list, before) && startNext(list) !== list ? { ...list, startsLater: true } : list
  return startsNext ? startNext(Struct.omit(list, ["startsLater"])) : list
}

/** The list that a change builds on, and its entry if it has one. */
export interface Base {
  readonly entry: ListEntry | undefined
  readonly list: List
}

export function changesFor(
  journal: Journal,
  { entry: base, list: before }: Base,
  { list: edited, setsAside, loaded }: Transition,
  { author, anchor }: { readonly author: Author; readonly anchor: NewAnchor },
): JournalChanges {
  const closer = author === "plugin" || loaded ? undefined : author
  const list = { ...edited, items: withClosers(before.items, edited.items, closer) }
  const sameReply = author === "model" && base?.author === "model" && base.anchor?.message === anchor?.message
  const unchanged = author === "model" && !setsAside && !loaded && same(list, before)
  if (sameReply && unchanged) return {}
  const add: Array<NewEntry> = []
  if (setsAside && base) add.push({ kind: "aside", anchor, rank: base.rank })
  if (loaded) add.push({ kind: "loaded", anchor, text: fingerprintOf(loaded) })
  if (unchanged) add.push({ kind: "unchanged", anchor })
  add.push({ kind: "list", author, anchor, rank: rankAbove(journal, base), list })
  // A reply's calls are undone together, so the list after its last edit is the only one to keep.
  return { basis: journal, add, drop: sameReply && !setsAside && base === lastRealEdit(journal) ? [base] : [] }
}

export function changesForRevisions(
  journal: Journal,
  revisions: ReadonlyArray<Revision>,
  anchor: NewAnchor,
): JournalChanges {
  return { basis: journal, add: revisions.map((revision) => ({ ...revision, kind: "list", author: "plugin", anchor })) }
}
