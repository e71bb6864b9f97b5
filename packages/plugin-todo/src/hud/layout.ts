// The checklist as styled rows: a pure function of the list, the session's state and the room there is.
import {
  countSkipped,
  countStates,
  duration,
  plural,
  present,
  type ShownItem,
  type ShownList,
  type State,
  summarise,
  tally,
} from "#core/display"
import { isAtWork, type Offer, type RunView, type View } from "#core/host/view"
import type { Item, Items } from "#core/list/item"
import { oneLine, shorten } from "#core/list/plain"
import { isOpen, needsReminder } from "#core/list/tree"
import {
  accent,
  cells,
  fit,
  fitBoth,
  itemRows,
  muted,
  plain,
  type Row,
  type Size,
  type Span,
  success,
  warning,
  wrap,
} from "./row.ts"

interface Subagent {
  readonly title: string
  /** The text of its item. */
  readonly worksFor: string | undefined
  readonly list: Items
}

export interface Scene extends View {
  /** The running turn, if there is one. */
  readonly turn: { readonly elapsed: number; readonly tokens: number } | undefined
  readonly changedSincePrompt: boolean
  /** A list to resume that is worth a line now. */
  readonly offer: Offer | undefined
  readonly subagents: ReadonlyArray<Subagent>
  readonly open: boolean
}

interface Room extends Size {
  /** The most rows that the options allow. */
  readonly rows: number
}

/** The header, the active item and the count of the rest. */
const LEAST_ROWS = 3
const HANG = "  └  "
/** The order in which the items that have no row are counted. */
const LEFT_OUT = ["in progress", "claimed", "pending", "optional", "blocked", "done", "cancelled"] as const

const PHASES: Record<RunView["phase"], { readonly mark: Span; readonly next?: string }> = {
  planning: { mark: accent("✳ "), next: "/todos stop" },
  ready: { mark: success("✔ "), next: "read it, then /todos run" },
  running: { mark: accent("✳ "), next: "/todos stop" },
  finished: { mark: success("✔ ") },
  unfinished: { mark: warning("▪ "), next: "/todos run goes on" },
  failed: { mark: warning("✘ ") },
}

/** A finished list stays whole only for the rest of the turn that finished it. */
export function hasChecklist({ list, turn, changedSincePrompt, subagents }: Scene): boolean {
  const hasJustEnded = list.length > 0 && changedSincePrompt && turn !== undefined
  return list.some(needsReminder) || hasJustEnded || subagents.some((subagent) => subagent.list.length > 0)
}

/** A run's rows come on top of the list's own, so that a question never has to compete with the items. */
export function layout(scene: Scene, room: Room): ReadonlyArray<Row> {
  const run = scene.run ? runRows(scene.run, room.width, scene.open ? Math.ceil(room.height / 10) : 1) : []
  return [...listRows(scene, room), ...run]
}

/** The run's progress, and its first open question. The question gets `most` rows, and a run's outcome twice as many. */
export function runRows(run: RunView, width: number, most: number): ReadonlyArray<Row> {
  const { mark, next } = PHASES[run.phase]
  const paragraph = (lead: Span, text: string, rows: number): ReadonlyArray<Row> => {
    const lines = wrap(text, width - 2)
    const kept = lines.length > rows ? [...lines.slice(0, rows - 1), lines.slice(rows - 1).join(" ")] : lines
    return kept.map((line, at) => [at === 0 ? lead : plain("  "), plain(line)])
  }
  const [question, ...others] = run.questions
  const hint = next && (isAtWork(run) || !question) ? [muted(` · ${next}`)] : []
  const rows = [
    fitBoth([mark, { ...mark, text: run.title }], hint, width),
    ...(run.detail ? paragraph(plain("  "), run.detail, isAtWork(run) ? Math.min(most, 2) : 2 * most) : []),
    ...(question ? paragraph(warning("? "), `${shorten(question.item, 30)}: ${question.text}`, most) : []),
    ...(question
      ? [[warning("  /todos answer TEXT"), muted(others.length > 0 ? ` · ${others.length} more to answer` : "")]]
      : []),
  ]
  return rows.map((row) => fit(row, width))
}

function listRows(scene: Scene, room: Room): ReadonlyArray<Row> {
  const rows = Math.max(LEAST_ROWS, Math.min(room.rows, Math.floor(room.height / 4)))
  const offer = scene.offer && !scene.run ? [offerRow(scene.offer, room.width)] : []
  const problem = scene.fileProblem ? [[warning(oneLine(scene.fileProblem))]] : []
  const notes = [...problem, ...offer]
  if (!hasChecklist(scene)) return [...summary(scene, room.width), ...notes].map((row) => fit(row, room.width))
  const below = notes.slice(0, rows - LEAST_ROWS)
  const body = scene.open ? checklist(scene, rows - 1 - below.length, room.width - HANG.length) : nextRow(scene)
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

function summary({ list, file, skipped, changedSincePrompt }: Scene, width: number): ReadonlyArray<Row> {
  if (list.length === 0 || !changedSincePrompt) return []
  const { items, counts } = present(list)
  const leftOpen = items.reduce((sum, item) => sum + item.leftOpen, 0)
  const isSuccess = counts.cancelled === 0 && leftOpen === 0
  const row: Row = [
    isSuccess ? success("✔ ") : warning("▪ "),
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
    return withFile([muted(open ? "▾ " : "▸ "), { ...plain(title), bold: true }, detail], file, width, skipped)
  }
  const stats = muted(` (${duration(turn.elapsed)} · ↓ ${thousands(turn.tokens)} tokens)`)
  const title = accent(`✳ ${active ? doing(active).replace(/[.…]+$/, "") : "Working"}…`)
  // The figures stay whole, unless they would crowd the title out.
  const figures = withFile([stats], file, Math.max(width - cells([title]), Math.floor((width * 2) / 3)), skipped)
  const left = width - cells(figures)
  return left >= Math.min(16, cells([title])) ? [...fit([title], left), ...figures] : [title]
}

function nextRow({ list, turn }: Scene): ReadonlyArray<Row> {
  const item = turn && present(list).next
  return item ? [[muted(`Next: ${oneLine(item.content)}`)]] : []
}

function checklist(scene: Scene, rows: number, width: number): ReadonlyArray<Row> {
  const { subagents } = scene
  const whole = present(scene.list)
  const list = whole.items
  const itemOf = ({ worksFor }: Subagent): ShownItem | undefined => list.find((item) => item.content === worksFor)
  const crowded = list.length + subagents.length > rows
  const room = crowded ? rows - 1 : rows

  // A subagent comes with its item, so that it never seems to work for another.
  const atWork = subagents.flatMap((subagent) => [itemOf(subagent), subagent])
  const ranked = byImportance(whole, room - subagents.length)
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
  const parts = tally(countStates(left), LEFT_OUT)
  const others = subagents.filter((subagent) => !chosen.has(subagent)).length
  return [...lines, [muted(`… +${[...parts, ...(others > 0 ? [plural(others, "subagent")] : [])].join(", ")}`)]]
}

/** What is being done, the item just finished if there is room for it, what is stuck, what comes next, then the past. */
function byImportance(whole: ShownList, room: number): ShownList["items"] {
  const { items: list, active, next } = whole
  const having = (...states: Array<State>): ShownList["items"] => list.filter((item) => states.includes(item.state))
  const settled = list.filter((item) => !isOpen(item))
  // Work mostly goes down the list, so the item just finished is taken to be the nearest closed one above the current.
  const above = list.slice(0, list.indexOf((active ?? next) as ShownItem) + 1)
  const latest = above.findLast((item) => !isOpen(item)) ?? having("done", "verified").at(-1)
  const ranked = [
    active,
    ...having("in progress"),
    ...having("claimed"),
    room >= 3 ? latest : undefined,
    ...having("blocked"),
    next,
    ...having("pending", "waiting"),
    latest,
    ...settled.toReversed(),
  ]
  return [...new Set(ranked)].filter((item) => item !== undefined)
}

function subagentRow({ title, list }: Subagent, indent: string): Row {
  const { active } = present(list)
  const progress = list.length > 0 ? ` ${list.filter((item) => !isOpen(item)).length}/${list.length}` : ""
  const work = active ? ` · ${doing(active)}` : ""
  return [muted(`${indent}↳ `), ...fit([plain(oneLine(title))], 32), muted(progress + work)]
}

const doing = (item: Item): string => oneLine(item.activeForm ?? item.content)
const thousands = (amount: number): string => (amount < 1000 ? `${amount}` : `${(amount / 1000).toFixed(1)}k`)
