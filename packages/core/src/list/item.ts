// The data: an item, a list, a file's box, and why an edit may not apply. The rest of this folder is pure functions.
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

/** Changes to an item's box that the model may have made. They apply to the item only once the user accepts them. */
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

/**
 * What the user has changed of an item, and the file has yet to get. `oldText` is what a reworded item's box still
 * says.
 */
const Unwritten = Schema.Struct({
  added: flag,
  removed: flag,
  status: flag,
  /** Set with `status` after an undo to a status that was never in the file. The box then loses its written status. */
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
  /** The numbers in `after` that came from the item's box. */
  boxAfter: Schema.optionalKey(Schema.Array(Schema.Int)),
  /** The heading above the item. */
  group: Schema.optionalKey(Schema.String),
  /** Present if the item is a box of the linked file: how that box stood when we last read or wrote it. */
  ticked: Schema.optionalKey(Schema.Boolean),
  /** All the headings above its box, where `group` is not the only one. */
  headings: Schema.optionalKey(Schema.Array(Schema.String)),
  /** The status that is written beside its box, and the note that we wrote with it. */
  marked: Schema.optionalKey(Schema.Struct({ status: Status, note: Schema.optionalKey(Schema.String) })),
  unaccepted: Schema.optionalKey(Unaccepted),
  unwritten: Schema.optionalKey(Unwritten),
  /** Present if the item may be left undone. It is never started, completed or waited for automatically. */
  optional: Schema.optionalKey(Schema.Literal(true)),
  /** The shell commands that must all pass before the model can complete it. Never empty. */
  checks: Schema.optionalKey(Schema.Array(Schema.String)),
  /** Present if the user or the file set the checks. The model cannot change them then. */
  checksBy: Schema.optionalKey(Schema.Literals(["user", "file"])),
  /**
   * Present on a claim, which is an open item that the model has ticked: the commands that must pass to complete it.
   */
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

/** Why an edit cannot be applied to a list. `text/refusals.ts` puts each into words. */
export type Problem =
  | { readonly kind: "tooMany"; readonly total: number }
  | { readonly kind: "noSuchNumber"; readonly number: number }
  | { readonly kind: "noSuchName"; readonly name: string }
  | { readonly kind: "ambiguousName"; readonly name: string; readonly numbers: ReadonlyArray<number> }
  | { readonly kind: "numberAndTextDisagree"; readonly number: number; readonly name: string }
  | { readonly kind: "cycle"; readonly number: number }
  | { readonly kind: "movedIntoItself"; readonly number: number }
  | { readonly kind: "replacementOfOneItem" }
  | { readonly kind: "belongsToFile"; readonly file: string }
  | { readonly kind: "changedMeanwhile" }

/** A box of a file. `parent` and `after` are positions among the boxes. Lines count from 1. */
export interface FileItem {
  readonly content: string
  readonly ticked: boolean
  /** Its number in an ordered list, or at the start of its text. It is a label too. */
  readonly ordinal?: number
  /** Its own text is struck out, whether or not it is ticked. `content` is given without the strike. */
  readonly isStruck?: true | undefined
  /** Written `[ ]*`, under a heading such as "Optional", or a sub-step of a box that is. */
  readonly optional: boolean
  readonly parent: number | undefined
  /** The headings above it, outermost first. If a heading has a box, only its text is given. */
  readonly headings: ReadonlyArray<string>
  /** The nearest heading that has no box. */
  readonly group: string | undefined
  /** Commands that must all pass. */
  readonly checks: ReadonlyArray<string>
  /** The lines under the box, without its sub-steps, note and checks. Empty if there are none. */
  readonly details: string
  /**
   * The status written beside an open box, as in an export. A struck-out box is cancelled, and so are its open
   * sub-steps.
   */
  readonly status?: "in_progress" | "blocked" | "cancelled" | undefined
  readonly note?: string | undefined
  /** The boxes that it waits for, with their sub-steps. Its own sub-steps wait with it. There may be circles. */
  readonly after?: ReadonlyArray<number> | undefined

  readonly line: number
  /** The last line of its text, note, checks or details. Sub-steps may follow. */
  readonly lastLine: number
  /** The lines that its checks and its note are written on. */
  readonly checkLines: ReadonlyArray<number>
  readonly noteLines: ReadonlyArray<number>
  /** The check lines that hold other words besides their commands. */
  readonly remarkLines: ReadonlyArray<number>
  /** The character between the brackets, or "" for "[]". `offset` is its index in the source. */
  readonly mark: string
  readonly offset: number
  /** Where its text after the box starts and ends in the source, with any wrapped lines and our own comment. */
  readonly textStart: number
  readonly textEnd: number
}

/** A line that only looks like a box, a check or a dependency. `display.ts` has the message for each reason. */
export const Skipped = Schema.Struct({
  line: Schema.Int,
  reason: Schema.Literals([
    "boxInCode",
    "boxHidden",
    "boxWithoutText",
    "boxOutsideList",
    "checkInCode",
    "checkWithoutBox",
    "checkWithoutCommand",
    "checkPartlyRead",
    "checkNotUnderstood",
    "unknownDependency",
    "circularDependency",
  ]),
})
export type Skipped = typeof Skipped.Type

/**
 * Whether the line holds a command that was meant as a check and will not be run. A manual step or an example does not.
 */
export function isUnreadCheck({ reason }: Skipped): boolean {
  return reason === "checkWithoutBox" || reason === "checkPartlyRead" || reason === "checkNotUnderstood"
}
