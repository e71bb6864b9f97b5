// A list as JSON in format 2, for the database and the transcript alike. Values that can be worked out are left out,
// since a session stores its list again at every edit.

import { hash } from "node:crypto"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Item, type Items, type List } from "../list/item.ts"
import { withGone } from "../list/linked.ts"
import { same } from "../list/same.ts"
import { byNumber } from "../list/tree.ts"

/** A longer list is stored as patches, so that storage grows with size plus edits, and not with their product. */
const LONGEST_STORED_WHOLE = 50

/** An item's number is left out if it equals the item's position. */
const StoredItem = Schema.Struct({ ...Item.fields, number: Schema.optionalKey(Schema.Int) })

/** A list's fields besides its items. `nextNumber` is left out if it is one more than the highest number. */
const listFields = {
  nextNumber: Schema.optionalKey(Schema.Int),
  file: Schema.optionalKey(Schema.String),
  startsLater: Schema.optionalKey(Schema.Literal(true)),
  linkedByUser: Schema.optionalKey(Schema.Literal(true)),
  gone: Schema.optionalKey(Schema.Array(Item)),
}

const Changes = Schema.Struct({
  /** The items that are new or different. */
  changed: Schema.Array(Item),
  /** All numbers, unless the items kept their order and new ones were only appended. */
  order: Schema.optionalKey(Schema.Array(Schema.Int)),
})

/** A whole list, or a patch on the previous one. A patch has `gone` only if that has changed. */
export const StoredList = Schema.Union([
  Schema.Struct({ ...listFields, items: Schema.Array(StoredItem) }),
  Schema.Struct({ ...listFields, patch: Changes }),
])
export type StoredList = typeof StoredList.Type

/** The whole list or, for a long one that has mostly stayed the same, what has changed since `previous`. */
export function encodeList(list: List, previous: List | undefined): StoredList {
  const { items, nextNumber, ...rest } = list
  const details = nextNumber === numberAfter(items) ? rest : { ...rest, nextNumber }
  const patch = previous && items.length > LONGEST_STORED_WHOLE && changesSince(previous.items, items)
  if (patch && patch.changed.length * 2 < items.length) {
    const { gone = [], ...others } = details
    return same(gone, previous.gone ?? []) ? { ...others, patch } : { ...others, gone, patch }
  }
  return { ...details, items: items.map((item, at) => (item.number === at ? Struct.omit(item, ["number"]) : item)) }
}

/** Returns undefined for a patch that has no `previous` list to apply to. */
export function decodeList(stored: StoredList, previous: List | undefined): List | undefined {
  if ("items" in stored) {
    const items = stored.items.map((item, position) => ({ number: position, ...item }))
    return { nextNumber: numberAfter(items), ...stored, items }
  }
  if (!previous) return undefined
  const { patch, ...details } = stored
  const merged = byNumber([...previous.items, ...patch.changed])
  const items = patch.order ? patch.order.flatMap((number) => merged.get(number) ?? []) : [...merged.values()]
  return withGone({ nextNumber: numberAfter(items), ...details, items }, details.gone ?? previous.gone ?? [])
}

const parse = Schema.decodeUnknownOption(Schema.fromJsonString(StoredList))

/** Like `decodeList`, for JSON text. Returns undefined if the text is damaged. */
export function parseList(json: unknown, previous: List | undefined): List | undefined {
  const stored = Option.getOrUndefined(parse(json))
  return stored && decodeList(stored, previous)
}

const fingerprints = new WeakMap<Items, string>()

/** Equal for lists whose items have the same numbers, texts and statuses. It marks a list as resumed in any session. */
export function fingerprintOf({ items }: List): string {
  const fingerprint = fingerprints.get(items) ?? hash("sha256", outlineOf(items), "base64url")
  fingerprints.set(items, fingerprint)
  return fingerprint
}

/** The text that a fingerprint is the hash of. */
export function outlineOf(items: Items): string {
  return JSON.stringify(items.map(({ number, content, status }) => [number, content, status]))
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
