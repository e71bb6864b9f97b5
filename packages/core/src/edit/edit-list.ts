// The only way to write a list. The caller passes a pure function from the current list to the list that it wants, and
// `editList` applies checks, writes the linked file, stores the result and publishes it.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { NO_PASSES, validPasses } from "../checks/passes.ts"
import type { Consent, PermissionNeeded } from "../files/access.ts"
import { notifyOfUnacceptedEdits, withFileEdits, writeBoxes } from "../files/linked-files.ts"
import { type Fault, orReport, retryOnConflict, type Task } from "../host/faults.ts"
import { Host } from "../host/host.ts"
import { type CallPosition, enqueue, turnOf } from "../host/memory.ts"
import type { Refusal } from "../input/refusal.ts"
import {
  currentEntry,
  finalCheckOf,
  type OutsideEdits,
  readList,
  readOutsideEdits,
  unreportedEdits,
} from "../journal/journal.ts"
import { syncIfInDoubt } from "../journal/timeline.ts"
import { changesBetween } from "../list/changes.ts"
import type { List } from "../list/item.ts"
import { hasUnwrittenTick } from "../list/linked.ts"
import type { Evidence } from "../list/progress.ts"
import { same } from "../list/same.ts"
import { readRecords } from "../records/records.ts"
import type { Journal, JournalChanges, NewAnchor } from "../storage/entry.ts"
import { Store, type StoreError } from "../storage/store.ts"
import { publish } from "./publish.ts"
import { type Base, changesFor, type Transition, withNextStarted, withTicksAsClaims } from "./transition.ts"

type Editor = {
  /** The message that the edit is attached to. It defaults to the message of the current list. */
  readonly anchor?: NewAnchor
  /** The entries that a staged undo hides. The edit builds on the list before them. */
  readonly undone?: ReadonlySet<number> | undefined
  /** The user's answer, if they have been asked whether the file may be edited. */
  readonly consent?: Consent | undefined
} & (
  | { readonly author: "model"; readonly call: CallPosition }
  /** `plugin` is our own bookkeeping, which leaves the file alone. */
  | { readonly author: "user" | "file" | "check" | "plugin" }
)

export interface EditContext {
  readonly journal: Journal
  /** The checks that have passed, for closing claims. */
  readonly evidence: Evidence
  /** For the model: what was edited while its step was running. */
  readonly concurrentEdits: OutsideEdits | undefined
}

interface Edited<Proposed extends Transition> {
  readonly before: List
  readonly proposed: Proposed
  /** The final list, after unproved ticks became claims and the boxes were written. */
  readonly list: List
  /** Present if the linked file was written, but storing the list failed. */
  readonly notSaved: StoreError | undefined
}

export function editList<Proposed extends Transition>(
  session: string,
  editor: Editor,
  change: (before: List, context: EditContext) => Result.Result<Proposed, Refusal>,
): Task<Edited<Proposed>, Refusal | PermissionNeeded | Fault> {
  const { author, undone } = editor
  const edit = Effect.gen(function* () {
    const host = yield* Host
    const { base, unfollowed, anchor } = yield* bringUpToDate(session, editor)
    const { journal, list: before } = base
    const passing = author === "check" ? yield* validPasses(session, journal, before) : NO_PASSES
    const evidence = { passing, finalCheck: finalCheckOf(host.options, journal) }
    if (!undone) yield* notifyOfUnacceptedEdits(unfollowed, before, evidence)
    const concurrentEdits = author === "model" ? yield* readOutsideEdits(unreportedEdits(journal)) : undefined
    const proposed = yield* Effect.fromResult(change(before, { journal, evidence, concurrentEdits }))

    const planning = author !== "user" && (yield* turnOf(session)).lastStep?.planning === true
    const held = author === "model" ? yield* holdTicks(editor.call, base, proposed, evidence) : proposed.list
    const settled = withNextStarted(before, held, proposed.startsNext, planning)
    const list = author === "plugin" ? settled : yield* writeBoxes(session, settled, consentOf(editor, before, settled))

    // Every call of the model's is stored, even one that changes nothing, so that a step can match calls to entries.
    const isEdit = author === "model" || !same(settled, before)
    const wroteFile = list !== settled
    const edited = { before, proposed, list, notSaved: undefined }
    if (!isEdit && !wroteFile && !proposed.revisions?.length) return edited
    const changes = changesFor(base, { ...proposed, list }, isEdit ? author : "plugin", anchor)
    const saved = yield* Effect.result((yield* Store).write(session, changes))
    if (Result.isSuccess(saved)) return edited
    if (!wroteFile || saved.failure.reason === "conflict") return yield* saved.failure
    host.report(saved.failure.message)
    return { ...edited, notSaved: saved.failure }
  })
  const publishResult = Effect.gen(function* () {
    yield* publish(session, withoutUndone(yield* (yield* Store).readJournal(session), undone))
  })
  return enqueue(session, Effect.ensuring(retryOnConflict(edit), Effect.ignore(publishResult)))
}

/**
 * Syncs the journal, updates the records and applies the linked file's edits. These are stored as entries of their own,
 * so they stay if the caller's change is refused. `unfollowed` is the list without the file's edits.
 */
const bringUpToDate = Effect.fnUntraced(function* (session: string, editor: Editor) {
  const store = yield* Store
  const { undone } = editor
  const toBase = Effect.fnUntraced(function* (whole: Journal): Effect.fn.Return<Base, StoreError, Store> {
    const journal = withoutUndone(whole, undone)
    const entry = currentEntry(journal)
    return { whole, journal, entry, list: yield* readList(entry) }
  })
  const save = (changes: JournalChanges): Task<Base> => Effect.flatMap(store.write(session, changes), toBase)

  let base = yield* toBase(yield* syncIfInDoubt(session))
  const current = base.entry
  const isLaterCallOfReply =
    current?.author === "model" && editor.author === "model" && current.anchor?.message === editor.call.message
  const records =
    undone || isLaterCallOfReply ? undefined : yield* readRecords(session, base.whole).pipe(orReport(undefined))
  if (records) base = yield* save(changesFor(base, records, "plugin", records.anchor))
  const anchor = editor.anchor ?? records?.anchor ?? current?.anchor

  const unfollowed = base.list
  const list = editor.author === "plugin" ? unfollowed : yield* withFileEdits(session, unfollowed)
  // During a staged undo the host has restored older files, and a redo reverses that, so we do not store it as an edit.
  if (undone || list === unfollowed) return { base: { ...base, list }, unfollowed, anchor }
  const author = changesBetween(unfollowed.items, list.items).length > 0 ? "file" : "plugin"
  return { base: yield* save(changesFor(base, { list }, author, anchor)), unfollowed, anchor }
})

function withoutUndone(journal: Journal, undone: Editor["undone"]): Journal {
  return undone ? journal.filter(({ id }) => !undone.has(id)) : journal
}

/**
 * Turns the model's unproved ticks into claims. It first assumes that no check has passed, and asks git only if a
 * stored pass could close one of the resulting claims.
 */
const holdTicks = Effect.fnUntraced(function* (
  call: CallPosition,
  base: Base,
  proposed: Transition,
  evidence: Evidence,
) {
  const claimed = withTicksAsClaims(base.list, proposed, evidence)
  const passing = yield* validPasses(call.session, base.journal, claimed, call)
  return passing === NO_PASSES ? claimed : withTicksAsClaims(base.list, proposed, { ...evidence, passing })
})

/** Asks for permission only when the model makes a new tick, and not again at every later call. */
function consentOf({ author, consent }: Editor, before: List, after: List): Consent {
  if (author === "user") return "user"
  const isNewTick = after.items.filter(hasUnwrittenTick).length > before.items.filter(hasUnwrittenTick).length
  return consent ?? (author === "model" && isNewTick ? "ask" : "no")
}
