// The edits that the plugin makes by itself. It follows the linked file, closes claims, records work, returns to a plan
// after a side task, follows a session to another folder, and gives a run's session its list.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { mayCloseClaim } from "../checks/passes.ts"
import {
  notifyOfUnacceptedEdits,
  readFileEdits,
  readToLink,
  readToWrite,
  withFileEdits,
} from "../files/linked-files.ts"
import { orReport, type Task } from "../host/faults.ts"
import { Host, lastReply, type Step } from "../host/host.ts"
import { enqueue, turnOf } from "../host/memory.ts"
import { currentEntry, currentList, isDelegated, readList } from "../journal/journal.ts"
import { markCompaction, type SyncedStep } from "../journal/timeline.ts"
import { linkedList } from "../list/follow.ts"
import type { Item, List } from "../list/item.ts"
import { unlinked } from "../list/linked.ts"
import { closeClaims } from "../list/progress.ts"
import { same } from "../list/same.ts"
import { isOpen, isRequiredOpen } from "../list/tree.ts"
import { readPlan } from "../markdown/read.ts"
import { readSetAside, returnsByItself } from "../plans/saved-lists.ts"
import type { Journal, NewAnchor } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { type EditContext, editList } from "./edit-list.ts"
import type { Revision, Transition } from "./transition.ts"

/** An automatic edit. If it fails, the failure is reported and the other edits still run. */
type Chore = Task<unknown, { readonly message: string }>

/** Adds the finished replies to the items' records, and applies any edits that they made to a plan's file. */
export const recordRepliesAndFileEdits = Effect.fnUntraced(function* (session: string) {
  yield* followSetAsidePlans(session).pipe(orReport(undefined))
  return (yield* editList(session, { author: "file" }, (list) => Result.succeed({ list }))).list
})

/** Makes the automatic edits that are due before a request, and returns the updated journal. Usually none is due. */
export const updateBeforeRequest = Effect.fnUntraced(function* (step: Step, synced: SyncedStep) {
  const chores = step.purpose === "compaction" ? choresOfCompaction(step, synced) : yield* choresOfStep(step, synced)
  for (const chore of chores) yield* orReport(undefined)(chore)
  return chores.length > 0 ? yield* (yield* Store).readJournal(step.session) : synced.journal
})

function choresOfCompaction({ session }: Step, { messages, listIsCertain }: SyncedStep): ReadonlyArray<Chore> {
  const last = messages.at(-1)
  // The summary may hide replies that have not been recorded yet.
  return [
    ...(listIsCertain ? [recordRepliesAndFileEdits(session)] : []),
    ...(last ? [markCompaction(session, last.id)] : []),
  ]
}

const choresOfStep = Effect.fnUntraced(function* (step: Step, { journal, messages, listIsCertain }: SyncedStep) {
  const { session, purpose, planning } = step
  if (purpose !== "step" || !listIsCertain) return []
  const reply = messages[lastReply(messages)]
  const last = messages.at(-1)
  const current = currentEntry(journal)
  if (!current) {
    const { startingFile } = yield* Host
    return startingFile && !reply && !isDelegated(journal) ? [linkStartingFile(session, startingFile)] : []
  }
  const list = yield* readList(current)
  const anchor = reply && { message: reply.id }
  const chores: Array<Chore> = []
  if (yield* isOutOfDate(session, journal, list).pipe(orReport(false)))
    chores.push(editList(session, { author: "check", anchor }, closePassedClaims))
  if (journal.some(({ kind }) => kind === "aside"))
    chores.push(followSetAsidePlans(session), returnToPlan(session, anchor))
  if (list.startsLater && !planning && last)
    chores.push(editList(session, { author: "plugin", anchor: { message: last.id } }, startFirstItem))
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

function startFirstItem(list: List): Result.Result<Transition, never> {
  return Result.succeed({ list, startsNext: true })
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

/** Stores a file edit that the model may have made, since later on it could not be told from the user's. */
const followSetAsidePlans = Effect.fnUntraced(
  function* (session: string) {
    const journal = yield* (yield* Store).readJournal(session)
    const revisions: Array<Revision> = []
    for (const { entry, list: before } of yield* readSetAside(journal)) {
      const { list, isDoubted } = yield* readFileEdits(session, before)
      if (!isDoubted || same(list, before)) continue
      yield* notifyOfUnacceptedEdits(before, list)
      revisions.push({ rank: entry.rank, list })
    }
    if (revisions.length > 0)
      yield* editList(session, { author: "plugin" }, (list) => Result.succeed({ list, revisions }))
  },
  (work, session) => enqueue(session, work),
)

/**
 * Brings the user's plan back once the side list is finished. It runs between steps, so that a call which was meant for
 * the side list cannot change the plan.
 */
const returnToPlan = Effect.fnUntraced(function* (session: string, anchor: NewAnchor) {
  const journal = yield* (yield* Store).readJournal(session)
  const { items } = yield* currentList(journal)
  const plan =
    items.length > 0 && !items.some(isRequiredOpen) ? (yield* readSetAside(journal)).find(returnsByItself) : undefined
  if (!plan) return
  const list = yield* withFileEdits(session, plan.list)
  yield* editList(session, { author: "check", anchor }, () =>
    Result.succeed({ list, loaded: plan.list, startsNext: true }),
  )
})

/**
 * Moves a session's lists to the folder that it now runs in, such as a worktree. The linked file there may lack ticks
 * that were never committed, so we mark them as unwritten. Otherwise their items would be reopened.
 */
export const followMove = Effect.fnUntraced(function* (session: string, directory: string) {
  const store = yield* Store
  if (!(yield* store.isFiledElsewhere(session, directory))) return
  const unwritten = (item: Item): Item => (item.ticked && !isOpen(item) ? { ...item, ticked: false } : item)
  const moved = (list: List): List => ({ ...list, items: list.items.map(unwritten) })
  const edit = Effect.gen(function* () {
    const setAside = yield* readSetAside(yield* store.readJournal(session))
    const revisions = setAside
      .filter(({ list }) => list.items.some((item) => unwritten(item) !== item))
      .map(({ entry, list }) => ({ rank: entry.rank, list: moved(list) }))
    yield* editList(session, { author: "plugin" }, (list) => Result.succeed({ list: moved(list), revisions }))
  })
  yield* enqueue(session, edit)
  yield* store.moveSession(session, directory)
})

/**
 * Gives a session of `opencode-todo run` its job as its list. The list is not linked to the plan: the session must not
 * be led on to other items, and only the command ticks boxes. Nor is it one of the project's lists, since it stays as
 * the model left it, whatever the checks then prove.
 */
export const takeAssignedList = Effect.fnUntraced(function* (session: string, checklist: string | undefined) {
  yield* (yield* Store).write(session, { add: [{ kind: "run", anchor: undefined }] })
  const plan = Result.getOrUndefined(readPlan(checklist ?? ""))
  if (!plan) return
  const first = { list: unlinked(linkedList("", plan.items)), startsNext: true }
  yield* editList(session, { author: "plugin" }, (list) => Result.succeed(list.items.length > 0 ? { list } : first))
})
