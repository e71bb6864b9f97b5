// Follows a list's linked file, under the host's permissions. A file that is out of reach stops neither the list nor the
// step.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { Host } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import { Refusal } from "../input/refusal.ts"
import { withStatus } from "../list/fields.ts"
import { followFile, linkedList } from "../list/follow.ts"
import type { Item, List } from "../list/item.ts"
import { startNext } from "../list/progress.ts"
import { isOwed } from "../list/readiness.ts"
import { same } from "../list/same.ts"
import { byNumber } from "../list/tree.ts"
import { hasUnwritten } from "../list/unwritten.ts"
import type { FileProblem } from "../markdown/limits.ts"
import { explainFile } from "../text/files.ts"
import { type Consent, isUnmoved, type Location, locate, mayAccess } from "./access.ts"
import { followWithDoubt } from "./authorship.ts"
import { type Checklist, readChecklist } from "./checklist-file.ts"
import { forgetProblem, noteProblem } from "./problems.ts"

export interface Followed {
  readonly list: List
  /** The model may have made the edit, and that made a difference. */
  readonly isDoubted?: boolean
  readonly problem?: FileProblem
}

/** A file as it was last taken in, and what it then made of a list. */
interface Reading {
  readonly checklist: Checklist
  readonly before?: List
  readonly followed?: Followed
}

/** By file, since a plan that is set aside is followed too. */
export const readingsOf = perSession(() => new Map<string, Reading>())

/**
 * Reads a file that is to be linked, and gives the function that links it. A list that is linked to it already stays,
 * and one of `setAside` comes back.
 */
export const readToLink = Effect.fnUntraced(function* (
  session: string,
  path: string,
  consent: Consent,
  setAside: ReadonlyArray<{ readonly list: List }> = [],
) {
  const location = locate((yield* Host).directory, path)
  yield* refuseUnlessReadable(session, path, location, consent)
  const checklist = readChecklist(location.real)
  if (Result.isFailure(checklist)) return yield* new Refusal({ message: explainFile(path, checklist.failure) })
  const [{ file }, readings] = [location, yield* readingsOf(session)]
  readings.set(file, { checklist: checklist.success })
  const earlier = setAside.find(({ list }) => list.file === file)?.list
  const linked = earlier ? yield* withFileEdits(session, earlier) : linkedList(file, checklist.success.items)
  return (current: List): List => ({
    ...(current.file === file ? current : linked),
    ...(consent === "user" && { linkedByUser: true }),
  })
})

/** A stored list with its file as that now is. Taking it up needs the same permission as linking the file. */
export const readToResume = Effect.fnUntraced(function* (session: string, stored: List, consent: Consent) {
  const { file } = stored
  if (file === undefined) return stored
  yield* refuseUnlessReadable(session, file, { file, real: resolve((yield* Host).directory, file) }, consent)
  return restartedAtReopened(stored, yield* withFileEdits(session, stored))
})

/** If a box above the item in progress was unticked since the list was stored, as by an undo, the work goes on from there. */
function restartedAtReopened(stored: List, list: List): List {
  const wasDone = (item: Item): boolean => byNumber(stored.items).get(item.number)?.status === "completed"
  const reopened = list.items.findIndex((item) => isOwed(item) && wasDone(item))
  const isAhead = (item: Item, at: number): boolean => reopened >= 0 && at > reopened && item.status === "in_progress"
  if (!list.items.some(isAhead)) return list
  const items = list.items.map((item, at) => (isAhead(item, at) ? withStatus(item, "pending") : item))
  return startNext({ ...list, items })
}

/** A stored list of any session with its file as that now is, for counting its items. It is unchanged if that cannot be read. */
export function withCurrentBoxes(directory: string, list: List): List {
  const read = list.file === undefined ? undefined : Result.getOrUndefined(readLinked(directory, list.file))
  return read ? followFile(list, read.items) : list
}

/** The list with its file as that now is. The same object if they agree, or if there is no file to read. */
export const withFileEdits = Effect.fnUntraced(function* (session: string, list: List) {
  const { list: followed, problem } = yield* readFileEdits(session, list)
  if (problem) yield* noteProblem(session, list, problem)
  else if (!hasUnwritten(followed)) yield* forgetProblem(session, list)
  return followed
})

/** The same, with nobody told of a problem. */
export const readFileEdits = Effect.fnUntraced(function* (session: string, list: List) {
  const { file } = list
  const unchanged: Followed = { list }
  if (file === undefined) return unchanged
  const [host, readings] = [yield* Host, yield* readingsOf(session)]
  const last = readings.get(file)
  const read = readLinked(host.directory, file, last?.checklist)
  if (Result.isFailure(read)) return { list, problem: read.failure }
  const [checklist, path] = [read.success, resolve(host.directory, file)]
  if (last?.checklist === checklist && last.followed) {
    if (last.before === list) return last.followed
    if (differsOnlyInRecords(last.followed.list, list)) return unchanged
  }

  const trusted = followFile(list, checklist.items)
  const agrees = same(trusted, list)
  // An "ask" was answered when the file was linked, but a denial may have come since.
  if (
    (!agrees || checklist !== last?.checklist) &&
    (yield* host.permission(session, { action: "read", path })) === "deny"
  )
    return { list, problem: { kind: "mayNotRead" } } satisfies Followed
  const doubted = agrees ? undefined : yield* followWithDoubt(session, path, list, checklist, trusted)
  const followed: Followed = doubted ? { list: doubted, isDoubted: true } : agrees ? unchanged : { list: trusted }
  readings.set(file, { checklist, before: list, followed })
  return followed
})

/** Storing a list changes its records. Following 500 boxes again for that would slow the step after each tick. */
function differsOnlyInRecords(a: List, b: List): boolean {
  const matches = (item: Item, at: number): boolean =>
    item === b.items[at] || same({ ...item, record: undefined }, { ...b.items[at], record: undefined })
  return a.items.length === b.items.length && a.items.every(matches)
}

/** A file that was linked earlier, unless its path has come to lead elsewhere. */
export function readLinked(directory: string, file: string, known?: Checklist): Result.Result<Checklist, FileProblem> {
  return isUnmoved(directory, file)
    ? readChecklist(resolve(directory, file), known)
    : Result.fail({ kind: "redirected" })
}

const refuseUnlessReadable = Effect.fnUntraced(function* (
  session: string,
  path: string,
  at: Location,
  consent: Consent,
) {
  if (!(yield* mayAccess(session, "read", at, consent)))
    return yield* new Refusal({ message: explainFile(path, { kind: "mayNotRead" }) })
})
