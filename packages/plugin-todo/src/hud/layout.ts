// The checklist as styled rows: a pure function of the list, the session's state and the room there is.
import type { Item, Items, Status } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { activeItem, count, isOpen, nextItem, waits } from "#core/list/readiness"
import { depths } from "#core/list/tree"
import { fit, type Row, type Span } from "./row.ts"

export interface Subagent {
  readonly title: string
  readonly list: Items
}

export interface Scene {
  readonly list: Items
  /** The running turn, if there is one. */
  readonly turn: { readonly elapsed: number; readonly tokens: number; readonly touchedList: boolean } | undefined
  readonly subagents: ReadonlyArray<Subagent>
  readonly open: boolean
}

export interface Room {
  readonly width: number
  readonly height: number
  readonly rows: number
}

export const MARKS: Record<Status, string> = {
  completed: "✔",
  in_progress: "◼",
  pending: "◻",
  blocked: "⊘",
  cancelled: "✘",
}

const WAITING = "◌"

const LOOKS: Record<Status, { readonly mark: Omit<Span, "text">; readonly text: Omit<Span, "text"> }> = {
  completed: { mark: { tone: "success" }, text: { tone: "muted", strike: true } },
  in_progress: { mark: { tone: "accent" }, text: { tone: "accent", bold: true } },
  pending: { mark: { tone: "text" }, text: { tone: "text" } },
  blocked: { mark: { tone: "warning" }, text: { tone: "text" } },
  cancelled: { mark: { tone: "muted" }, text: { tone: "muted", strike: true } },
}

/** The header, the active item and the count of the rest. */
const LEAST_ROWS = 3

/** A finished list stays only for the rest of the turn that finished it. */
export function hasTasks({ list, turn, subagents }: Scene): boolean {
  return (
    list.some(isOpen) ||
    (list.length > 0 && turn?.touchedList === true) ||
    subagents.some((subagent) => subagent.list.length > 0)
  )
}

export function layout(scene: Scene, room: Room): ReadonlyArray<Row> {
  if (!hasTasks(scene)) return []
  const rows = Math.max(LEAST_ROWS, Math.min(room.rows, Math.floor(room.height / 4)))
  const body = scene.open ? checklist(scene, rows - 1) : next(scene)
  const hung = body.map((row, position): Row => [muted(position === 0 ? "  └  " : "     "), ...row])
  return [header(scene, room.width), ...hung].map((row) => fit(row, room.width))
}

function header({ list, turn, open }: Scene, width: number): Row {
  if (!turn) {
    const parts = tally(list, {
      completed: "done",
      in_progress: "in progress",
      pending: "open",
      blocked: "blocked",
      cancelled: "cancelled",
    })
    const title = list.length === 0 ? "Subagent tasks" : plural(list.length, "task")
    return [
      muted(open ? "▾ " : "▸ "),
      { text: title, tone: "text", bold: true },
      muted(parts.length > 0 ? ` (${parts.join(", ")})` : ""),
    ]
  }
  const active = activeItem(list)
  const stats = muted(` (${duration(turn.elapsed)} · ↓ ${thousands(turn.tokens)} tokens)`)
  const title: Span = { text: `✳ ${active ? doing(active).replace(/[.…]+$/, "") : "Working"}…`, tone: "accent" }
  // The figures stay whole, unless they would crowd the title out.
  const left = width - Bun.stringWidth(stats.text)
  return left >= 16 ? [...fit([title], left), stats] : [title]
}

function next({ list, turn }: Scene): ReadonlyArray<Row> {
  const item = turn && nextItem(list)
  return item ? [[muted(`Next: ${oneLine(item.content)}`)]] : []
}

function checklist({ list, subagents }: Scene, rows: number): ReadonlyArray<Row> {
  const crowded = list.length + subagents.length > rows
  const room = crowded ? rows - 1 : rows
  const nested = subagents.slice(0, room - Math.min(list.length, 1))
  const ranked = byImportance(list, room - nested.length)
  const chosen = new Set(ranked.slice(0, room - nested.length))
  const shown = list.filter((item) => chosen.has(item))
  const [depth, waiting] = [depths(list), waits(list)]
  const under = shown.indexOf(activeItem(list) as Item) + 1 || shown.length
  const lines = shown
    .map((item) => itemRow(item, depth.get(item.number) ?? 0, waiting.get(item.number)))
    .toSpliced(under, 0, ...nested.map(subagentRow))
  if (!crowded) return lines
  const left = ranked.slice(shown.length)
  const parts = tally(left, {
    in_progress: "in progress",
    pending: "pending",
    blocked: "blocked",
    completed: "done",
    cancelled: "cancelled",
  })
  const others = subagents.length - nested.length
  return [...lines, [muted(`… +${[...parts, ...(others > 0 ? [plural(others, "subagent")] : [])].join(", ")}`)]]
}

/** What is being done, the item just finished if there is room for it, what is stuck, what comes next, then the past. */
function byImportance(list: Items, room: number): Items {
  const having = (status: Status): Items => list.filter((item) => item.status === status)
  const [active, upNext] = [activeItem(list), nextItem(list)]
  const settled = list.filter((item) => !isOpen(item)).reverse()
  const recent = room >= 3 ? 1 : 0
  const ranked = [
    active,
    ...having("in_progress"),
    ...settled.slice(0, recent),
    ...having("blocked"),
    upNext,
    ...having("pending"),
    ...settled.slice(recent),
  ]
  return [...new Set(ranked)].filter((item) => item !== undefined)
}

function itemRow({ status, content, note }: Item, depth: number, awaited: ReadonlyArray<number> | undefined): Row {
  const waiting = status === "pending" && awaited
  return [
    { ...LOOKS[status].mark, text: `${"  ".repeat(depth)}${waiting ? WAITING : MARKS[status]} ` },
    { ...LOOKS[status].text, text: oneLine(content) },
    ...(status === "blocked" && note ? [{ text: ` — ${oneLine(note)}`, tone: "warning" as const }] : []),
    ...(waiting ? [muted(` — waits for ${awaited.join(", ")}`)] : []),
  ]
}

function subagentRow({ title, list }: Subagent): Row {
  const active = activeItem(list)
  const progress = list.length > 0 ? ` ${list.filter((item) => !isOpen(item)).length}/${list.length}` : ""
  return [
    muted("  ↳ "),
    ...fit([{ text: oneLine(title), tone: "text" }], 32),
    muted(progress + (active ? ` · ${doing(active)}` : "")),
  ]
}

function tally(list: Items, words: Record<Status, string>): ReadonlyArray<string> {
  return Object.entries(words).flatMap(([status, word]) =>
    count(list, status as Status) > 0 ? [`${count(list, status as Status)} ${word}`] : [],
  )
}

const doing = (item: Item): string => oneLine(item.activeForm ?? item.content)
const muted = (text: string): Span => ({ text, tone: "muted" })
const plural = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`
const thousands = (amount: number): string => (amount < 1000 ? `${amount}` : `${(amount / 1000).toFixed(1)}k`)

function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000))
  const minutes = Math.floor(seconds / 60)
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`
}
