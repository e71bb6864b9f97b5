// The only way to write a list. The caller passes a pure function from the current list to the list that it wants, and
// `editList` applies checks, writes the linked file, stores the result and publishes it.

import * as Effect from "effect/Effect"
import type * as Result from "effect/Result"
import { NO_PASSES, validPasses } from "../checks/claims.ts"
import type { Consent, PermissionNeeded } from "../files/access.ts"
import { withFileEdits } from "../files/linked-files.ts"
import { notifyOfUnacceptedEdits } from "../files/problems.ts"
import { writeBoxes } from "../files/write-boxes.ts"
import { type Fault, orReport, retryOnConflict, type Task } from "../host/faults.ts"
import { Host } from "../host/host.ts"
import { enqueue } from "../host/memory.ts"
import { type CallPosition, turnOf } from "../host/turn.ts"
import type { Refusal } from "../input/refusal.ts"
import { currentEntry, finalCheckOf, unreportedEdits } from "../journal/journal.ts"
import { currentList, type OutsideEdits, readOutsideEdits } from "../journal/lists.ts"
import { syncIfInDoubt } from "../journal/timeline.ts"
import { withoutUndone } from "../journal/undo.ts"
import { changesBetween } from "../list/changes.ts"
import type { Evidence } from "../list/checks.ts"
import type { List } from "../list/item.ts"
import { same } from "../list/same.ts"
import { hasUnwrittenTick } from "../list/unwritten.ts"
import { readRecords } from "../records/records.ts"
import type { Author, Journal, JournalChanges, NewAnchor } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"
import { publish } from "./publish.ts"
import {
  changesFor,
  changesForRevisions,
  type Revision,
  type Transition,
  withNextStarted,
  withTicksAsClaims,
} from "./transition.ts"

export type Editor = {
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

export interface Edited<Proposed extends Transition> {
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
  const edit = Effect.gen(function* () {
    const { author } = editor
    const { journal, unfollowed, list: before, anchor, append, revise } = yield* bringUpToDate(session, editor)
    const passing = author === "check" ? yield* validPasses(session, journal, before) : NO_PASSES
    const evidence = { passing, finalCheck: finalCheckOf((yield* Host).options, journal) }
    if (!editor.undone) yield* notifyOfUnacceptedEdits(unfollowed, before, evidence)
    const concurrentEdits = author === "model" ? yield* readOutsideEdits(unreportedEdits(journal)) : undefined
    const proposed = yield* Effect.fromResult(change(before, { journal, evidence, concurrentEdits }))
    if (proposed.revisions?.length) yield* revise(proposed.revisions)

    const planning = author !== "user" && (yield* turnOf(session)).lastStep?.planning === true
    const held = author === "model" ? yield* turnTicksIntoClaims(editor.call, journal, before, proposed) : proposed.list
    const settled = withNextStarted(before, held, proposed.startsNext, planning)
    const list = author === "plugin" ? settled : yield* writeBoxes(session, settled, consentOf(editor, before, settled))

    // Every call of the model's is stored, even one that changes nothing, so that a step can match calls to entries.
    const isEdit = author === "model" || !same(settled, before)
    const saving =
      isEdit || list !== settled ? append({ ...proposed, list }, isEdit ? author : "plugin", anchor) : Effect.void
    const notSaved = yield* Effect.matchEffect(saving, {
      onSuccess: () => Effect.undefined,
      onFailure: (fault) =>
        list !== settled && fault.reason !== "conflict" ? Effect.succeed(fault) : Effect.fail(fault),
    })
    if (notSaved) (yield* Host).report(notSaved.message)
    return { before, proposed, list, notSaved }
  })
  return enqueue(session, Effect.ensuring(retryOnConflict(edit), publish(session, editor.undone)))
}

/**
 * Syncs the journal, updates the records and applies the linked file's edits. These are stored as entries of their own,
 * so they stay if the caller's change is refused.
 */
const bringUpToDate = Effect.fnUntraced(function* (session: string, editor: Editor) {
  const store = yield* Store
  const { undone } = editor
  let whole = yield* syncIfInDoubt(session)
  const visible = (): Journal => withoutUndone(whole, undone)
  let list = yield* currentList(visible())
  const write = Effect.fnUntraced(function* (changes: JournalChanges) {
    whole = yield* store.write(session, changes)
    list = yield* currentList(visible())
  })
  const append = (next: Transition, author: Author, anchor: NewAnchor): Task<void, StoreError> =>
    write(changesFor(whole, { entry: currentEntry(visible()), list }, next, { author, anchor }))

  const current = currentEntry(visible())
  const isLaterCallOfReply =
    current?.author === "model" && editor.author === "model" && current.anchor?.message === editor.call.message
  const records =
    undone || isLaterCallOfReply ? undefined : yield* readRecords(session, whole).pipe(orReport(undefined))
  if (records) yield* append(records, "plugin", records.anchor)
  const anchor = editor.anchor ?? records?.anchor ?? current?.anchor

  const unfollowed = list
  const followed = editor.author === "plugin" ? list : yield* withFileEdits(session, list)
  // During a staged undo the host has restored older files, and a redo reverses that, so we do not store it as an edit.
  if (undone) list = followed
  else if (followed !== list)
    yield* append({ list: followed }, changesBetween(list.items, followed.items).length > 0 ? "file" : "plugin", anchor)
  const revise = (revisions: ReadonlyArray<Revision>): Task<void, StoreError> =>
    write(changesForRevisions(whole, revisions, anchor))
  return { journal: visible(), unfollowed, list, anchor, append, revise }
})

/**
 * First assumes that no check has passed. Git is asked only if a stored pass could close one of the resulting claims.
 */
const turnTicksIntoClaims = Effect.fnUntraced(function* (
  call: CallPosition,
  journal: Journal,
  before: List,
  proposed: Transition,
) {
  const finalCheck = finalCheckOf((yield* Host).options, journal)
  const claimed = withTicksAsClaims(before, proposed, { finalCheck, passing: NO_PASSES })
  const passing = yield* validPasses(call.session, journal, claimed, call)
  return passing === NO_PASSES ? claimed : withTicksAsClaims(before, proposed, { finalCheck, passing })
})

/** Asks for permission only when the model makes a new tick, and not again at every later call. */
function consentOf({ author, consent }: Editor, before: List, after: List): Consent {
  if (author === "user") return "user"
  const isNewTick = after.items.filter(hasUnwrittenTick).length > before.items.filter(hasUnwrittenTick).length
  return consent ?? (author === "model" && isNewTick ? "ask" : "no")
}
