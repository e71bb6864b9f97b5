// Reads and ticks a list's linked file, under the host's permissions. A file that is out of reach stops neither the
// list nor the step.

import { basename, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { Host } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import type { Turn } from "../host/turn.ts"
import { turnOf } from "../host/turn.ts"
import { Refusal } from "../input/refusal.ts"
import type { List } from "../list/item.ts"
import { followFile, hasUnwrittenTick, linkedList, ticksFor } from "../list/linked.ts"
import { same } from "../list/same.ts"
import type { FileProblem } from "../markdown/limits.ts"
import { explainFile, fileOutOfReach } from "../text/files.ts"
import type { Consent, Location } from "./access.ts"
import { isUnmoved, locate, mayAccess } from "./access.ts"
import type { Checklist } from "./checklist-file.ts"
import { readChecklist, writeTicks } from "./checklist-file.ts"

interface State {
  /** The file as it was last read, and the list that is known to agree with it. */
  known?: { readonly checklist: Checklist; readonly list: List }
  /** Why the file was last out of reach, so that the model is told once. */
  problem?: { readonly file: string; readonly text: string; toldModel: boolean } | undefined
}

const stateOf = perSession((): State => ({}))

/** Reads a file that is to be linked. Gives the function that links it: a list that is linked to it already stays. */
export const readToLink = Effect.fnUntraced(function* (session: string, path: string, consent: Consent) {
  const location = locate((yield* Host).directory, path)
  yield* refuseUnlessReadable(session, path, location, consent)
  const checklist = readChecklist(location.real)
  if (Result.isFailure(checklist)) return yield* new Refusal({ message: explainFile(path, checklist.failure) })
  const { items } = checklist.success
  return (current: List): List =>
    current.file === location.file ? followFile(current, items) : linkedList(location.file, items)
})

/** A stored list with its file as that now is. Taking it up needs the same permission as linking the file. */
export const readToResume = Effect.fnUntraced(function* (session: string, stored: List, consent: Consent) {
  const { file } = stored
  if (file === undefined) return stored
  yield* refuseUnlessReadable(session, file, { file, real: resolve((yield* Host).directory, file) }, consent)
  return yield* withFileEdits(session, stored)
})

/** The list with its file as that now is. The same object if they agree, or if there is no file to read. */
export const withFileEdits = Effect.fnUntraced(function* (session: string, list: List) {
  const { file } = list
  if (file === undefined) return list
  const [host, state] = [yield* Host, yield* stateOf(session)]
  const checklist = yield* read(session, file)
  if (!checklist || (state.known?.checklist === checklist && state.known.list === list)) return list
  const followed = followFile(list, checklist.items)
  const agrees = same(followed, list)
  // An "ask" was answered when the file was linked, but a denial may have come since.
  if (!agrees && (yield* host.permission(session, { action: "read", path: resolve(host.directory, file) })) === "deny")
    return yield* Effect.as(noteProblem(session, file, { kind: "mayNotRead" }), list)
  state.known = { checklist, list: agrees ? list : followed }
  return state.known.list
})

/** An edit of the file counts as the model's if its last step named the file or ran a subagent. */
export function mayBeByModel({ actions }: Turn, { file = "" }: List): boolean {
  return actions.some(({ kind, input }) => kind === "subagent" || JSON.stringify(input)?.includes(basename(file)))
}

/** Whether the list has ticks to write, and nothing known stands in their way. */
export const canWriteBoxes = Effect.fnUntraced(function* (session: string, { file, items }: List, consent: Consent) {
  if (file === undefined || !items.some(hasUnwrittenTick)) return false
  const location = { file, real: resolve((yield* Host).directory, file) }
  const planning = consent !== "user" && (yield* turnOf(session)).lastStep?.planning
  if (!planning && (yield* mayAccess(session, "edit", location, consent)))
    return (yield* read(session, file)) !== undefined
  yield* noteProblem(session, file, { kind: planning ? "planning" : "mayNotEdit" })
  return false
})

/** Writes the ticks that the file lacks, where that is allowed. Gives the same list if none was written. */
export const writeBoxes = Effect.fnUntraced(function* (session: string, list: List, consent: Consent) {
  const { file = "" } = list
  if (!(yield* canWriteBoxes(session, list, consent))) return list
  const [{ directory }, state] = [yield* Host, yield* stateOf(session)]
  // Nothing is awaited between this read and the write, so the boxes go into the file as it is at this moment.
  const written = Result.flatMap(readLinked(directory, file, state.known?.checklist), (checklist) =>
    writeTicks(resolve(directory, file), checklist, ticksFor(list, checklist.items)),
  )
  if (Result.isFailure(written)) return yield* Effect.as(noteProblem(session, file, written.failure), list)
  state.problem = undefined
  // Only our own ticks: whatever else has just changed in the file is still to be noticed, and told.
  const items = list.items.map((item) => (hasUnwrittenTick(item) ? { ...item, ticked: !item.ticked } : item))
  return { ...list, items }
})

/** Gives the reason why the list's file is out of reach, once. */
export const takeUntoldProblem = Effect.fnUntraced(function* (session: string, { file }: List) {
  const { problem } = yield* stateOf(session)
  if (!problem || problem.file !== file || problem.toldModel) return undefined
  problem.toldModel = true
  return problem.text
})

/** A file that was linked earlier, unless its path has come to lead elsewhere. */
export function readLinked(directory: string, file: string, known?: Checklist): Result.Result<Checklist, FileProblem> {
  return isUnmoved(directory, file)
    ? readChecklist(resolve(directory, file), known)
    : Result.fail({ kind: "redirected" })
}

const read = Effect.fnUntraced(function* (session: string, file: string) {
  const checklist = readLinked((yield* Host).directory, file, (yield* stateOf(session)).known?.checklist)
  if (Result.isFailure(checklist)) yield* noteProblem(session, file, checklist.failure)
  return Result.getOrUndefined(checklist)
})

const refuseUnlessReadable = Effect.fnUntraced(function* (
  session: string,
  path: string,
  at: Location,
  consent: Consent,
) {
  if (!(yield* mayAccess(session, "read", at, consent)))
    return yield* new Refusal({ message: explainFile(path, { kind: "mayNotRead" }) })
})

const noteProblem = Effect.fnUntraced(function* (session: string, file: string, problem: FileProblem) {
  const [host, state] = [yield* Host, yield* stateOf(session)]
  const text = fileOutOfReach(file, problem)
  if (state.problem?.text !== text) state.problem = { file, text, toldModel: false }
  host.report(text)
})
