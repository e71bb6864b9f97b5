// What the desktop app's pill shows, and what its keys do. The app loads pill.cjs alone, with none of our modules, so all
// of that is worked out here, on the server.
import * as Schema from "effect/Schema"
import {
  blockedReason,
  present,
  type ShownItem,
  type State,
  skippedLines,
  summarise,
  tally,
  whatTheFileHas,
} from "#core/display"
import { isAtWork, listWithMarks, type RunView, type View } from "#core/host/view"
import { oneLine } from "#core/list/plain"
import { needsReminder } from "#core/list/tree"
import {
  CONTROLS,
  firstCursor,
  followCursor,
  readCommand,
  type SeenItem,
  type TypedCommand,
  targetOf,
} from "#core/user/controls"
import type { UserEdit } from "#core/user/edit"
import { type Answer, type Question, questionFor } from "../protocol.ts"

/** What the pill sends besides a `Question`. */
const PillQuestion = Schema.Struct({
  /** The rows that are on screen. */
  shown: Schema.optional(Schema.Array(Schema.Struct({ index: Schema.Int, was: Schema.String }))),
  /** The words after `/todos`. */
  typed: Schema.optional(Schema.String),
  /** The run's question that is on screen. */
  openQuestion: Schema.optional(Schema.String),
})
export type PillQuestion = typeof PillQuestion.Type

export interface PillRow {
  readonly target: SeenItem
  readonly state: State
  readonly depth: number
  readonly text: string
  /** The heading that begins above it. These three are empty if there is none. */
  readonly heading: string
  readonly remark: string
  readonly note: string
}

export interface PillView {
  readonly label: string
  readonly title: string
  /** The linked file, or empty. */
  readonly file: string
  /** Whether all is settled, or something needs the user. */
  readonly outlook: "working" | "finished" | "stuck"
  /** The run's questions, what is wrong with the file, its changes that wait to be accepted, and its lines that were skipped. */
  readonly warnings: ReadonlyArray<string>
  /** How the plan's run stands, or empty. */
  readonly run: string
  readonly isRunAtWork: boolean
  /** The run's question that `/todos answer` would answer, or empty. */
  readonly openQuestion: string
  readonly rows: ReadonlyArray<PillRow>
  /** The number of the item on which the cursor starts. */
  readonly firstCursor: number | null
  readonly controls: typeof CONTROLS
  /** Buttons for the whole list. */
  readonly actions: ReadonlyArray<{ readonly label: string; readonly question: Question }>
}

/** The view is absent if the list could not be read, or the question was refused. */
export interface PillAnswer {
  readonly view?: PillView
  /** For each row that was on screen, the number of the item to which a cursor on that row goes. */
  readonly cursors?: ReadonlyArray<number | null>
  readonly problem?: string
  /** What the words after `/todos` did. */
  readonly confirmation?: string
  /** The option `hud` is off in this project. */
  readonly isOff?: boolean
}

const STOP: Question = { run: { action: "stop" } }
/** The pill takes only these commands. */
const CONFIRMATIONS: Partial<Record<TypedCommand["verb"], string>> = {
  add: "Added to the list.",
  answer: "The answer is in the plan.",
  stop: "Stopping.",
}
const HINT = "Type /todos add TEXT, /todos answer TEXT or /todos stop. To plan or to start a run, use the terminal."

export async function answerPill(asked: unknown, ask: (question: unknown) => Promise<Answer>): Promise<PillAnswer> {
  const { shown = [], typed, openQuestion } = Schema.decodeUnknownSync(PillQuestion)(asked)
  const command = readCommand(typed ?? "")
  const confirmation = command && CONFIRMATIONS[command.verb]
  const addsNothing = command?.verb === "add" && !command.text.trim()
  if (typed !== undefined && (!confirmation || addsNothing)) return { problem: HINT }
  const question = command && questionFor(command, { openQuestion })
  const { hud, list, problem, ...rest } = await ask({ ...(asked as object), ...question })
  return {
    ...(!hud && { isOff: true }),
    ...(problem && { problem: oneLine(problem) }),
    ...(list && {
      ...(confirmation && { confirmation }),
      view: toPillView({ ...rest, list }),
      cursors: shown.map((_, row) => followCursor(shown, row, list) ?? null),
    }),
  }
}

function describeRun({ phase, file, title, detail }: RunView): string {
  const next = phase === "unfinished" && `To go on: opencode-todo run ${oneLine(file)}`
  return [title, detail, next].filter(Boolean).join("\n")
}

function toPillView(view: View): PillView {
  const { file, fileProblem, skipped = [], canUndo, run } = view
  const list = listWithMarks(view)
  const questions = run?.questions ?? []
  const { items, active, next, counts } = present(list)
  const current = active ?? next ?? items.find(({ state }) => state === "claimed" || state === "blocked")
  const doubted = items.filter((item) => item.unaccepted)
  const warnings = [
    ...questions.map(({ item, text }) => `${item}: ${text}`),
    ...(questions.length > 0 ? [`To answer${questions.length > 1 ? " the first" : ""}, type /todos answer TEXT`] : []),
    ...(fileProblem ? [oneLine(fileProblem)] : []),
    ...doubted.map(
      (item) => `Item ${item.number} changed in the file while the model was at work: ${whatTheFileHas(item)}`,
    ),
    ...skippedLines(skipped),
  ]
  const accept: UserEdit = { action: "accept", was: doubted.flatMap((item) => item.unaccepted ?? []) }
  const isFinished = list.length > 0 && !list.some(needsReminder)
  const isStuck = warnings.length + counts.blocked + counts.claimed > 0 || run?.phase === "failed"
  const doing = current && `${isAtWork(run) ? "Run: " : ""}${oneLine(active?.activeForm ?? current.content)}`
  const subject = questions[0] ? `Question: ${questions[0].text}` : doing
  const label = subject
    ? `${counts.done}/${items.length} · ${subject}`
    : tally(counts, ["done", "cancelled", "optional", "open"]).join(", ")
  return {
    label: label || "No todos",
    title: `Todos: ${list.length > 0 ? summarise(list) : "none"}`,
    file: oneLine(file ?? ""),
    outlook: isStuck ? "stuck" : isFinished ? "finished" : "working",
    warnings,
    run: run ? describeRun(run) : "",
    isRunAtWork: isAtWork(run),
    openQuestion: questions[0]?.text ?? "",
    rows: items.map(toRow),
    firstCursor: firstCursor(list) ?? null,
    controls: CONTROLS,
    actions: [
      ...(isAtWork(run) ? [{ label: "Stop the run", question: STOP }] : []),
      ...(doubted.length > 0 ? [{ label: "Accept the file", question: { edit: accept } }] : []),
      ...(isFinished ? [{ label: "Clear the list", question: { edit: { action: "clear" } } as const }] : []),
      ...(canUndo ? [{ label: "Undo", question: { edit: { action: "undo" } } as const }] : []),
    ],
  }
}

function toRow(item: ShownItem): PillRow {
  const { state, depth, content } = item
  const reason = blockedReason(item)
  const note = oneLine(item.note ?? "")
  return {
    target: targetOf(item),
    state,
    depth,
    text: oneLine(content),
    heading: item.startsGroup ? oneLine(item.group ?? "") : "",
    remark: [item.optional && "optional", state === "verified" && "verified", reason].filter(Boolean).join(" · "),
    note: note === reason ? "" : note,
  }
}
