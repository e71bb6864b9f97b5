// A list as JSON, for the database and the transcript alike. Whatever format 1 did not have is an optional key, and is
// left out where it can be: a list that uses nothing new is stored exactly as that format stored it.

import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Item, type Items, type List } from "../list/item.ts"
import { withGone } from "../list/linked.ts"
import { same } from "../list/same.ts"
import { byNumber } from "../list/tree.ts"

/** A longer list is stored as patches, so that storage grows with size plus edits, and not with their product. */
const LONGEST_STORED_WHOLE = 50

/** An item with no number has that of its position. */
const StoredItem = Schema.Struct({ ...Item.fields, number: Schema.optionalKey(Schema.Int) })

/** What a list has besides its items. With no `nextNumber`, it is one more than the highest. */
export const Details = Schema.Struct({
  nextNumber: Schema.optionalKey(Schema.Int),
  file: Schema.optionalKey(Schema.String),
  startsLater: Schema.optionalKey(Schema.Literal(true)),
  linkedByUser: Schema.optionalKey(Schema.Literal(true)),
  gone: Schema.optionalKey(Schema.Array(Item)),
})
export type Details = typeof Details.Type

export const StoredItems = Schema.Array(StoredItem)
export const Whole = Schema.Struct({ ...Details.fields, items: StoredItems })
export type Whole = typeof Whole.Type

export const Changes = Schema.Struct({
  /** The items that are new or different. */
  changed: Schema.Array(Item),
  /** All numbers, unless the items kept their order and new ones were only appended. */
  order: Schema.optionalKey(Schema.Array(Schema.Int)),
})
/** It has `gone` only where that has changed. */
export const Patch = Schema.Struct({ ...Details.fields, patch: Changes })
export type Patch = typeof Patch.Type

/** The whole list or, for a long one that has mostly stayed the same, what has changed since `previous`. */
export function encodeList(list: List, previous: List | undefined): Whole | Patch {
  const { items, nextNumber, ...rest } = list
  const details = nextNumber === numberAfter(items) ? rest : { ...rest, nextNumber }
  const patch = previous && items.length > LONGEST_STORED_WHOLE && changesSince(previous.items, items)
  if (patch && patch.changed.length * 2 < items.length) {
    const { gone = [], ...others } = details
    return same(gone, previous.gone ?? []) ? { ...others, patch } : { ...others, gone, patch }
  }
  return { ...details, items: items.map((item, at) => (item.number === at ? Struct.omit(item, ["number"]) : item)) }
}

export function decodeWhole({ items: stored, ...details }: Whole): List {
  const items = stored.map((item, position) => ({ number: position, ...item }))
  return { nextNumber: numberAfter(items), ...details, items }
}

export function applyPatch(previous: List, { patch, ...details }: Patch): List {
  const merged = byNumber([...previous.items, ...patch.changed])
  const items = patch.order ? patch.order.flatMap((number) => merged.get(number) ?? []) : [...merged.values()]
  return withGone({ nextNumber: numberAfter(items), ...details, items }, details.gone ?? previous.gone ?? [])
}

function changesSince(before: Items, after: Items): typeof Changes.Type {
  const earlier = byNumber(before)
  const changed = after.filter((item) => !same(item, earlier.get(item.number)))
  const onlyAppended = before.every((item, position) => item.number === after[position]?.number)
  return onlyAppended ? { changed } : { changed, order: after.map((item) => item.number) }
}

function numberAfter(items: Items): number {
  return Math.max(-1, ...items.map((item) => item.number)) + 1
}
