// The data: an item and a list. Everything else in this folder is a pure function of them.
import * as Schema from "effect/Schema"

export const MAX_ITEMS = 500
export const MAX_CHARACTERS = 2000

export const Status = Schema.Literals(["pending", "in_progress", "blocked", "completed", "cancelled"])
export type Status = typeof Status.Type

export const Priority = Schema.Literals(["high", "medium", "low"])
export type Priority = typeof Priority.Type

/** What was done while an item was the active one. The model never sees it. */
export const WorkRecord = Schema.Struct({
  /** When its first step began, and how long its steps took together. */
  started: Schema.optionalKey(Schema.Finite),
  milliseconds: Schema.optionalKey(Schema.Finite),
  steps: Schema.optionalKey(Schema.Int),
  /** The first files that were changed, and whether there were more. */
  files: Schema.optionalKey(Schema.Array(Schema.String)),
  moreFiles: Schema.optionalKey(Schema.Boolean),
  /** The last command. It has no exit code if it timed out, was interrupted or denied, or ran in the background. */
  command: Schema.optionalKey(Schema.Struct({ text: Schema.String, exit: Schema.NullOr(Schema.Int) })),
  /** Each with the number of items that it left open. */
  subagents: Schema.optionalKey(Schema.Array(Schema.Struct({ title: Schema.String, open: Schema.Int }))),
  closedBy: Schema.optionalKey(Schema.Literals(["model", "user", "file", "check"])),
})
export type WorkRecord = typeof WorkRecord.Type

const flag = Schema.optionalKey(Schema.Literal(true))

/** What the file says of an item instead, since an edit that may have been the model's. It waits for the user to accept it. */
export const Unaccepted = Schema.Struct({
  ticked: flag,
  missing: flag,
  /** The box came while others went missing, as on another branch, and may go again when those return. */
  added: flag,
  optional: flag,
  cancelled: flag,
  content: Schema.optionalKey(Schema.String),
  checks: Schema.optionalKey(Schema.Array(Schema.String)),
})
export type Unaccepted = typeof Unaccepted.Type

/** What the user has changed of an item, and the file has yet to get. `oldText` is what a reworded item's box still says. */
const Unwritten = Schema.Struct({
  added: flag,
  removed: flag,
  status: flag,
  /** With `status`: the box is to lose its mark, since the status is back to one that only the session had. */
  unmarked: flag,
  checks: flag,
  oldText: Schema.optionalKey(Schema.String),
})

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
  /** Those of them that its box named when we last read it. */
  boxAfter: Schema.optionalKey(Schema.Array(Schema.Int)),
  /** The heading that it stands under. */
  group: Schema.optionalKey(Schema.String),
  /** Present if the item is a box of the linked file: how that box stood when we last read or wrote it. */
  ticked: Schema.optionalKey(Schema.Boolean),
  /** All the headings above its box, where `group` is not the only one. */
  headings: Schema.optionalKey(Schema.Array(Schema.String)),
  /** The status that is written beside its box, and the note that we wrote with it. */
  marked: Schema.optionalKey(Schema.Struct({ status: Status, note: Schema.optionalKey(Schema.String) })),
  unaccepted: Schema.optionalKey(Unaccepted),
  unwritten: Schema.optionalKey(Unwritten),
  /** Present if it may be left undone: nothing starts it, completes it or waits for it unasked. */
  optional: Schema.optionalKey(Schema.Literal(true)),
  /** The first of the shell commands that must pass before the model can complete it. Read them with `checksOfItem`. */
  verify: Schema.optionalKey(Schema.String),
  /** The others, which a release that knows only `verify` can ignore. */
  moreChecks: Schema.optionalKey(Schema.Array(Schema.String)),
  /** Present if the check is not the model's, which then cannot change it. */
  verifyBy: Schema.optionalKey(Schema.Literals(["user", "file"])),
  /** Present on an open item that the model has ticked: the commands that it closes on. */
  awaits: Schema.optionalKey(Schema.Array(Schema.String)),
  /** Present on a completed item whose checks had passed. */
  verified: Schema.optionalKey(Schema.Literal(true)),
  record: Schema.optionalKey(WorkRecord),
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
  /** It was edited in plan mode, so its next item starts once that is left. */
  readonly startsLater?: true
  /** Present if the user linked it. Such a plan comes back by itself after a side task. */
  readonly linkedByUser?: true
  /** The items whose boxes went away, the latest last. Each comes back with its box. */
  readonly gone?: Items
}

export const EMPTY: List = { items: [], nextNumber: 0 }
