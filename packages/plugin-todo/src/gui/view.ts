// What the desktop app's pill shows. The app loads pill.cjs alone, with none of our modules, so it is worked out here.
import { holdUp, summarise, whatTheFileHas } from "#core/describe"
import type { Status } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { present, type ShownItem, type State } from "#core/list/present"
import { isToDo } from "#core/list/readiness"
import { skippedLines } from "#core/text/skipped"
import type { UserEdit } from "#core/user/edit"
import type { Answer } from "../protocol.ts"

export interface PillRow {
  readonly number: number
  readonly state: State
  readonly depth: number
  readonly text: string
  /** The heading that begins above it. These three are empty if there is none. */
  readonly heading: string
  readonly remark: string
  readonly note: string
  /** What its two buttons do. Each takes itself back at a second press. */
  readonly tick: UserEdit
  readonly cancel: UserEdit
}

export interface PillView {
  readonly label: string
  readonly title: string
  /** The linked file, or empty. */
  readonly file: string
  /** Whether all is settled, or something needs the user. */
  readonly outlook: "working" | "finished" | "stuck"
  /** The changes of the file that wait to be accepted, and its lines that were skipped. */
  readonly warnings: ReadonlyArray<string>
  readonly rows: ReadonlyArray<PillRow>
  /** The position of the row to start from. */
  readonly current: number
  /** Buttons for the whole list. */
  readonly actions: ReadonlyArray<{ readonly label: string; readonly edit: UserEdit }>
}

/** The view is absent if the list could not be read, or the question was refused. */
export interface PillAnswer {
  readonly view?: PillView
  readonly problem?: string
}

export function toPillAnswer({ list, file, skipped = [], problem }: Answer): PillAnswer {
  const said = problem === undefined ? {} : { problem: oneLine(problem) }
  if (!list) return said
  const { items, active, next, counts } = present(list)
  const current = active ?? next ?? items.find(({ state }) => state === "claimed" || state === "blocked")
  const doubted = items.filter((item) => item.unaccepted)
  const warnings = [
    ...doubted.map(
      (item) => `Item ${item.number} changed in the file while the model was at work: ${whatTheFileHas(item)}`,
    ),
    ...skippedLines(skipped),
  ]
  const accept: UserEdit = { action: "accept", was: doubted.flatMap((item) => item.unaccepted ?? []) }
  const isFinished = !list.some(isToDo)
  const isStuck = warnings.length + counts.blocked + counts.claimed > 0
  const progress = `${counts.done}/${items.length}`
  const view: PillView = {
    label: current ? `${progress} · ${oneLine(active?.activeForm ?? current.content)}` : `${progress} done`,
    title: `Todos: ${summarise(list)}`,
    file: oneLine(file ?? ""),
    outlook: isStuck ? "stuck" : isFinished ? "finished" : "working",
    warnings,
    rows: items.map(toRow),
    current: current ? items.indexOf(current) : 0,
    actions: [
      ...(doubted.length > 0 ? [{ label: "Accept the file", edit: accept }] : []),
      ...(isFinished ? [{ label: "Clear the list", edit: { action: "clear" } as const }] : []),
    ],
  }
  return { ...said, view }
}

function toRow(item: ShownItem): PillRow {
  const { number, state, depth, content } = item
  const [reason, note] = [holdUp(item), oneLine(item.note ?? "")]
  const toggle = (status: Status): UserEdit => ({
    action: "mark",
    index: number,
    was: content,
    status: item.status === status ? "pending" : status,
  })
  return {
    number,
    state,
    depth,
    text: oneLine(content),
    heading: item.startsGroup ? oneLine(item.group ?? "") : "",
    remark: [item.optional && "optional", state === "verified" && "verified", reason].filter(Boolean).join(" · "),
    note: note === reason ? "" : note,
    tick: toggle("completed"),
    cancel: toggle("cancelled"),
  }
}
