// Pure functions that turn a proposed list into the entries that the journal gains.
import * as Struct from "effect/Struct"
import { lastRealEdit, rankAbove } from "../journal/journal.ts"
import type { Item, List } from "../list/item.ts"
import { type Evidence, holdToChecks, startNext } from "../list/progress.ts"
import { same } from "../list/same.ts"
import { byNumber } from "../list/tree.ts"
import { pairByText } from "../list/wording.ts"
import { withClosers } from "../records/records.ts"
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

/** No item starts in plan mode. A list that is edited there is marked, and starts at the first step outside it. */
export function withNextStarted(before: List, list: List, startsNext: boolean | undefined, planning: boolean): List {
  if (planning) return !same(list, before) && startNext(list) !== list ? { ...list, startsLater: true } : list
  return startsNext ? startNext(Struct.omit(list, ["startsLater"])) : list
}

/** What a change builds on. */
export interface Base {
  readonly whole: Journal
  /** The part of `whole` that no staged undo hides. */
  readonly journal: Journal
  /** The current list, and its entry if it has one. */
  readonly list: List
  readonly entry: ListEntry | undefined
}

export function changesFor(base: Base, transition: Transition, author: Author, anchor: NewAnchor): JournalChanges {
  const { whole, entry, list: before } = base
  const { list: edited, setsAside, loaded, revisions = [] } = transition
  const add = revisions.map((revision): NewEntry => ({ ...revision, kind: "list", author: "plugin", anchor }))
  const closer = author === "plugin" || loaded ? undefined : author
  const list = { ...edited, items: withClosers(before.items, edited.items, closer) }
  const sameReply = author === "model" && entry?.author === "model" && entry.anchor?.message === anchor?.message
  const unchanged = author === "model" && !setsAside && !loaded && same(list, before)
  const onlyRevises = revisions.length > 0 && same(edited, before)
  if (sameReply && unchanged) return {}
  if (setsAside && entry) add.push({ kind: "aside", anchor, rank: entry.rank })
  if (loaded) add.push({ kind: "loaded", anchor, text: fingerprintOf(loaded) })
  if (unchanged) add.push({ kind: "unchanged", anchor })
  if (!onlyRevises) add.push({ kind: "list", author, anchor, rank: rankAbove(whole, entry), list })
  // A reply's calls are undone together, so the list after its last edit is the only one to keep.
  return { basis: whole, add, drop: sameReply && !setsAside && entry === lastRealEdit(whole) ? [entry] : [] }
}
