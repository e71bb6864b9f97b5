// The dock of OpenCode 1's web and desktop apps. Each list is copied into the host's table a moment after it changed.
// By then the next request is under way, so the host does that work while it would be waiting for the model.
import { blockedReason, countSkipped, present } from "#core/display"
import type { View } from "#core/host/view"
import { oneLine, shorten } from "#core/list/plain"
import { byNumber, isOpen } from "#core/list/tree"
import { Recent } from "#core/recent"
import { HostTable, type TableRow } from "./host-table.ts"

/** Returns the list to show, or undefined if it cannot be read. `undoneFrom` is the first message under a staged undo. */
type ReadView = (session: string, undoneFrom: string | undefined) => Promise<Partial<View> | undefined>
type GetView = () => ReturnType<ReadView>

/** Milliseconds. */
const DELAY = 300
/** In characters. The dock is about six lines high, and one item must not fill it. */
const LONGEST_TEXT = 160
const LONGEST_NAME = 30
const DEEPEST = 6

export class Dock {
  readonly table = new HostTable()
  private readonly read: ReadView
  /** The first message under each session's staged undo. */
  private readonly undone = new Recent<string | undefined>()
  /** The last list that each session's dock was given. */
  private readonly shown = new Recent<Partial<View> | undefined>()
  /** What to write next for each session. A newer list takes the place of one that still waits. */
  private readonly waiting = new Map<string, GetView>()
  private timer: NodeJS.Timeout | undefined
  private writing = Promise.resolve()

  constructor(read: ReadView) {
    this.read = read
  }

  show(session: string, view: View): void {
    this.enqueue(session, async () => view)
  }

  refresh(session: string): void {
    this.enqueue(session, () => this.read(session, this.undone.get(session)))
  }

  /** A page that is loaded in the middle of a turn may never read the table, and then learns of the list only from a write. */
  repeat(session: string): void {
    if (!this.waiting.has(session) && this.shown.get(session)?.list?.some(isOpen))
      this.enqueue(session, async () => this.shown.get(session))
  }

  /** Staging an undo, and a redo, edit no list and so publish none. */
  onSessionUpdate(session: string, undoneFrom: string | undefined): void {
    if (undoneFrom === this.undone.get(session)) return
    this.undone.set(session, undoneFrom)
    this.refresh(session)
  }

  /** The host would refuse the rows of a deleted session, and that would look like the loss of its table. */
  forget(session: string): void {
    this.waiting.delete(session)
  }

  /** Writes what waits, after any write that is under way. */
  flush(): Promise<void> {
    clearTimeout(this.timer)
    this.timer = undefined
    const due = [...this.waiting]
    this.waiting.clear()
    this.writing = this.writing.then(async () => {
      for (const [session, getView] of due) {
        // An empty dock is better than one that may be wrong.
        const view = await getView()
        this.shown.set(session, view)
        await this.table.write(session, toRows(view ?? {}))
      }
    })
    return this.writing
  }

  private enqueue(session: string, getView: GetView): void {
    this.waiting.set(session, getView)
    this.timer ??= setTimeout(() => this.flush(), DELAY)
  }
}

/** The dock lets a long word, such as a path, run out of sight, unless it has places to break. */
function breakable(text: string): string {
  return text.replace(/\S{41,}/g, (word) => {
    const characters = Array.from(new Intl.Segmenter().segment(word), ({ segment }) => segment)
    return characters.map((character, at) => (at > 0 && at % 40 === 0 ? `\u200b${character}` : character)).join("")
  })
}

/** The dock is flat, and knows four statuses. So the rest is said in the text, with spaces that a page does not collapse. */
export function toRows({ list = [], skipped = [], fileProblem }: Partial<View>): ReadonlyArray<TableRow> {
  const numbered = byNumber(list)
  const nameOf = (number: number): string => `“${shorten(oneLine(numbered.get(number)?.content ?? ""), LONGEST_NAME)}”`
  return present(list).items.map((item, position) => {
    const { state, depth, status, priority = "medium" } = item
    const indent = depth > 0 ? `${"\u2003".repeat(Math.min(depth, DEEPEST) - 1)}↳ ` : ""
    const reason = shorten(blockedReason(item, nameOf), LONGEST_TEXT)
    const remarks = [
      item.optional && "optional",
      state === "verified" && "verified",
      state === "blocked" ? `blocked${reason && `: ${reason}`}` : reason,
      // A row of its own would be counted as an item. The dock strikes a settled row through, so a warning goes on an open one.
      position === Math.max(0, list.findIndex(isOpen)) && fileProblem && `⚠ ${oneLine(fileProblem)}`,
      position === list.length - 1 && skipped.length > 0 && `${countSkipped(skipped)} in the plan's file`,
    ].filter(Boolean)
    const text = [shorten(oneLine(item.content), LONGEST_TEXT), ...remarks].join(" — ")
    return { content: indent + breakable(text), status: status === "blocked" ? "pending" : status, priority }
  })
}
