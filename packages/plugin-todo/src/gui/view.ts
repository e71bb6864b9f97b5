// What the desktop app's pill shows, and what its keys do. The app loads pill.cjs alone, with none of our modules, so all
// of that is worked out here, on the server.
import * as Schema from "effect/Schema"
import { holdUp, summarise, tally, whatTheFileHas } from "#core/describe"
import type { View } from "#core/host/view"
import { oneLine } from "#core/list/plain"
import { present, type ShownItem, type State } from "#core/list/present"
import { isToDo } from "#core/list/readiness"
import { skippedLines } from "#core/text/skipped"
import {
  COMMAND_HINT,
  CONTROLS,
  firstCursor,
  followCursor,
  type Target,
  targetOf,
  textToAdd,
} from "#core/user/controls"
import type { UserEdit } from "#core/user/edit"
import type { Answer } from "../protocol.ts"

/** What the pill sends besides a `Question`. */
const PillQuestion = Schema.Struct({
  /** The rows that are on screen. */
  shown: Schema.optional(Schema.Array(Schema.Struct({ index: Schema.Int, was: Schema.String }))),
  /** The words after `/todos`. */
  typed: Schema.optional(Schema.String),
})
export type PillQuestion = typeof PillQuestion.Type

export interface PillRow {
  readonly target: Target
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
  /** What is wrong with the file, its changes that wait to be accepted, and its lines that were skipped. */
  readonly warnings: ReadonlyArray<string>
  readonly rows: ReadonlyArray<PillRow>
  /** The number of the item on which the cursor starts. */
  readonly firstCursor: number | null
  readonly controls: typeof CONTROLS
  /** Buttons for the whole list. */
  readonly actions: ReadonlyArray<{ readonly label: string; readonly edit: UserEdit }>
}

/** The view is absent if the list could not be read, or the question was refused. */
export interface PillAnswer {
  readonly view?: PillView
  /** For each row that was on screen, the number of the item to which a cursor on that row goes. */
  readonly cursors?: ReadonlyArray<number | null>
  readonly problem?: string
  /** The option `hud` is off in this project. */
  readonly isOff?: boolean
}

export async function answerPill(asked: unknown, ask: (question: unknown) => Promise<Answer>): Promise<PillAnswer> {
  const { shown = [], typed } = Schema.decodeUnknownSync(PillQuestion)(asked)
  const content = textToAdd(typed ?? "")
  if (typed !== undefined && !content?.trim()) return { problem: COMMAND_HINT }
  const { hud, list, problem, ...rest } = await ask(
    content ? { ...(asked as object), edit: { action: "add", content } } : asked,
  )
  return {
    ...(!hud && { isOff: true }),
    ...(problem && { problem: oneLine(problem) }),
    ...(list && {
      view: toPillView({ ...rest, list }),
      cursors: shown.map((_, row) => followCursor(shown, row, list) ?? null),
    }),
  }
}

function toPillView({ list, file, fileProblem, skipped = [], canUndo }: View): PillView {
  const { items, active, next, counts } = present(list)
  const current = active ?? next ?? items.find(({ state }) => state === "claimed" || state === "blocked")
  const doubted = items.filter((item) => item.unaccepted)
  const warnings = [
    ...(fileProblem ? [oneLine(fileProblem)] : []),
    ...doubted.map(
      (item) => `Item ${item.number} changed in the file while the model was at work: ${whatTheFileHas(item)}`,
    ),
    ...skippedLines(skipped),
  ]
  const accept: UserEdit = { action: "accept", was: doubted.flatMap((item) => item.unaccepted ?? []) }
  const isFinished = list.length > 0 && !list.some(isToDo)
  const isStuck = warnings.length + counts.blocked + counts.claimed > 0
  const label = current
    ? `${counts.done}/${items.length} · ${oneLine(active?.activeForm ?? current.content)}`
    : tally(counts, ["done", "cancelled", "optional", "open"]).join(", ")
  return {
    label: label || "No todos",
    title: `Todos: ${list.length > 0 ? summarise(list) : "none"}`,
    file: oneLine(file ?? ""),
    outlook: isStuck ? "stuck" : isFinished ? "finished" : "working",
    warnings,
    rows: items.map(toRow),
    firstCursor: firstCursor(list) ?? null,
    controls: CONTROLS,
    actions: [
      ...(doubted.length > 0 ? [{ label: "Accept the file", edit: accept }] : []),
      ...(isFinished ? [{ label: "Clear the list", edit: { action: "clear" } as const }] : []),
      ...(canUndo ? [{ label: "Undo", edit: { action: "undo" } as const }] : []),
    ],
  }
}

function toRow(item: ShownItem): PillRow {
  const { state, depth, content } = item
  const reason = holdUp(item)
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
