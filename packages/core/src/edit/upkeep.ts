// The edits that nobody asks for: between the model's calls the file is followed, claims close, and work is recorded.

import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { mayCloseClaim } from "../checks/claims.ts"
import { readToLink, withFileEdits } from "../files/linked-files.ts"
import { readToWrite } from "../files/write-boxes.ts"
import type { Task } from "../host/faults.ts"
import { orReport } from "../host/faults.ts"
import type { Step } from "../host/host.ts"
import { Host, lastReply } from "../host/host.ts"
import { turnOf } from "../host/turn.ts"
import { currentEntry, isSubagent } from "../journal/journal.ts"
import { readList } from "../journal/lists.ts"
import type { SyncedStep } from "../journal/timeline.ts"
import { markCompaction } from "../journal/timeline.ts"
import { closeClaims } from "../list/checks.ts"
import type { Item, List } from "../list/item.ts"
import { isOpen } from "../list/readiness.ts"
import { same } from "../list/same.ts"
import type { Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { EditContext } from "./edit-list.ts"
import { editList } from "./edit-list.ts"
import { editSetAside, followSetAsidePlans, returnToPlan } from "./set-aside-plans.ts"
import type { Transition } from "./transition.ts"

/** Adds the finished replies to the records, and takes in what they may have done to a plan's file. */
export const catchUp = Effect.fnUntraced(function* (session: string) {
  yield* followSetAsidePlans(session).pipe(orReport(undefined))
  return (yield* editList(session, { author: "file" }, (list) => Result.succeed({ list }))).list
})

/** Gives the journal as it then is. Each part may fail alone, and a step at which none is due writes nothing. */
export const keepUp = Effect.fnUntraced(function* (step: Step, { journal, messages, listIsCertain }: SyncedStep) {
  const { session, purpose, planning } = step
  const [reply, last, current] = [messages[lastReply(messages)], messages.at(-1), currentEntry(journal)]
  const due: Array<Task<unknown, { readonly message: string }>> = []
  if (purpose === "compaction") {
    // The summary may hide replies that have not been recorded yet.
    if (listIsCertain) due.push(catchUp(session))
    if (last) due.push(markCompaction(session, last.id))
  } else if (purpose === "step" && listIsCertain && !current) {
    const { startingFile } = yield* Host
    if (startingFile && !reply && !isSubagent(journal)) due.push(linkStartingFile(session, startingFile))
  } else if (purpose === "step" && listIsCertain) {
    const list = yield* readList(current)
    if (yield* isBehind(session, journal, list).pipe(orReport(false)))
      due.push(editList(session, { author: "check", anchor: reply && { message: reply.id } }, closePassedClaims))
    if (journal.some(({ kind }) => kind === "aside"))
      due.push(followSetAsidePlans(session), returnToPlan(session, reply && { message: reply.id }))
    if (list.startsLater && !planning && last)
      due.push(
        editList(session, { author: "plugin", anchor: { message: last.id } }, (list) =>
          Result.succeed({ list, startsNext: true }),
        ),
      )
  }
  for (const part of due) yield* orReport(undefined)(part)
  return due.length > 0 ? yield* (yield* Store).readJournal(session) : journal
})

/** The checklist shows what a subagent left open as soon as it has returned. */
const isBehind = Effect.fnUntraced(function* (session: string, journal: Journal, list: List) {
  return (
    (yield* turnOf(session)).actions.some(({ kind }) => kind === "subagent") ||
    (yield* withFileEdits(session, list)) !== list ||
    (yield* mayCloseClaim(session, journal, list)) ||
    (yield* readToWrite(session, list, "no")) !== undefined
  )
})

function closePassedClaims(before: List, { evidence }: EditContext): Result.Result<Transition, never> {
  const items = closeClaims(before.items, evidence)
  return Result.succeed(same(items, before.items) ? { list: before } : { list: { ...before, items }, startsNext: true })
}

const linkStartingFile = Effect.fnUntraced(function* (session: string, path: string) {
  const link = yield* Effect.mapError(readToLink(session, path, "user"), ({ message }) => ({
    message: `The session was not linked to its starting file. ${message}`,
  }))
  yield* editList(session, { author: "plugin" }, (before) => Result.succeed({ list: link(before) }))
})

/**
 * Files a session under the folder that it now runs in. The copy of its linked file there may lack ticks that were never
 * committed, so they count as still to be written, and not as taken back.
 */
export const followMove = Effect.fnUntraced(function* (session: string, directory: string) {
  const store = yield* Store
  if (!(yield* store.isFiledElsewhere(session, directory))) return
  const unwritten = (item: Item): Item => (item.ticked && !isOpen(item) ? { ...item, ticked: false } : item)
  const moved = (list: List): List => ({ ...list, items: list.items.map(unwritten) })
  yield* editSetAside(session, (plan) => Effect.succeed(moved(plan)))
  yield* editList(session, { author: "plugin" }, (list) => Result.succeed({ list: moved(list) }))
  yield* store.moveSession(session, directory)
})
