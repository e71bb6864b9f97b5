// The data: an item and a list. Everything else in this folder is a pure function of them.
import * as Schema from "effect/Schema"

export const MAX_ITEMS = 500
export const MAX_CHARACTERS = 2000

export const Status = Schema.Literals(["pending", "in_progress", "blocked", "completed", "cancelled"])
export type Status = typeof Status.Type

export const Priority = Schema.Literals(["high", "medium", "low"])
export type Priority = typeof Priority.Type

/** Text is kept as it was written. Whatever shows it makes it harmless first: see `plain.ts`. */
export const Item = Schema.Struct({
  /** The item's identity, which the tools call `index`. Only replacing the list gives it another. */
  number: Schema.Int,
  content: Schema.String,
  status: Status,
  priority: Schema.optionalKey(Priority),
  activeForm: Schema.optionalKey(Schema.String),
  note: Schema.optionalKey(Schema.String),
  /** The model's own name for the item. */
  id: Schema.optionalKey(Schema.String),
  /** The number of the item that this is a sub-step of. */
  parent: Schema.optionalKey(Schema.Int),
  /** The numbers of the items that must be settled first. */
  after: Schema.optionalKey(Schema.Array(Schema.Int)),
  /** The heading that it stands under. */
  group: Schema.optionalKey(Schema.String),
  /** Present if the item is a box of the linked file: how that box stood when we last read or wrote it. */
  ticked: Schema.optionalKey(Schema.Boolean),
})
export type Item = typeof Item.Type

/** In the order shown: each item is followed by its sub-steps. */
export type Items = ReadonlyArray<Item>

export interface List {
  readonly items: Items
  /** The number of the next new item. A deleted item's number is not given out again. */
  readonly nextNumber: number
  /** The linked checklist: its real path, relative to the project if it lies inside. */
  readonly file?: string
}

export const EMPTY: List = { items: [], nextNumber: 0 }
