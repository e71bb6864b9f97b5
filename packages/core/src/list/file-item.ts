// What reading a plan gives: its boxes, and the lines that were passed over.
import * as Schema from "effect/Schema"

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

/** A line that only looks like a box, a check or a dependency. `text/files.ts` has the message for each reason. */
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
