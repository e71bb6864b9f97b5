// The plan's file during a run. It belongs to the user, whose edits count at once. If it changed while a command of the
// model's ran, nobody can tell whose edit that was: what it took away is put back, and what it added is held.
import { copyFileSync, globSync, lstatSync, mkdirSync, unlinkSync, writeFileSync } from "node:fs"
import { basename, dirname, join, relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { type Checklist, readChecklist, writeSource } from "#core/files/checklist-file"
import type { FileItem } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import type { FileProblem } from "#core/markdown/read"
import { applySplices, SourceLines } from "#core/markdown/splices"
import { pathInside } from "#core/paths"
import { explainFile } from "#core/text/files"
import { boxesOf, holdable, idsOf, keepAdditions, matchBoxes } from "./contract/edits.ts"
import type { Job } from "./contract/plan.ts"
import { type CommandError, orFail, refuse } from "./error.ts"
import type { NewEvent } from "./events.ts"
import { currentState, followPlan, Journal, record } from "./journal.ts"
import { marked, type State } from "./state.ts"

/** Milliseconds. An editor may leave the file empty or missing for a moment while it saves. */
const TIME_TO_SAVE = 200

export function loadPlan(path: string, name = path): Effect.Effect<Checklist, CommandError> {
  return Effect.suspend(() => orExplain(name, readChecklist(path)))
}

export function orExplain<A>(name: string, result: Result.Result<A, FileProblem>): Effect.Effect<A, CommandError> {
  return Result.isSuccess(result) ? Effect.succeed(result.success) : refuse(explainFile(name, result.failure))
}

export function planPath({ start, file }: State): string {
  return resolve(start?.folder ?? "", file)
}

/** Returns the event by which a run takes in this version of the plan. With "hold", whatever is new in it is held. */
export function planEvent(
  state: State,
  source: string,
  news: "trust" | "hold" | "acceptAll",
  file = state.file,
): NewEvent {
  const boxes = boxesOf(source)
  const ids = idsOf(state.plan.boxes, boxes, state.nextId)
  const known = new Set(
    holdable(
      state.plan.boxes,
      state.plan.boxes.map(({ id }) => id),
    ),
  )
  const isHeld = (key: string): boolean => state.plan.held.includes(key) || (news === "hold" && !known.has(key))
  return {
    type: "plan",
    file,
    source,
    ids,
    held: news === "acceptAll" ? [] : [...new Set(holdable(boxes, ids).filter(isHeld))],
  }
}

/**
 * Takes in what has happened to the file. `byCommand` tells whether a command of the model's may have changed a path, and
 * `newPaths` are the files that have just appeared. One of the `oldVersions` adds nothing.
 * Returns the problem if the user has left it unreadable.
 */
export const takeInEdits = Effect.fnUntraced(function* (
  byCommand: (path: string) => boolean,
  newPaths: ReadonlyArray<string>,
  oldVersions: ReadonlyArray<string> = [],
) {
  const state = yield* currentState
  const known = state.known.source
  const atOldPlace = read(state)
  const movedTo = Result.isFailure(atOldPlace) ? findMoved(state, newPaths) : undefined
  if (movedTo) {
    const file = relative(state.start?.folder ?? "", movedTo)
    yield* record(planEvent(state, known, "trust", file))
    yield* followPlan(planPath(state), movedTo)
    yield* record({ type: "notice", text: `The plan was moved to ${file}, and the run follows it.` })
  }
  const now = yield* currentState
  const found = movedTo ? read(now) : atOldPlace
  const source = Result.getOrUndefined(found)?.source
  if (source === known) return undefined
  if (byCommand(planPath(now)))
    return yield* Effect.as(
      putBack(now, source, keepAdditions(known, oldVersions.includes(source ?? "") ? "" : (source ?? ""))),
      undefined,
    )
  if (Result.isFailure(found)) return explainFile(now.file, found.failure)
  return yield* Effect.as(record(planEvent(now, found.success.source, "trust")), undefined)
})

/** Writes the ticks that are due. Nothing is written or recorded if the user has just saved, so it will be done again. */
export const writeTicks = Effect.gen(function* () {
  const state = yield* currentState
  if (yield* write(state, marked(state).known.source)) yield* record({ type: "marked" })
})

/** Adds a line of plain text under a job's first open box, and returns whether it could. */
export const addLine = Effect.fnUntraced(function* (job: Job, text: string) {
  const state = yield* currentState
  const lines = new SourceLines(state.known.source)
  const box =
    job.boxes.findLast(({ details }) => /\banswer ?:/i.test(details)) ??
    job.boxes.find(({ id }) => !state.ticked.has(id))
  if (!box) return true
  // Without backticks, brackets and tags, the model's words can become no check, box or comment.
  const plain = oneLine(text)
    .replaceAll("`", "'")
    .replaceAll("<", "‹")
    .replace(/\[(.?)\]/gu, "($1)")
  const source = applySplices(lines.source, [
    lines.insertAfter(box.lastLine, [lines.below(lines.prefixOf(box)) + plain]),
  ])
  const isWritten = yield* write(state, source)
  if (isWritten) yield* record(planEvent(state, source, "trust"))
  return isWritten
})

export const waitForSave = Effect.promise(() => new Promise((resolve) => setTimeout(resolve, TIME_TO_SAVE)))

const putBack = Effect.fnUntraced(function* (state: State, theirs: string | undefined, source: string) {
  const path = planPath(state)
  yield* record(planEvent(state, source, "hold"))
  const isHolding = (yield* currentState).plan.held.some((key) => !state.plan.held.includes(key))
  if (source === theirs && !isHolding) return
  const saved = join((yield* Journal).folder, `plan-${(yield* currentState).time}.md`)
  const wasThere = lstatSync(path, { throwIfNoEntry: false })
  const changes = [
    source !== theirs && "Its text, ticks and checks were put back.",
    isHolding && "What it adds or cancels waits until you have looked and used `run --accept`.",
    wasThere?.isFile() && `That version is saved as ${saved}.`,
  ]
  yield* orFail(`${state.file} cannot be put back`, () => {
    if (wasThere?.isFile()) copyFileSync(path, saved)
    else if (wasThere) unlinkSync(path)
    mkdirSync(dirname(path), { recursive: true })
    if (source !== theirs) writeFileSync(path, source)
  })
  const text = `${state.file} was ${wasThere ? "edited" : "deleted"} while a command of the model's ran. ${changes.filter(Boolean).join(" ")}`
  yield* record({ type: "notice", text })
})

const write = Effect.fnUntraced(function* (state: State, source: string) {
  const written = writeSource(planPath(state), state.known, source)
  const hasChanged = Result.isFailure(written) && ["busy", "collided"].includes(written.failure.kind)
  return hasChanged ? false : yield* Effect.as(orExplain(state.file, written), true)
})

/** A file that holds what the run last left in it is not parsed again. */
function read(state: State): Result.Result<Checklist, FileProblem> {
  return readChecklist(planPath(state), state.plan.source ? state.known : undefined)
}

/** Looks for a file with most of the plan's boxes: among the new ones, and in folders beside it, which git may ignore. */
function findMoved(state: State, newPaths: ReadonlyArray<string>): string | undefined {
  const path = planPath(state)
  if (lstatSync(path, { throwIfNoEntry: false })) return undefined
  const nearby = [dirname(path), dirname(dirname(path))].filter(
    (folder) => pathInside(state.start?.root ?? "", folder) !== undefined,
  )
  const sameName = nearby.flatMap((cwd) => globSync("*/", { cwd }).map((folder) => join(cwd, folder, basename(path))))
  const isNew = (one: string): boolean =>
    (lstatSync(one, { throwIfNoEntry: false })?.ctimeMs ?? 0) >= (state.start?.time ?? 0)
  return [...newPaths.filter((one) => /\.(?:md|markdown|txt)$/i.test(one)), ...sameName.filter(isNew)].find(
    (candidate) => {
      const boxes: ReadonlyArray<FileItem> = Result.getOrUndefined(readChecklist(candidate))?.items ?? []
      return matchBoxes(state.plan.boxes, boxes).size * 2 > state.plan.boxes.length
    },
  )
}
