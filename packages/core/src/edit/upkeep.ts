// The edits that nobody asks for: between the model's calls the file is followed, claims close, and work is recorded.

import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { mayCloseClaim } from "../checks/claims.ts"
import { readToLink, withFileEdits } from "../files/linked-files.ts"
import { readToWrite } from "../files/write-boxes.ts"
import { orReport, type Task } from "../host/faults.ts"
import { Host, lastReply, type Step } from "../host/host.ts"
import { turnOf } from "../host/turn.ts"
import { currentEntry, isDelegated } from "../journal/journal.ts"
import { readList } from "../journal/lists.ts"
import { markCompaction, type SyncedStep } from "../journal/timeline.ts"
import { closeClaims } from "../list/checks.ts"
import type { List } from "../list/item.ts"
import { same } from "../list/same.ts"
import type { Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { type EditContext, editList } from "./edit-list.ts"
import { followSetAsidePlans, returnToPlan } from "./set-aside-plans.ts"
import type { Transition } from "./transition.ts"

/** An edit that may fail without holding up the others. */
type Chore = Task<unknown, { readonly message: string }>

/** Adds the finished replies to the records, and takes in what they may have done to a plan's file. */
export const takeInReplies = Effect.fnUntraced(function* (session: string) {
  yield* followSetAsidePlans(session).pipe(orReport(undefined))
  return (yield* editList(session, { author: "file" }, (list) => Result.succeed({ list }))).list
})

/** Makes the edits that are due before a request, and gives the journal as it then is. Mostly none is due. */
export const updateBeforeRequest = Effect.fnUntraced(function* (step: Step, synced: SyncedStep) {
  const chores = step.purpose === "compaction" ? choresOfCompaction(step, synced) : yield* choresOfStep(step, synced)
  for (const chore of chores) yield* orReport(undefined)(chore)
  return chores.length > 0 ? yield* (yield* Store).readJournal(step.session) : synced.journal
})

function choresOfCompaction({ session }: Step, { messages, listIsCertain }: SyncedStep): ReadonlyArray<Chore> {
  const last = messages.at(-1)
  // The summary may hide replies that have not been recorded yet.
  return [...(listIsCertain ? [takeInReplies(session)] : []), ...(last ? [markCompaction(session, last.id)] : [])]
}

const choresOfStep = Effect.fnUntraced(function* (step: Step, { journal, messages, listIsCertain }: SyncedStep) {
  const { session, purpose, planning } = step
  if (purpose !== "step" || !listIsCertain) return []
  const [reply, last, current] = [messages[lastReply(messages)], messages.at(-1), currentEntry(journal)]
  if (!current) {
    const { startingFile } = yield* Host
    return startingFile && !reply && !isDelegated(journal) ? [linkStartingFile(session, startingFile)] : []
  }
  const [list, anchor] = [yield* readList(current), reply && { message: reply.id }]
  const chores: Array<Chore> = []
  if (yield* isOutOfDate(session, journal, list).pipe(orReport(false)))
    chores.push(editList(session, { author: "check", anchor }, closePassedClaims))
  if (journal.some(({ kind }) => kind === "aside"))
    chores.push(followSetAsidePlans(session), returnToPlan(session, anchor))
  if (list.startsLater && !planning && last) chores.push(startPlannedList(session, last.id))
  return chores
})

/** Whether a subagent has returned, the file was edited, a claim may close, or a waiting tick can now be written. */
const isOutOfDate = Effect.fnUntraced(function* (session: string, journal: Journal, list: List) {
  return (
    (yield* turnOf(session)).actions.some(({ kind }) => kind === "subagent") ||
    (yield* withFileEdits(session, list)) !== list ||
    (yield* mayCloseClaim(session, journal, list)) ||
    (yield* readToWrite(session, list, "no")) !== undefined
  )
})

function startPlannedList(session: string, message: string): Chore {
  return editList(session, { author: "plugin", anchor: { message } }, (list) =>
    Result.succeed({ list, startsNext: true }),
  )
}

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
