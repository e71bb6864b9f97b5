// Links a list to a file, follows the file's edits and writes the list's changes into it, under the host's permissions.
// A file that cannot be used stops neither the list nor the step: the problem is reported, and the changes stay due.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { Host } from "../host/host.ts"
import { perSession, turnOf } from "../host/memory.ts"
import { withStatus } from "../list/fields.ts"
import { followFile, linkedList } from "../list/follow.ts"
import type { Item, List } from "../list/item.ts"
import { detailsDue, hasUnwritten, newlyUnaccepted, withoutSettled, withoutUserChanges } from "../list/linked.ts"
import { closeClaims, type Evidence, startNext } from "../list/progress.ts"
import { same } from "../list/same.ts"
import { byNumber, isRequiredOpen } from "../list/tree.ts"
import type { FileProblem, Plan } from "../markdown/read.ts"
import { realPath, samePath } from "../paths.ts"
import { doubtedEdit, fileOutOfReach, notWritten } from "../text/files.ts"
import { detailsText } from "../text/reminders.ts"
import { type Consent, locate, mayAccess, refusal } from "./access.ts"
import { followIfModelMayHaveEdited } from "./authorship.ts"
import { type Checklist, readChecklist, writeSource } from "./checklist-file.ts"
import { rewrite } from "./rewrite.ts"

/** Milliseconds. Saves come in bursts, so a file that another program has just written is left alone for this long. */
const QUIET = 25

interface Followed {
  readonly list: List
  /** Set if the model may have made the edit, and the list is therefore not what the user's edit would have given. */
  readonly isDoubted?: boolean
  readonly problem?: FileProblem
}

/** The last read of a file, with the list before and after following it. */
interface LastRead {
  readonly checklist: Checklist
  readonly before?: List
  readonly followed?: Followed
}

interface LinkedFiles {
  /** By file. A session can follow several, since set-aside plans are followed too. */
  readonly lastReads: Map<string, LastRead>
  /** Pairing items with boxes is too slow to repeat at every step. */
  details?: { readonly list: List; readonly plan: Plan; readonly texts: ReadonlyArray<string> }
  /** A problem is announced once, and shown with the list for as long as it lasts. */
  problem?: { readonly file: string; readonly text: string; toldModel: boolean }
}

export const linkedFilesOf = perSession((): LinkedFiles => ({ lastReads: new Map() }))

/**
 * Reads a file, and returns the function that links a list to it. If the current list or a set-aside one is already
 * linked to that file, that list is used.
 */
export const readToLink = Effect.fnUntraced(function* (
  session: string,
  path: string,
  consent: Consent,
  setAside: ReadonlyArray<{ readonly list: List }> = [],
) {
  const location = locate((yield* Host).directory, path)
  if (!(yield* mayAccess(session, "read", location, consent))) return yield* refusal(path, { kind: "mayNotRead" })
  const checklist = readChecklist(location.real)
  if (Result.isFailure(checklist)) return yield* refusal(path, checklist.failure)
  const { file } = location
  const { lastReads } = yield* linkedFilesOf(session)
  lastReads.set(file, { checklist: checklist.success })
  const earlier = setAside.find(({ list }) => list.file === file)?.list
  const linked = earlier ? yield* withFileEdits(session, earlier) : linkedList(file, checklist.success.items)
  return (current: List): List => ({
    ...(current.file === file ? current : linked),
    ...(consent === "user" && { linkedByUser: true }),
  })
})

/** Brings a stored list up to date with its file. This needs the same permission as linking the file. */
export const readToResume = Effect.fnUntraced(function* (session: string, stored: List, consent: Consent) {
  const { file } = stored
  if (file === undefined) return stored
  const location = { file, real: resolve((yield* Host).directory, file) }
  if (!(yield* mayAccess(session, "read", location, consent))) return yield* refusal(file, { kind: "mayNotRead" })
  return restartedAtReopened(stored, yield* withFileEdits(session, stored))
})

/** If a box above the item in progress has been unticked, as by an undo, the work goes on from there. */
function restartedAtReopened(stored: List, list: List): List {
  const wasDone = (item: Item): boolean => byNumber(stored.items).get(item.number)?.status === "completed"
  const reopened = list.items.findIndex((item) => isRequiredOpen(item) && wasDone(item))
  const isAhead = (item: Item, at: number): boolean => reopened >= 0 && at > reopened && item.status === "in_progress"
  if (!list.items.some(isAhead)) return list
  const items = list.items.map((item, at) => (isAhead(item, at) ? withStatus(item, "pending") : item))
  return startNext({ ...list, items })
}

/** Brings any session's list up to date with its file, for counting items. An unreadable file leaves it unchanged. */
export function withCurrentBoxes(directory: string, list: List): List {
  const read = list.file === undefined ? undefined : Result.getOrUndefined(readLinked(directory, list.file))
  return read ? followFile(list, read.items) : list
}

/** Applies the linked file's edits to the list. Returns the same object if there are none, or no file to read. */
export const withFileEdits = Effect.fnUntraced(function* (session: string, list: List) {
  const { list: followed, problem } = yield* readFileEdits(session, list)
  if (problem) yield* noteProblem(session, list, problem)
  else if (!hasUnwritten(followed)) yield* forgetProblem(session, list)
  return followed
})

/** Like `withFileEdits`, but returns a problem instead of reporting it. */
export const readFileEdits = Effect.fnUntraced(function* (session: string, list: List) {
  const { file } = list
  const unchanged: Followed = { list }
  if (file === undefined) return unchanged
  const host = yield* Host
  const { lastReads } = yield* linkedFilesOf(session)
  const last = lastReads.get(file)
  const read = readLinked(host.directory, file, last?.checklist)
  if (Result.isFailure(read)) return { list, problem: read.failure }
  const checklist = read.success
  const path = resolve(host.directory, file)
  if (last?.checklist === checklist && last.followed) {
    if (last.before === list) return last.followed
    if (differsOnlyInRecords(last.followed.list, list)) return unchanged
  }

  const trusted = followFile(list, checklist.items)
  const agrees = same(trusted, list)
  const hasNews = !agrees || checklist !== last?.checklist
  // An "ask" was answered when the file was linked, but a denial may have come since.
  if (hasNews && (yield* host.permission(session, { action: "read", path })) === "deny")
    return { list, problem: { kind: "mayNotRead" } } satisfies Followed
  const doubted = agrees ? undefined : yield* followIfModelMayHaveEdited(session, path, list, checklist, trusted)
  const followed: Followed = doubted ? { list: doubted, isDoubted: true } : agrees ? unchanged : { list: trusted }
  lastReads.set(file, { checklist, before: list, followed })
  return followed
})

/** Storing a list changes its records. Following 500 boxes again for that would slow the step after each tick. */
function differsOnlyInRecords(a: List, b: List): boolean {
  const matches = (item: Item, at: number): boolean =>
    item === b.items[at] || same({ ...item, record: undefined }, { ...b.items[at], record: undefined })
  return a.items.length === b.items.length && a.items.every(matches)
}

/** Reads a linked file, unless a symbolic link now leads its path somewhere else. */
export function readLinked(directory: string, file: string, known?: Checklist): Result.Result<Checklist, FileProblem> {
  const expected = resolve(realPath(directory), file)
  if (!samePath(realPath(expected), expected)) return Result.fail({ kind: "redirected" })
  return readChecklist(resolve(directory, file), known)
}

/** Tells the user of new edits to accept. A tick whose check has already passed needs no acceptance. */
export const notifyOfUnacceptedEdits = Effect.fnUntraced(function* (before: List, after: List, evidence?: Evidence) {
  if (before === after) return
  const left = evidence ? closeClaims(after.items, evidence).map(withoutSettled) : after.items
  const items = newlyUnaccepted(before, { ...after, items: left })
  if (items.length > 0) (yield* Host).notify(doubtedEdit(after.file ?? "", items))
})

/** Returns the file if the list has unwritten changes, writing is allowed, and the file is as we last read it. */
export const readToWrite = Effect.fnUntraced(function* (session: string, list: List, consent: Consent) {
  const { file } = list
  if (file === undefined || !hasUnwritten(list)) return undefined
  const { directory } = yield* Host
  const { lastStep } = yield* turnOf(session)
  // After a restart only the next step tells whether the session is in plan mode.
  if (consent === "no" && !lastStep) return undefined
  if (consent !== "user" && lastStep?.planning) return yield* noteProblem(session, list, { kind: "planning" })
  if (!(yield* mayAccess(session, "edit", { file, real: resolve(directory, file) }, consent)))
    return yield* noteProblem(session, list, { kind: "mayNotEdit" })
  const lastRead = (yield* linkedFilesOf(session)).lastReads.get(file)?.checklist
  const wait = lastRead?.foundAt === undefined ? 0 : lastRead.foundAt + QUIET - performance.now()
  if (wait > 0) yield* Effect.sleep(wait)
  const found = readLinked(directory, file, lastRead)
  if (Result.isFailure(found)) return yield* noteProblem(session, list, found.failure)
  if (found.success === lastRead) return lastRead
  // The file has changed again, and must be followed before we write. The model's next step does that. The user may not
  // get a next step soon, so we tell them.
  return consent === "user" ? yield* noteProblem(session, list, { kind: "busy" }) : undefined
})

/** Writes the list's ticks, and the user's changes. Returns the same list if nothing was written. */
export const writeBoxes = Effect.fnUntraced(function* (session: string, list: List, consent: Consent) {
  const host = yield* Host
  const { file = "" } = list
  const lastRead = yield* readToWrite(session, list, consent)
  if (!lastRead) return list
  const rewritten = Result.orElse(rewrite(lastRead, list), (problem) => {
    // Retrying would fail again, so drop the user's edit and write only the ticks.
    host.notify(notWritten(file, problem))
    return rewrite(lastRead, withoutUserChanges(list))
  })
  const written = Result.flatMap(rewritten, (next) =>
    Result.map(writeSource(resolve(host.directory, file), lastRead, next.checklist.source), () => next),
  )
  if (Result.isFailure(written)) return yield* Effect.as(noteProblem(session, list, written.failure), list)
  const { checklist, list: caughtUp } = written.success
  const { lastReads } = yield* linkedFilesOf(session)
  const followed = followFile(caughtUp, checklist.items)
  lastReads.set(file, { checklist, followed: { list: followed } })
  yield* forgetProblem(session, list)
  return followed
})

/** Returns what was last found wrong with the file. This is never stored with a list. */
export const warningsAbout = Effect.fnUntraced(function* (session: string, file: string | undefined) {
  const { lastReads, problem } = yield* linkedFilesOf(session)
  const skipped = lastReads.get(file ?? "")?.checklist.skipped ?? []
  return { skipped, problem: problem?.file === file ? problem : undefined }
})

/** Returns the details of the items that the model is working on, one text for each. */
export const detailsIn = Effect.fnUntraced(function* (session: string, list: List) {
  const { file = "" } = list
  const state = yield* linkedFilesOf(session)
  const plan = state.lastReads.get(file)?.checklist
  if (!plan) return []
  if (state.details?.list !== list || state.details.plan !== plan)
    state.details = { list, plan, texts: detailsDue(list, plan.items).map((due) => detailsText(file, due)) }
  return state.details.texts
})

const noteProblem = Effect.fnUntraced(function* (session: string, { file = "" }: List, problem: FileProblem) {
  const host = yield* Host
  const state = yield* linkedFilesOf(session)
  const text = fileOutOfReach(file, problem)
  if (state.problem?.text !== text) state.problem = { file, text, toldModel: false }
  host.report(text)
  return undefined
})

const forgetProblem = Effect.fnUntraced(function* (session: string, { file }: List) {
  const state = yield* linkedFilesOf(session)
  if (state.problem?.file === file) delete state.problem
})

/** Returns the file's problem for a call's result, but only the first time. */
export const takeProblemForModel = Effect.fnUntraced(function* (session: string, { file }: List) {
  const { problem } = yield* warningsAbout(session, file)
  if (!problem || problem.toldModel) return undefined
  problem.toldModel = true
  return problem.text
})
