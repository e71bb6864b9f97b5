// An undo is only staged until the next prompt: its messages stay in the transcript, and a redo can bring them back.
// This file works out what the user sees meanwhile.

import type { Transcript } from "../host/host.ts"
import type { Anchor, Entry, Journal } from "../storage/entry.ts"
import { anchorsOf } from "./reconcile.ts"

/** The first undone message, and when it was created. */
export interface StagedUndo {
  readonly message: string
  readonly time: number
}

export interface Visible {
  readonly journal: Journal
  /** The last reply that is not undone, unless a summary hides it. */
  readonly lastReply: Anchor | undefined
}

export function visibleDuring(undo: StagedUndo | undefined, journal: Journal, transcript: Transcript): Visible {
  const first = undo ? transcript.findIndex(({ id }) => id === undo.message) : transcript.length
  // The undo reaches back before the summary, to a message of which we know only the time.
  if (undo && first < 0) {
    const shown = new Set(transcript.map((message) => message.id))
    const survives = ({ anchor }: Entry): boolean => !anchor || (!shown.has(anchor.message) && anchor.time < undo.time)
    return { journal: journal.filter(survives), lastReply: undefined }
  }
  const kept = transcript.slice(0, first)
  const undone = new Set(transcript.slice(first).map((message) => message.id))
  return {
    journal: undo ? journal.filter(({ anchor }) => !anchor || !undone.has(anchor.message)) : journal,
    lastReply: anchorsOf(kept)[kept.findLastIndex((message) => message.role !== "user")],
  }
}

/** Leaves out the entries with these ids. */
export function withoutUndone(journal: Journal, undone: ReadonlySet<number> | undefined): Journal {
  return undone ? journal.filter(({ id }) => !undone.has(id)) : journal
}
