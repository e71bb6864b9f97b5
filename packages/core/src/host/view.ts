// A session's list, as the user's interfaces get it.
import type { Skipped } from "../list/file-item.ts"
import type { Items } from "../list/item.ts"

export interface View {
  readonly list: Items
  readonly file?: string
  /** The lines of that file that look like a box or a check, and were not taken for one. */
  readonly skipped?: ReadonlyArray<Skipped>
  /** Why that file cannot be read or written, for as long as that is so. */
  readonly fileProblem?: string
  /** Whether the last edit was the user's, which they can undo. Only an answer says so, and no notice does. */
  readonly canUndo?: boolean
  /** The id of the list's entry, by which another session can resume it. */
  readonly entry?: number
  /** What `resume` would bring back. */
  readonly resumable?: Offer
}

/** A list that can be resumed. */
export interface Offer {
  readonly entry: number
  readonly session: string
  readonly isSetAside: boolean
  /** The text of the first open item. */
  readonly first: string
  readonly open: number
  readonly total: number
  readonly file?: string
  /** When it was last edited, in milliseconds. */
  readonly time: number
}
