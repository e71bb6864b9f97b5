// A session's journal. Each entry is attached to a message, called its anchor, and is dropped if that message is
// undone.
import type { List } from "../list/item.ts"

export interface Anchor {
  readonly message: string
  /**
   * When the message was created. A fork gives its copies new ids, so they are matched by this time. Messages of the
   * same millisecond differ by thousandths. Until the transcript has been read, this is when the entry was written.
   */
  readonly time: number
}

/**
 * Who changed a list. `file` means an outside edit of the linked file, and `check` a claim whose check passed. `plugin`
 * means our own bookkeeping, which is not reported to the model.
 */
export const AUTHORS = ["model", "user", "file", "check", "plugin"] as const
export type Author = (typeof AUTHORS)[number]

type Content =
  /** The list after an edit. The one with the highest rank is the current list. */
  | { readonly kind: "list"; readonly author: Author; readonly rank: number }
  /** The list with this rank was set aside. */
  | { readonly kind: "aside"; readonly rank: number }
  /** The next list was resumed or linked. `text` is its fingerprint: earlier lists with it are no longer offered. */
  | { readonly kind: "loaded"; readonly text: string }
  /** The next list comes from a call that changed nothing. */
  | { readonly kind: "unchanged" }
  /**
   * The session belongs to a subagent, or to one job of `opencode-todo run`. Other sessions cannot resume its list.
   * Format 1 stored both as `subagent`, so treat the two alike.
   */
  | { readonly kind: "subagent" | "run" }
  /**
   * Text that was added to the message, and is added again in later requests. A `handoff` names the items that a
   * subagent left open, and a `near-miss` explains why a run of a check did not count.
   */
  | { readonly kind: "reminder" | "handoff" | "near-miss"; readonly text: string }
  /** A check passed in this reply. `text` is JSON with the command, the folder and the state of the repository. */
  | { readonly kind: "pass"; readonly text: string }
  /** The request that ended with this message reported the user's edits so far to the model. */
  | { readonly kind: "reported" }
  /** A compaction began after the message. */
  | { readonly kind: "compacting" }
  /** The message is a summary, and hides the messages of all earlier entries. */
  | { readonly kind: "summary" }

/** A stored entry. It does not hold its list, which is large: `Store.readList` loads that when it is needed. */
export type Entry = Content & {
  /** Rises in the order of writing, across all sessions. */
  readonly id: number
  /** The key of its session's row. */
  readonly sessionKey: string
  /** Absent for an edit that was made before the first reply. No undo takes such an edit back. */
  readonly anchor: Anchor | undefined
  readonly written: number
  /** Whether its list is stored as the changes since the session's previous list. */
  readonly isPatch: boolean
}

export type ListEntry = Extract<Entry, { kind: "list" }>

/** In the order of writing. */
export type Journal = ReadonlyArray<Entry>

/** If `time` is left out, the next sync with the transcript fills it in. */
export type NewAnchor = { readonly message: string; readonly time?: number } | undefined

export type NewEntry = (
  | Exclude<Content, { kind: "list" }>
  | (Extract<Content, { kind: "list" }> & { readonly list: List })
) & { readonly anchor: NewAnchor }

/** The store writes these changes in one transaction. */
export interface JournalChanges {
  readonly drop?: Journal
  /** Entries with a new anchor, or a `compacting` that has become a `summary`. */
  readonly update?: Journal
  readonly add?: ReadonlyArray<NewEntry>
  /** The journal that the changes are based on. If an entry has been added since, the write fails with a conflict. */
  readonly basis?: Journal
}
