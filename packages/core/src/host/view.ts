// A session's list, as the user's interfaces get it.
import type { Item, Items, Skipped } from "../list/item.ts"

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
  /** The plan's latest run, or the writing of the plan. The plugin adds it to an answer, and no notice has it. */
  readonly run?: RunView
}

/** Every text is one line that is safe to show. */
export interface RunView {
  /** The plan, by the path that links it. */
  readonly file: string
  /** `ready` is a plan that the model has written. `unfinished` is a run that has left something for the user. */
  readonly phase: "planning" | "ready" | "running" | "finished" | "unfinished" | "failed"
  /** Such as "Running TODO.md, 1 of 3 done". */
  readonly title: string
  /** What it is doing and for how long, or how it ended. */
  readonly detail: string
  /** Absent for as long as it works. */
  readonly endedAt?: number
  /** The questions in the plan that have no answer yet. */
  readonly questions: ReadonlyArray<{ readonly item: string; readonly text: string }>
  /** What the run knows of the list's items and their boxes do not say, such as which one is being worked on. */
  readonly marks: ReadonlyArray<Pick<Item, "number" | "status" | "note" | "verified">>
}

/** What the user is shown before a run starts. */
export interface RunPreview {
  readonly file: string
  readonly openItems: number
  /** Every check in the plan, exactly as the shell would get it. */
  readonly commands: ReadonlyArray<string>
  /** The plan's last run was given flags in a shell, such as `--worktree`, and this one will have none. */
  readonly dropsFlags?: boolean
}

export function isAtWork(run: RunView | undefined): boolean {
  return run !== undefined && run.endedAt === undefined
}

/** Returns the list to draw. A run's marks are never stored, so the session never writes them to the plan. */
export function listWithMarks({ list, run }: View): Items {
  const marks = new Map(run?.marks.map((mark) => [mark.number, mark]))
  return marks.size === 0 ? list : list.map((item) => ({ ...item, ...marks.get(item.number) }))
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
