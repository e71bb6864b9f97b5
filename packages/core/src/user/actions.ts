// What any interface can ask of a session. None of it calls the model, which learns of an edit at its next step.
// Interfaces import only the types, which loads no library.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { type EditContext, editList } from "../edit/edit-list.ts"
import { readView, withFileWarnings } from "../edit/publish.ts"
import { exportList, type PermissionNeeded } from "../files/access.ts"
import { type FoundChecklist, findChecklists } from "../files/checklist-file.ts"
import { readToLink, readToResume, readToWrite, withCurrentBoxes, withFileEdits } from "../files/linked-files.ts"
import { type Fault, orReport } from "../host/faults.ts"
import { Host } from "../host/host.ts"
import { enqueue, type SessionMemory, turnOf } from "../host/memory.ts"
import type { Offer, View } from "../host/view.ts"
import { Refusal } from "../input/refusal.ts"
import { currentList, lastRealEdit, lastUserEdit, readList } from "../journal/journal.ts"
import { type StagedUndo, visibleDuring } from "../journal/reconcile.ts"
import { markUnsynced, sync, syncIfInDoubt } from "../journal/timeline.ts"
import type { List } from "../list/item.ts"
import { hasUnwritten } from "../list/linked.ts"
import { isRequiredOpen } from "../list/tree.ts"
import { readResumable, readSetAside, type SavedList, SESSIONS_SEARCHED, toOffer } from "../plans/saved-lists.ts"
import type { Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { refusals } from "../text/refusals.ts"
import { remarks } from "../text/results.ts"
import { editInPlace, exchange, repeatsEdit, revert, UserEdit, type UserTransition } from "./edit.ts"

/** As "provider/model#variant". With none, the host chooses. */
const model = Schema.optional(Schema.String)

/** What the user wants of the plan's runs. Core does not know the runner, so the plugin carries these out. */
export const RunRequest = Schema.Union([
  /** With no goal, the plan that exists is given the checks that it lacks. */
  Schema.Struct({ action: Schema.Literal("plan"), goal: Schema.String, model }),
  /** Asks what a run would do, and starts nothing. */
  Schema.Struct({ action: Schema.Literal("preview") }),
  /** `commands` are those that the user has seen and agreed to. */
  Schema.Struct({ action: Schema.Literal("start"), file: Schema.String, commands: Schema.Array(Schema.String), model }),
  Schema.Struct({ action: Schema.Literal("stop") }),
  /** `question` is the one that the user saw, since the run may have asked another meanwhile. */
  Schema.Struct({ action: Schema.Literal("answer"), text: Schema.String, question: Schema.optional(Schema.String) }),
])
export type RunRequest = typeof RunRequest.Type

/** Every question is answered with the list. With no session it is a greeting, which also fetches the options. */
export const Question = Schema.Struct({
  session: Schema.optional(Schema.String),
  /** The time and id of the first message under a staged undo. OpenCode 2 shows a plugin's server side neither. */
  undoneAt: Schema.optional(Schema.Finite),
  undoneFrom: Schema.optional(Schema.String),
  edit: Schema.optional(UserEdit),
  /** Also asks for the lists that can be resumed, or for the project's checklists. */
  find: Schema.optional(Schema.Literals(["offers", "checklists"])),
  exportTo: Schema.optional(Schema.Struct({ file: Schema.String, overwrite: Schema.Boolean })),
  run: Schema.optional(RunRequest),
})
export type Question = typeof Question.Type

/** The view is absent if the list could not be read. */
export interface UserAnswer extends Partial<View> {
  readonly offers?: ReadonlyArray<Offer>
  readonly checklists?: ReadonlyArray<FoundChecklist>
  /** Whether the export was written. It is not if its file exists and may not be overwritten. */
  readonly exported?: boolean
  /** For the user to read. */
  readonly problem?: string
}

export const answerQuestion = Effect.fn("answerQuestion")(function* (question: Question) {
  const { session, undoneAt, undoneFrom, edit, find, exportTo } = question
  const host = yield* Host
  const undo = undoneAt === undefined || !undoneFrom ? undefined : { time: undoneAt, message: undoneFrom }
  const remark = session && edit && (yield* enqueue(session, editAsUser(session, undo, edit)))
  const journal = yield* Effect.cached(session ? visibleJournal(session, undo) : Effect.succeed([]))
  const view = Effect.flatMap(journal, (visible) => viewOf(session, visible))
  const shown = yield* Effect.catchTags(view, {
    // An interface may show a new session before the host has stored it.
    HostError: () => Effect.succeed({}),
    // The interface asks at every idle, and the user is to be told only once.
    StoreError: (fault) => orReport({})(Effect.fail(fault)),
  })
  const answer: UserAnswer = {
    ...shown,
    ...(remark && { problem: remark }),
    ...(find === "offers" && { offers: (yield* stillUnfinished(yield* readResumable(yield* journal))).map(toOffer) }),
    ...(find === "checklists" && { checklists: yield* Effect.promise(() => findChecklists(host.directory)) }),
    ...(session && exportTo && { exported: yield* exportList(session, yield* view, exportTo) }),
  }
  return answer
})

const visibleJournal = Effect.fnUntraced(function* (session: string, undo: StagedUndo | undefined) {
  if (!undo) return yield* withWaitingBoxesWritten(session, yield* syncIfInDoubt(session))
  const { journal, transcript } = yield* sync(session)
  // Whatever follows a staged undo changes the transcript, and may do so without a step.
  yield* markUnsynced(session)
  return visibleDuring(undo, journal, transcript).journal
})

/** Writes what had to wait, as for a merge conflict, if that is now possible. Gives the journal as it then is. */
const withWaitingBoxesWritten = Effect.fnUntraced(function* (session: string, journal: Journal) {
  const stored = yield* currentList(journal)
  if (!hasUnwritten(stored)) return journal
  // The user's own edit is tried again with their consent, and the model's only if that needs none.
  const last = lastRealEdit(journal)
  const consent = last?.kind === "list" && last.author === "user" ? "user" : "no"
  const write = Effect.gen(function* () {
    if (yield* readToWrite(session, yield* withFileEdits(session, stored), consent))
      yield* editList(session, { author: "file", consent }, (list) => Result.succeed({ list }))
  })
  yield* enqueue(session, write).pipe(orReport(undefined))
  return yield* (yield* Store).readJournal(session)
})

/** An outside edit of the file shows at once, and is recorded when the list is next used. */
const viewOf = Effect.fnUntraced(function* (session: string | undefined, journal: Journal) {
  const list = yield* currentList(journal)
  const isYetToBegin = list.items.length === 0 && !(session && (yield* turnOf(session)).lastStep)
  const resumable = yield* stillUnfinished(yield* isYetToBegin ? readResumable(journal) : readSetAside(journal))
  const view: View = { ...(yield* readView(journal, resumable)), ...(lastUserEdit(journal) && { canUndo: true }) }
  if (session === undefined || view.file === undefined) return view
  const { items } = yield* enqueue(session, withFileEdits(session, list))
  return yield* withFileWarnings(session, { ...view, list: items })
})

/** A plan's file may have changed since its list was stored, and the file decides what is open. */
const stillUnfinished = Effect.fnUntraced(function* (saved: ReadonlyArray<SavedList>) {
  const { directory } = yield* Host
  return saved
    .map((one) => ({ ...one, list: withCurrentBoxes(directory, one.list) }))
    .filter(({ list }) => list.items.some(isRequiredOpen))
})

/** Gives a remark for the user, if there is one. */
const editAsUser = Effect.fnUntraced(function* (session: string, undo: StagedUndo | undefined, edit: UserEdit) {
  const { journal: whole, transcript } = yield* sync(session)
  yield* (yield* Host).markAsOrigin(session)
  const { journal, lastReply } = visibleDuring(undo, whole, transcript)
  const undone = undo && new Set(whole.map(({ id }) => id)).difference(new Set(journal.map(({ id }) => id)))
  const change = yield* prepareChange(session, journal, edit)
  // The edit belongs to the reply that it follows, so that undoing the reply takes it back.
  const { proposed, list, notSaved } = yield* editList(session, { author: "user", anchor: lastReply, undone }, change)
  return notSaved ? remarks.onlyFileSaved(list, notSaved.message) : proposed.remark
})

type UserChange = (before: List, context: EditContext) => Result.Result<UserTransition, Refusal>

/** Reads what an edit needs besides the list. */
const prepareChange = Effect.fnUntraced(function* (
  session: string,
  journal: Journal,
  edit: UserEdit,
): Effect.fn.Return<UserChange, Refusal | PermissionNeeded | Fault, Host | Store | SessionMemory> {
  if (edit.action === "link") {
    const link = yield* readToLink(session, edit.file, "user", yield* readSetAside(journal))
    return (before) => {
      const list = link(before)
      return Result.succeed(exchange(before, list, list))
    }
  }
  if (edit.action === "resume") {
    const stored = yield* readListToResume(journal, edit.entry)
    // An "ask" was answered when the file was linked, even if that lies outside the project.
    const list = yield* readToResume(session, stored, "yes")
    return (before) => Result.succeed(exchange(before, list, stored))
  }
  if (edit.action !== "undo" && !(edit.action === "mark" && edit.toggles)) return (before) => editInPlace(before, edit)
  const last = lastUserEdit(journal)
  const earlier = yield* readList(last?.from)
  // An edit of the file that is only now taken in has come after the user's.
  const isStillLast = (now: EditContext): boolean =>
    last !== undefined && lastUserEdit(now.journal)?.to.id === last.to.id
  if (edit.action === "mark")
    // A second press is an undo, which also brings back what the first did to sub-steps, a reason or a proof.
    return (before, now) =>
      isStillLast(now) && !last?.exchanged && repeatsEdit(earlier, before, edit)
        ? Result.succeed(revert(before, earlier))
        : editInPlace(before, edit)
  const followed = last?.exchanged ? yield* withFileEdits(session, earlier) : undefined
  return (before, now) =>
    isStillLast(now)
      ? Result.succeed(followed ? exchange(before, followed, earlier) : revert(before, earlier))
      : Result.fail(new Refusal({ message: "The last change to the list was not yours to undo." }))
})

const readListToResume = Effect.fnUntraced(function* (journal: Journal, id: number | undefined) {
  const entry =
    id === undefined
      ? (yield* readResumable(journal))[0]?.entry
      : [journal, ...(yield* (yield* Store).readProjectJournals(SESSIONS_SEARCHED))]
          .flat()
          .find((other) => other.id === id)
  if (entry?.kind !== "list") return yield* new Refusal({ message: refusals.nothingToResume })
  return yield* readList(entry)
})
