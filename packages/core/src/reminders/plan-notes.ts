// What a reminder says of a linked file beyond its items: details, and skipped lines.

import type { Message } from "../host/host.ts"
import type { Skipped } from "../list/file-item.ts"
import type { Entry, Journal } from "../storage/entry.ts"
import type { OutsideChanges } from "../text/reminders.ts"

export interface PlanNotes {
  readonly details: ReadonlyArray<string>
  readonly skipped: ReadonlyArray<Skipped>
}

/** The part of a reminder's input that these rules read. */
interface NotesInput {
  readonly planNotes: PlanNotes
  readonly journal: Journal
  readonly messages: ReadonlyArray<Message>
  readonly outsideChanges: ReadonlyArray<OutsideChanges> | undefined
  readonly appendOnly: boolean
}

/** A model may mark any number of items as in progress. */
const MOST_AT_ONCE = 6

/**
 * Details are given unless the request holds them already. That one rule covers every way in which an item starts, and
 * also a compaction, an undo and an edit of the file.
 */
export function missingDetails({ planNotes, journal, messages, appendOnly }: NotesInput): ReadonlyArray<string> {
  const holds = (entry: Entry, text: string): boolean =>
    entry.kind === "reminder" &&
    entry.text.includes(text) &&
    messages.findLastIndex(({ id }) => id === entry.anchor?.message) >= 0
  return planNotes.details
    .filter((text) => !appendOnly || journal.findLastIndex((entry) => holds(entry, text)) < 0)
    .slice(0, MOST_AT_ONCE)
}

/** A model that links a file is told in the result. Otherwise it is told when the list is new to it. */
export function untoldSkipped({ planNotes, outsideChanges }: NotesInput, wasShown: boolean): PlanNotes["skipped"] {
  const isNew = outsideChanges?.some(
    ({ by, changes }) => by === "user" && changes.every(({ kind }) => kind === "added"),
  )
  return isNew || !wasShown ? planNotes.skipped : []
}
