// The editor as styled rows: a pure function of its state and the room there is. The hints get their room before the list.
import { countSkipped, describeItem, plural, present, type ShownItem, skippedLines, summarise } from "#core/display"
import { listWithMarks } from "#core/host/view"
import { oneLine } from "#core/list/plain"
import { isInFile } from "#core/list/tree"
import { runRows, withFile } from "../layout.ts"
import { accent, cells, fit, fitBoth, itemRows, muted, plain, type Row, type Size, warning, wrap } from "../row.ts"
import { type EditorState, type Page, type Picking, type Proposal, selected, type Typing } from "./editor.ts"
import { fieldRows, textOf } from "./field.ts"
import { matching } from "./menus.ts"

interface Line {
  readonly row: Row
  /** The item's number or the choice's position, for a click on the line. */
  readonly target?: number
}

type Labelled = ReadonlyArray<readonly [label: string, text: string]>

const CURSOR = "› "
/** The rows kept for the selected item's details, so that the editor keeps its height as the cursor moves. */
const LEAST_DETAILS = 2

const asLines = (rows: ReadonlyArray<Row>): ReadonlyArray<Line> => rows.map((row) => ({ row }))

export function layoutEditor(state: EditorState, size: Size): ReadonlyArray<Line> {
  const { mode } = state
  const { width } = size
  const room = { width, height: bodyHeight(state, size) }
  const body =
    mode.kind === "picking"
      ? pickingBody(mode, room)
      : mode.kind === "reading"
        ? asLines(pageRows(state, mode, width).slice(mode.top, mode.top + room.height))
        : listBody(state, room)
  const lines = [...asLines([...header(state, size), []]), ...body, ...asLines(footer(state, width))]
  return lines.slice(0, size.height).map((line) => ({ ...line, row: fit(line.row, width) }))
}

/** The first row that a page shows when it is scrolled to its end. */
export function lastTop(state: EditorState, mode: Page, size: Size): number {
  return Math.max(0, pageRows(state, mode, size.width).length - bodyHeight(state, size))
}

function bodyHeight(state: EditorState, size: Size): number {
  return Math.max(1, size.height - 1 - header(state, size).length - footer(state, size.width).length)
}

/** A problem with the linked file, and what linking skipped, each take at most a sixth of the height. */
function header(state: EditorState, { width, height }: Size): ReadonlyArray<Row> {
  const skipped = state.mode.kind === "picking" ? [] : skippedLines(state.view.skipped ?? [])
  const most = Math.floor(height / 6)
  const lines =
    skipped.length > most
      ? [...skipped.slice(0, most - 1), `${countSkipped(state.view.skipped)} in all: see opencode-todo show`]
      : skipped
  const problem = state.view.fileProblem ? wrap(oneLine(state.view.fileProblem), width) : []
  const warnings = [...problem.slice(0, most), ...lines.slice(0, most)].map((line) => [warning(line)])
  const { run } = state.view
  const showsRun = run && (state.mode.kind === "list" || state.mode.kind === "typing")
  return [title(state, width), ...warnings, ...(showsRun ? runRows(run, width, Math.max(1, most - 1)) : [])]
}

function title({ mode, view }: EditorState, width: number): Row {
  const proposal = mode.kind === "reading" && typeof mode.page === "object" ? mode.page : undefined
  const ownTitle = mode.kind === "picking" ? mode.title : proposal && `Run ${proposal.file}?`
  const name = { ...plain(oneLine(ownTitle ?? "Todos")), bold: true }
  const room = width - " esc".length
  const showsSummary = ownTitle === undefined && view.list.length > 0
  const left = fit(
    showsSummary ? withFile([name, muted(`  ${summarise(listWithMarks(view))}`)], view.file, room) : [name],
    room,
  )
  return [...left, muted("esc".padStart(width - cells(left)))]
}

function footer(state: EditorState, width: number): ReadonlyArray<Row> {
  const { text = "", tone = "muted" } = state.message ?? {}
  const message = wrap(oneLine(text), width).slice(0, 3)
  return [...message.map((line): Row => [{ text: line, tone }]), ...hintRows(state, width)]
}

function listBody(state: EditorState, { width, height }: Size): ReadonlyArray<Line> {
  const { mode, view, cursor } = state
  const { items } = present(listWithMarks(view))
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
    return { row: withCursor(rowOf(entry), entry === item, width), target: entry.number }
  })
  if (height < 2 + LEAST_DETAILS) return mode.kind === "typing" ? asLines(lower.slice(-height)) : lines
  const countItems = (some: typeof entries): number => some.filter((entry) => typeof entry !== "string").length
  const divider = rule(countItems(entries.slice(0, first)), countItems(entries.slice(first + rows)), width)
  return [...lines, divider, ...Array.from({ length: lowerHeight }, (_, position) => ({ row: lower[position] ?? [] }))]
}

function emptyRows({ view: { resumable } }: EditorState, width: number): ReadonlyArray<Row> {
  const none = [muted("No todos. Add some, or paste a list. /todos plan GOAL writes a plan.")]
  if (!resumable) return [none]
  const { file, first, open, total } = resumable
  return [
    none,
    fitBoth([muted("To resume: "), plain(oneLine(file ?? first))], [muted(` (${open} of ${total} open)`)], width),
  ]
}

function typingRows(mode: Typing, width: number, most: number): ReadonlyArray<Row> {
  return [[accent(mode.label)], ...fieldRows(mode.field, width, most - 1)]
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

/** Each command is shown whole. A character that a terminal would hide or obey is shown as a replacement mark. */
function proposalRows({ openItems, commands, dropsFlags, model }: Proposal, width: number): ReadonlyArray<Row> {
  const text = [
    `${plural(openItems, "open item")}, with ${oneLine(model ?? "OpenCode's default model")}. The run goes on if you close OpenCode.`,
    ...(dropsFlags
      ? ["The last run had flags, and this one has none. To keep them, repeat its command in a shell."]
      : []),
    commands.length > 0
      ? `It will run ${commands.length === 1 ? "this command" : `these ${commands.length} commands`} as you, outside OpenCode's permissions:`
      : "The plan has no checks, so nothing will be proved. /todos plan adds them.",
  ]
  const lines = commands.flatMap((command) =>
    command
      .replaceAll("\t", " ")
      .split("\n")
      .map((line, at) => [at === 0 ? "$" : ">", line.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, "\ufffd")] as const),
  )
  return [...text.flatMap((one) => wrap(one, width)).map((line) => [plain(line)]), [], ...labelledRows(lines, width)]
}

function pageRows(state: EditorState, { page }: Page, width: number): ReadonlyArray<Row> {
  if (typeof page === "object") return proposalRows(page, width)
  const keys = ALL_KEYS.filter(([label]) => !isRefused(state, label))
  if (page === "keys") return labelledRows(keys, width)
  const item = present(listWithMarks(state.view)).items.find(({ number }) => number === state.cursor)
  return item ? labelledRows(details(item), width) : []
}

function pickingBody(mode: Picking, { width, height }: Size): ReadonlyArray<Line> {
  const choices = matching(mode)
  const [typed = []] = fieldRows(mode.filter, width, 1)
  const hint = textOf(mode.filter) === "" ? [muted(mode.pickPath ? "Search, or type a path" : "Search")] : []
  const rows = Math.max(1, height - 2)
  const first = windowStart(mode.position, choices.length, rows, rows)
  const lines = choices.slice(first, first + rows).map(({ title, detail }, offset): Line => {
    const row = fitBoth([plain(oneLine(title))], detail ? [muted(`  ${detail}`)] : [], width - CURSOR.length)
    return { row: withCursor(row, first + offset === mode.position, width), target: first + offset }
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

const ALL_KEYS: Labelled = [
  ["↑ ↓ k j", "Select an item. Also page up, page down, home (g) and end (G)"],
  ["0-9", "Go to the item with that number"],
  ["/", "Find an item by its text. With no text, find the next"],
  ["space s b x", "Mark it done, started, blocked or cancelled. Again: take that back"],
  ["K J", "Move it up or down. Also shift+↑ and shift+↓"],
  ["tab", "Make it a sub-step of the item above. shift+tab: the reverse"],
  ["d", "Delete it"],
  ["e n", "Reword it (also enter), or edit its note"],
  ["v", "Set the command that must pass before the model can close it"],
  ["i", "Read all of its note, check and record"],
  ["a A", "Add items below it, or at the end. Pasted lines become items"],
  ["u", "Undo your last edit"],
  ["y", "Review and accept what changed in the linked file while the model was at work"],
  ["r l", "Resume a list, or link a file"],
  ["m", "More: run or stop the plan, continue in a new session, set aside, export, copy"],
  ["esc q", "Close"],
]

const LIST_HINTS = [
  "space done",
  "s start",
  "b block",
  "x cancel",
  "d delete",
  "K/J move",
  "tab indent",
  "a add",
  "e reword",
  "n note",
  "v verify",
  "u undo",
  "0-9 go to",
  "m more",
  "? keys",
]

/** Whether the key that begins this label would be refused. Only a linked file can move its boxes, or delete one that it still has. */
function isRefused(state: EditorState, label: string): boolean {
  const item = selected(state)
  if (!item || !isInFile(item)) return false
  const [key = ""] = label.split(/[ /]/)
  return key === "d" ? !item.unaccepted?.missing : key === "K" || key === "tab"
}

function hints(state: EditorState): ReadonlyArray<string> {
  const { mode, view } = state
  switch (mode.kind) {
    case "list": {
      if (view.list.length === 0) return ["a add", "r resume a list", "l link a file", "u undo"]
      const accept = view.list.some((item) => item.unaccepted) ? ["y accept the file"] : []
      return [...accept, ...LIST_HINTS.filter((hint) => !isRefused(state, hint))]
    }
    case "reading":
      return typeof mode.page === "object" ? ["y start the run", "↑↓ scroll", "esc cancel"] : ["↑↓ scroll", "esc back"]
    case "picking":
      return ["↑↓ select", "enter pick", "esc back"]
    case "typing":
      return mode.hints ?? ["enter save", "ctrl+u clear", "esc back"]
  }
}

function hintRows(state: EditorState, width: number): ReadonlyArray<Row> {
  const rows: Array<Row> = []
  for (const hint of hints(state)) {
    const space = hint.indexOf(" ")
    const spans = [plain(hint.slice(0, space)), muted(hint.slice(space))]
    const longer = [...(rows.at(-1) ?? []), muted("  "), ...spans]
    if (rows.length > 0 && cells(longer) <= width) rows[rows.length - 1] = longer
    else rows.push(spans)
  }
  return rows
}
