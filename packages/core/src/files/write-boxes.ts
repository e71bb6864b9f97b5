// Writes a list's ticks, and the user's changes, into its linked file. What cannot be written now stays due.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { Host } from "../host/host.ts"
import { turnOf } from "../host/turn.ts"
import { followFile } from "../list/follow.ts"
import type { List } from "../list/item.ts"
import { hasUnwritten, withoutUserChanges } from "../list/unwritten.ts"
import { notWritten } from "../text/files.ts"
import { type Consent, mayAccess } from "./access.ts"
import { writeSource } from "./checklist-file.ts"
import { lastReadsOf, readLinked } from "./linked-files.ts"
import { forgetProblem, noteProblem } from "./problems.ts"
import { rewrite } from "./rewrite.ts"

/** Milliseconds. Saves come in bursts, so a file that another program has just written is left alone for this long. */
const QUIET = 25

/**
 * Returns the file's content if the list has unwritten changes, writing is allowed, and the file is as we last read it.
 */
export const readToWrite = Effect.fnUntraced(function* (session: string, list: List, consent: Consent) {
  const { file } = list
  if (file === undefined || !hasUnwritten(list)) return undefined
  const { directory } = yield* Host
  const { lastStep } = yield* turnOf(session)
  // After a restart only the next step tells whether the session is in plan mode.
  if (consent === "no" && !lastStep) return undefined
  const planning = consent !== "user" && lastStep?.planning
  if (planning || !(yield* mayAccess(session, "edit", { file, real: resolve(directory, file) }, consent)))
    return yield* Effect.as(noteProblem(session, list, { kind: planning ? "planning" : "mayNotEdit" }), undefined)
  const taken = (yield* lastReadsOf(session)).get(file)?.checklist
  const wait = taken?.foundAt === undefined ? 0 : taken.foundAt + QUIET - performance.now()
  if (wait > 0) yield* Effect.sleep(wait)
  const found = readLinked(directory, file, taken)
  if (Result.isFailure(found)) yield* noteProblem(session, list, found.failure)
  // The file has changed again, and must be followed before we write. The model's next step does that. The user may not
  // get a next step soon, so we tell them.
  else if (found.success !== taken && consent === "user") yield* noteProblem(session, list, { kind: "busy" })
  return Result.getOrUndefined(found) === taken ? taken : undefined
})

/** Returns the same list if nothing was written. */
export const writeBoxes = Effect.fnUntraced(function* (session: string, list: List, consent: Consent) {
  const host = yield* Host
  const { file = "" } = list
  const taken = yield* readToWrite(session, list, consent)
  if (!taken) return list
  const rewritten = Result.orElse(rewrite(taken, list), (problem) => {
    // Retrying would fail again, so drop the user's edit and write only the ticks.
    host.notify(notWritten(file, problem))
    return rewrite(taken, withoutUserChanges(list))
  })
  const written = Result.flatMap(rewritten, (next) =>
    Result.map(writeSource(resolve(host.directory, file), taken, next.checklist.source), () => next),
  )
  if (Result.isFailure(written)) return yield* Effect.as(noteProblem(session, list, written.failure), list)
  const { checklist, list: caughtUp } = written.success
  const lastReads = yield* lastReadsOf(session)
  const followed = followFile(caughtUp, checklist.items)
  lastReads.set(file, { checklist, followed: { list: followed } })
  yield* forgetProblem(session, list)
  return followed
})
