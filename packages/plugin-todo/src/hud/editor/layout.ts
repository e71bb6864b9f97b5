// The editor as styled rows: a pure function of its state and the room there is. The keys are given their room first.
import { countSkipped, describeItem, summarise } from "#core/describe"
import { oneLine } from "#core/list/plain"
import { present, type ShownItem } from "#core/list/present"
import { skippedLines } from "#core/text/skipped"
import { itemRows } from "../item-row.ts"
import { withFile } from "../layout.ts"
import { cells, fit, fitBoth, muted, plain, type Row, warning, wrap } from "../row.ts"
import { matching } from "./choices.ts"
import { fieldRows, textOf } from "./field.ts"
import { allKeys, hintRows, type Labelled } from "./help.ts"
import type { Picking, State, Typing } from "./state.ts"

export interface Size {
  readonly width: number
  readonly height: number
}

export interface Line {
  readonly row: Row
  /** What a click on it names. */
  readonly on?: number
}

const BLANK: Line = { row: [] }
const CURSOR = "› "
/** The rows kept for the selected item's details, so that the editor keeps its height as the cursor moves. */
const LEAST_DETAILS = 2

const asLines = (rows: ReadonlyArray<Row>): ReadonlyArray<Line> => rows.map((row) => ({ row }))

export function layoutEditor(state: State, size: Size): ReadonlyArray<Line> {
  const { mode } = state
  const { width } = size
  const room = { width, height: bodyHeight(state, size) }
  const body =
    mode.kind === "picking"
      ? pickingBody(mode, room)
      : mode.kind === "reading"
        ? readingBody(state, mode.top, room)
        : listBody(state, room)
  const lines = [...asLines(header(state, size)), BLANK, ...body, ...asLines(footer(state, width))]
  return lines.slice(0, size.height).map((line) => ({ ...line, row: fit(line.row, width) }))
}

export function lastTop(state: State, size: Size): number {
  return state.mode.kind === "reading" ? Math.max(0, page(state, size.width).length - bodyHeight(state, size)) : 0
}

function bodyHeight(state: State, size: Size): number {
  return Math.max(1, size.height - 1 - header(state, size).length - footer(state, size.width).length)
}

/** A problem with the linked file, and what linking skipped, each take at most a sixth of the height. */
function header(state: State, { width, height }: Size): ReadonlyArray<Row> {
  const skipped = state.mode.kind === "picking" ? [] : skippedLines(state.view.skipped ?? [])
  const most = Math.floor(height / 6)
  const lines =
    skipped.length > most
      ? [...skipped.slice(0, most - 1), `${countSkipped(state.view.skipped)} in all: see opencode-todo show`]
      : skipped
  const problem = state.view.fileProblem ? wrap(oneLine(state.view.fileProblem), width) : []
  return [title(state, width), ...[...problem.slice(0, most), ...lines.slice(0, most)].map((line) => [warning(line)])]
}

function title({ mode, view }: State, width: number): Row {
  const name = { ...plain(mode.kind === "picking" ? oneLine(mode.title) : "Todos"), bold: true }
  const room = width - " esc".length
  const isSummed = mode.kind !== "picking" && view.list.length > 0
  const left = fit(isSummed ? withFile([name, muted(`  ${summarise(view.list)}`)], view.file, room) : [name], room)
  return [...left, muted("esc".padStart(width - cells(left)))]
}

function footer(state: State, width: number): ReadonlyArray<Row> {
  const { text = "", tone = "muted" } = state.message ?? {}
  const message = wrap(oneLine(text), width).slice(0, 3)
  return [...message.map((line): Row => [{ text: line, tone }]), ...hintRows(state, width)]
}

function listBody(state: State, { width, height }: Size): ReadonlyArray<Line> {
  const { mode, view, cursor } = state
  const { items } = present(view.list)
  const item = items.find(({ number }) => number === cursor)
  const entries = items.flatMap((one) => (one.startsGroup && one.group !== undefined ? [one.group, one] : [one]))
  // A short list leaves the details more room than their share.
  const share = Math.max(LEAST_DETAILS, Math.floor(height / 2), height - 1 - entries.length)
  const { row } = itemRows(items)
  const rowOf = (one: ShownItem): Row => row(one, width - CURSOR.length)
  const lower =
    mode.kind === "typing" ? typingRows(mode, width, share) : item ? detailRows(item, rowOf(item), width, share) : []
  if (entries.length === 0) return asLines([...emptyRows(state, width), ...(lower.length > 0 ? [[], ...lower] : [])])

  const lowerHeight = Math.max(LEAST_DETAILS, lower.length)
  const rows = Math.max(1, height - 1 - lowerHeight)
  const position = entries.indexOf(item as ShownItem)
  // The window goes by the least height that it can have, so it does not jump with the length of the details.
  const first = windowStart(position, entries.length, rows, Math.min(rows, height - 1 - share))
  const lines = entries.slice(first, first + rows).map((entry): Line => {
    if (typeof entry === "string") return { row: [{ ...muted(oneLine(entry)), bold: true }] }
    return { row: withCursor(rowOf(entry), entry === item, width), on: entry.number }
  })
  if (height < 2 + LEAST_DETAILS) return mode.kind === "typing" ? asLines(lower.slice(-height)) : lines
  const countItems = (some: typeof entries): number => some.filter((entry) => typeof entry !== "string").length
  const divider = rule(countItems(entries.slice(0, first)), countItems(entries.slice(first + rows)), width)
  return [...lines, divider, ...Array.from({ length: lowerHeight }, (_, position) => ({ row: lower[position] ?? [] }))]
}

function emptyRows({ view: { resumable } }: State, width: number): ReadonlyArray<Row> {
  const none = [muted("No todos. Add some, or paste a list.")]
  if (!resumable) return [none]
  const { file, first, open, total } = resumable
  return [
    none,
    fitBoth([muted("To resume: "), plain(oneLine(file ?? first))], [muted(` (${open} of ${total} open)`)], width),
  ]
}

function typingRows(mode: Typing, width: number, most: number): ReadonlyArray<Row> {
  return [[{ text: question(mode), tone: "accent" }], ...fieldRows(mode.field, width, most - 1)]
}

function question(mode: Typing): string {
  switch (mode.purpose) {
    case "add":
      return mode.below === undefined ? "New item" : `New item below ${mode.below}`
    case "reword":
      return `Reword ${mode.target.index}`
    case "note":
      return `Note on ${mode.target.index}`
    case "verify":
      return `Command that must pass before the model can close ${mode.target.index}`
    case "export":
      return "Export to this file"
    case "search":
      return "Find"
  }
}

function detailRows(item: ShownItem, itsRow: Row, width: number, most: number): ReadonlyArray<Row> {
  const isTextWhole = itsRow.some((span) => span.text === oneLine(item.content))
  const rows = labelledRows(details(item).slice(isTextWhole ? 1 : 0), width)
  return rows.length <= most ? rows : [...rows.slice(0, most - 1), [muted("… "), plain("i"), muted(" shows all")]]
}

function details(item: ShownItem): Labelled {
  return [["Item", oneLine(item.content)], ...describeItem(item, item.after ?? [])]
}

function labelledRows(entries: Labelled, width: number): ReadonlyArray<Row> {
  const column = Math.max(0, ...entries.map(([label]) => label.length)) + 2
  return entries.flatMap(([label, text]) =>
    wrap(text, width - column).map((line, position) => [
      muted((position === 0 ? label : "").padEnd(column)),
      plain(line),
    ]),
  )
}

function page(state: State, width: number): ReadonlyArray<Row> {
  const item = present(state.view.list).items.find(({ number }) => number === state.cursor)
  const showsKeys = state.mode.kind === "reading" && state.mode.page === "keys"
  return labelledRows(showsKeys ? allKeys(state) : item ? details(item) : [], width)
}

function readingBody(state: State, top: number, { width, height }: Size): ReadonlyArray<Line> {
  return asLines(page(state, width).slice(top, top + height))
}

function pickingBody(mode: Picking, { width, height }: Size): ReadonlyArray<Line> {
  const choices = matching(mode)
  const [typed = []] = fieldRows(mode.filter, width, 1)
  const hint = textOf(mode.filter) === "" ? [muted(mode.takesPath ? "Search, or type a path" : "Search")] : []
  const rows = Math.max(1, height - 2)
  const first = windowStart(mode.position, choices.length, rows, rows)
  const lines = choices.slice(first, first + rows).map(({ title, detail }, offset): Line => {
    const row = fitBoth([plain(oneLine(title))], detail ? [muted(`  ${detail}`)] : [], width - CURSOR.length)
    return { row: withCursor(row, first + offset === mode.position, width), on: first + offset }
  })
  const none = mode.choices.length === 0 ? "No checklist was found in this project." : "Nothing matches."
  const divider = rule(first, Math.max(0, choices.length - first - rows), width)
  return [{ row: [...typed, ...hint] }, divider, ...(lines.length > 0 ? lines : [{ row: [muted(none)] }])]
}

function windowStart(cursor: number, total: number, rows: number, steadyRows: number): number {
  return Math.max(0, Math.min(cursor - Math.floor(Math.max(0, steadyRows) / 2), total - rows))
}

function withCursor(row: Row, isSelected: boolean, width: number): Row {
  if (!isSelected) return [plain(" ".repeat(CURSOR.length)), ...row]
  const filler = plain(" ".repeat(Math.max(0, width - CURSOR.length - cells(row))))
  return [plain(CURSOR), ...row, filler].map((span) => ({ ...span, selected: true }))
}

function rule(above: number, below: number, width: number): Line {
  const counts = `${above > 0 ? ` ↑ ${above} more` : ""}${below > 0 ? ` ↓ ${below} more` : ""}`
  return { row: [muted(counts.padStart(width, "─"))] }
}
