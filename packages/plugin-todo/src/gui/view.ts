// What the desktop app's pill shows. The app loads pill.cjs alone, with none of our modules, so it is worked out here.
import { holdUp, summarise } from "#core/describe"
import type { Status } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { present, type ShownItem, type State } from "#core/list/present"
import { isOwed } from "#core/list/readiness"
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

export function toPillAnswer({ list, file, problem }: Answer): PillAnswer {
  const said = problem === undefined ? {} : { problem: oneLine(problem) }
  if (!list) return said
  const { items, active, next, counts } = present(list)
  const current = active ?? next ?? items.find(({ state }) => state === "claimed" || state === "blocked")
  const isFinished = !list.some(isOwed)
  const progress = `${counts.done}/${items.length}`
  const view: PillView = {
    label: current ? `${progress} · ${oneLine(active?.activeForm ?? current.content)}` : `${progress} done`,
    title: `Todos: ${summarise(list)}`,
    file: oneLine(file ?? ""),
    outlook: isFinished ? "finished" : counts.blocked + counts.claimed > 0 ? "stuck" : "working",
    rows: items.map(toRow),
    current: current ? items.indexOf(current) : 0,
    actions: isFinished ? [{ label: "Clear the list", edit: { action: "clear" } }] : [],
  }
  return { ...said, view }
}

function toRow(item: ShownItem): PillRow {
  const { number, state, depth, content } = item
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
    remark: [item.optional && "optional", state === "verified" && "verified", holdUp(item)].filter(Boolean).join(" · "),
    note: state === "blocked" ? "" : oneLine(item.note ?? ""),
    tick: toggle("completed"),
    cancel: toggle("cancelled"),
  }
}
