// The checklist as styled rows: a pure function of the list, the session's state and the room there is.
import { countSkipped, duration, plural, summarise, tally } from "#core/describe"
import type { Offer, View } from "#core/host/view"
import type { Item, Items } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { countStates, present, type ShownItem, type ShownList, type State } from "#core/list/present"
import { isOpen, isToDo } from "#core/list/readiness"
import { itemRows } from "./item-row.ts"
import { cells, fit, fitBoth, muted, plain, type Row, type Span, warning } from "./row.ts"
import type { Followed } from "./subagents.ts"

export interface Subagent extends Pick<Followed, "title" | "worksFor" | "returnedAt"> {
  readonly list: Items
}

export interface Scene {
  readonly list: Items
  readonly file: string | undefined
  readonly skipped?: View["skipped"]
  readonly fileProblem?: View["fileProblem"]
  /** The running turn, if there is one. */
  readonly turn: { readonly elapsed: number; readonly tokens: number } | undefined
  readonly changedSincePrompt: boolean
  readonly settledLast: number | undefined
  /** A list to resume that is worth a line now. */
  readonly offer: Offer | undefined
  readonly subagents: ReadonlyArray<Subagent>
  readonly open: boolean
}

export interface Room {
  readonly width: number
  readonly height: number
  readonly rows: number
}

/** The header, the active item and the count of the rest. */
const LEAST_ROWS = 3
const HANG = "  └  "

const hasReturned = (subagent: Subagent): boolean => subagent.returnedAt !== undefined
const openIn = ({ list }: Subagent): number => list.filter(isOpen).length
/** One that has returned is of interest only if it left work open. */
const isWorthARow = (subagent: Subagent): boolean => !hasReturned(subagent) || openIn(subagent) > 0

/** A finished list stays whole only for the rest of the turn that finished it. */
export function hasChecklist({ list, turn, changedSincePrompt, subagents }: Scene): boolean {
  if (list.some(isToDo)) return true
  const withLists = subagents.filter((subagent) => isWorthARow(subagent) && subagent.list.length > 0)
  const hasJustEnded = list.length > 0 && changedSincePrompt
  return hasJustEnded ? turn !== undefined || !withLists.every(hasReturned) : withLists.length > 0
}

export function layout(scene: Scene, room: Room): ReadonlyArray<Row> {
  const rows = Math.max(LEAST_ROWS, Math.min(room.rows, Math.floor(room.height / 4)))
  const offer = scene.offer ? [offerRow(scene.offer, room.width)] : []
  const problem = scene.fileProblem ? [[warning(oneLine(scene.fileProblem))]] : []
  const notes = [...problem, ...offer]
  if (!hasChecklist(scene)) return [...summary(scene, room.width), ...notes].map((row) => fit(row, room.width))
  const below = notes.slice(0, rows - LEAST_ROWS)
  const body = scene.open ? checklist(scene, rows - 1 - below.length, room.width - HANG.length) : next(scene)
  const hung = body.map((row, position): Row => [muted(position === 0 ? HANG : " ".repeat(HANG.length)), ...row])
  return [header(scene, room.width), ...hung, ...below].map((row) => fit(row, room.width))
}

/** The linked file and how many of its lines were skipped, after the rest of a row. Its folders are the first to go. */
export function withFile(row: Row, file: string | undefined, width: number, skipped?: View["skipped"]): Row {
  if (file === undefined) return row
  const count = countSkipped(skipped)
  const named = (name = ""): Row => [muted(` · ${name}`), ...(count ? [warning(`, ${count}`)] : [])]
  const path = named(oneLine(file))
  return fitBoth(row, cells([...row, ...path]) <= width ? path : named(oneLine(file).split(/[\\/]/).at(-1)), width)
}

function summary({ list, file, skipped, changedSincePrompt, subagents }: Scene, width: number): ReadonlyArray<Row> {
  if (list.length === 0 || !changedSincePrompt) return []
  const { items, counts } = present(list)
  const sum = (amounts: ReadonlyArray<number>): number => amounts.reduce((total, amount) => total + amount, 0)
  const leftOpen = Math.max(sum(items.map((item) => item.leftOpen)), sum(subagents.map(openIn)))
  const isSuccess = counts.cancelled === 0 && leftOpen === 0
  const row: Row = [
    isSuccess ? { text: "✔ ", tone: "success" } : warning("▪ "),
    plain(`Todos: ${summarise(list)}`),
    warning(leftOpen > 0 ? ` ↳ subagents left ${leftOpen} open` : ""),
  ]
  return [withFile(row, file, width, skipped)]
}

function offerRow({ isSetAside, first, open, total, file }: Offer, width: number): Row {
  const what = `${isSetAside ? "Set aside" : "Unfinished"}: ${oneLine(file ?? first)}`
  return fitBoth([muted(what)], [muted(` (${open} of ${total} open) · /todos to resume`)], width)
}

function header({ list, file, skipped, turn, open }: Scene, width: number): Row {
  const { active, counts } = present(list)
  if (!turn) {
    const parts = tally(counts, ["done", "in progress", "claimed", "pending", "optional", "blocked", "cancelled"])
    const title = list.length === 0 ? "Subagent todos" : plural(list.length, "todo")
    const detail = muted(parts.length > 0 ? ` (${parts.join(", ")})` : "")
    return withFile(
      [muted(open ? "▾ " : "▸ "), { text: title, tone: "text", bold: true }, detail],
      file,
      width,
      skipped,
    )
  }
  const stats = muted(` (${duration(turn.elapsed)} · ↓ ${thousands(turn.tokens)} tokens)`)
  const title: Span = { text: `✳ ${active ? doing(active).replace(/[.…]+$/, "") : "Working"}…`, tone: "accent" }
  // The figures stay whole, unless they would crowd the title out.
  const figures = withFile([stats], file, Math.max(width - cells([title]), Math.floor((width * 2) / 3)), skipped)
  const left = width - cells(figures)
  return left >= Math.min(16, cells([title])) ? [...fit([title], left), ...figures] : [title]
}

function next({ list, turn }: Scene): ReadonlyArray<Row> {
  const item = turn && present(list).next
  return item ? [[muted(`Next: ${oneLine(item.content)}`)]] : []
}

function checklist(scene: Scene, rows: number, width: number): ReadonlyArray<Row> {
  const whole = present(scene.list)
  const list = whole.items
  const itemOf = ({ worksFor }: Subagent): ShownItem | undefined => list.find((item) => item.content === worksFor)
  const isInRecord = (subagent: Subagent): boolean =>
    hasReturned(subagent) &&
    list.some((item) => item.record?.subagents?.some(({ title, open }) => title === subagent.title && open > 0))
  const subagents = scene.subagents.filter((subagent) => isWorthARow(subagent) && !isInRecord(subagent))
  const crowded = list.length + subagents.length > rows
  const room = crowded ? rows - 1 : rows

  // A subagent comes with its item, so that it never seems to work for another.
  const atWork = subagents.flatMap((subagent) => [itemOf(subagent), subagent])
  const ranked = byImportance(whole, scene.settledLast, room - subagents.length)
  const wanted = [...new Set([ranked[0], ...atWork, ...ranked])].filter((entry) => entry !== undefined)
  const chosen = new Set(wanted.slice(0, room))

  const shown = list.filter((item) => chosen.has(item))
  const { row, indentUnder } = itemRows(shown)
  const rowsUnder = (item: ShownItem | undefined): ReadonlyArray<Row> =>
    subagents
      .filter((subagent) => chosen.has(subagent) && itemOf(subagent) === item)
      .map((subagent) => subagentRow(subagent, item ? indentUnder(item) : ""))
  const lines = [...shown.flatMap((item) => [row(item, width), ...rowsUnder(item)]), ...rowsUnder(undefined)]
  if (!crowded) return lines
  const left = list.filter((item) => !chosen.has(item))
  const parts = tally(countStates(left), [
    "in progress",
    "claimed",
    "pending",
    "optional",
    "blocked",
    "done",
    "cancelled",
  ])
  const others = subagents.filter((subagent) => !chosen.has(subagent)).length
  return [...lines, [muted(`… +${[...parts, ...(others > 0 ? [plural(others, "subagent")] : [])].join(", ")}`)]]
}

/** What is being done, the item just finished if there is room for it, what is stuck, what comes next, then the past. */
function byImportance(whole: ShownList, settledLast: number | undefined, room: number): ShownList["items"] {
  const { items: list, active, next: upNext } = whole
  const having = (...states: Array<State>): ShownList["items"] => list.filter((item) => states.includes(item.state))
  const settled = list.filter((item) => !isOpen(item))
  // If we saw nothing being settled, the work has most likely come down the list to where it is now.
  const above = list.slice(0, list.indexOf((active ?? upNext) as ShownItem) + 1)
  const latest =
    settled.find((item) => item.number === settledLast) ??
    above.findLast((item) => !isOpen(item)) ??
    having("done", "verified").at(-1)
  const ranked = [
    active,
    ...having("in progress"),
    ...having("claimed"),
    room >= 3 ? latest : undefined,
    ...having("blocked"),
    upNext,
    ...having("pending", "waiting"),
    latest,
    ...settled.toReversed(),
  ]
  return [...new Set(ranked)].filter((item) => item !== undefined)
}

function subagentRow(subagent: Subagent, indent: string): Row {
  const { title, list } = subagent
  const { active } = present(list)
  const progress = list.length > 0 ? ` ${list.length - openIn(subagent)}/${list.length}` : ""
  return [
    muted(`${indent}↳ `),
    ...fit([plain(oneLine(title))], 32),
    hasReturned(subagent)
      ? warning(` returned, ${openIn(subagent)} left open`)
      : muted(progress + (active ? ` · ${doing(active)}` : "")),
  ]
}

const doing = (item: Item): string => oneLine(item.activeForm ?? item.content)
const thousands = (amount: number): string => (amount < 1000 ? `${amount}` : `${(amount / 1000).toFixed(1)}k`)
