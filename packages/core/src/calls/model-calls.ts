// Takes a model's call from its input to its result. This file reads and writes, and `evaluate.ts` has the rules.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { skippedLines } from "../display.ts"
import { editList } from "../edit/edit-list.ts"
import { type Consent, locate } from "../files/access.ts"
import { readToLink, readToResume, takeProblemForModel, warningsAbout, withFileEdits } from "../files/linked-files.ts"
import { type FileAccess, Host } from "../host/host.ts"
import { type CallPosition, enqueue, perSession, turnOf } from "../host/memory.ts"
import { Refusal } from "../input/refusal.ts"
import { isLoad, type Load, type Request, repair } from "../input/repair.ts"
import { currentList } from "../journal/journal.ts"
import { countRewrites, syncIfInDoubt } from "../journal/timeline.ts"
import type { Items, List } from "../list/item.ts"
import { isClaimed } from "../list/progress.ts"
import { restate } from "../list/replacement.ts"
import { same } from "../list/same.ts"
import { findItem } from "../list/target.ts"
import { isRequiredOpen } from "../list/tree.ts"
import { pairByText } from "../list/wording.ts"
import { readResumable, readSetAside, returnsByItself, toOffer } from "../plans/saved-lists.ts"
import { type CallMetadata, toMetadata } from "../storage/snapshot.ts"
import { refused } from "../text/refusals.ts"
import { cannotChoose, planIsWaiting, remarks } from "../text/results.ts"
import type { ToolName } from "../text/tools.ts"
import { completedWithoutWork, describeCall, evaluateCall } from "./evaluate.ts"

export interface Call extends CallPosition {
  readonly tool: ToolName
  readonly input: unknown
  /**
   * The user's answers so far. Without one, a call that needs it fails with `PermissionNeeded`, and can be made again.
   */
  readonly consent?: Partial<Record<FileAccess["action"], Consent>>
}

export interface Applied {
  readonly list: List
  /** The result for the model, and the metadata to store with it. */
  readonly output: string
  readonly metadata: CallMetadata
  /** The call did more than ask to see the list. */
  readonly isEdit: boolean
}

interface CallHistory {
  /** Requests since the user last wrote, counted until the model's first call. */
  steps?: number | undefined
  /** The model's last call, how often in a row it has been made, and whether a request has been sent since. */
  last?: { readonly edit: Request; readonly count: number; readonly isAnswered?: true } | undefined
  /**
   * The list in the last call's metadata. The next call may store a patch on it, unless earlier messages have changed
   * since.
   */
  stored?: { readonly list: List; readonly rewrites: number }
}

export const callHistoryOf = perSession((): CallHistory => ({}), {
  prompt: (state) => {
    state.steps = 0
  },
  step: (state) => {
    if (state.steps !== undefined) state.steps++
    state.last = state.last && !state.last.isAnswered ? { ...state.last, isAnswered: true } : undefined
  },
})

/** A session's calls apply in the order in which they arrive here. */
export const applyCall = Effect.fn("applyCall")(
  function* (call: Call) {
    const { session, message, consent } = call
    const state = yield* callHistoryOf(session)
    const { lastStep, actions, isAssigned = false } = yield* turnOf(session)
    const { edit: said, ...repaired } = yield* Effect.fromResult(repair(call.tool, call.input))
    const edit = yield* meaningOf(session, said)
    yield* resumeIfRestated(call, edit)
    const load = isLoad(edit) ? yield* prepareLoad(session, edit, consent?.read ?? "ask") : undefined
    const last = { edit, count: state.last && same(state.last.edit, edit) ? state.last.count + 1 : 1 }
    const facts = { planning: lastStep?.planning === true, repeats: last.count }
    const { before, proposed, list, notSaved } = yield* editList(
      session,
      { author: "model", call, anchor: { message }, consent: consent?.edit },
      (before, { concurrentEdits }) =>
        evaluateCall(before, { ...repaired, edit }, { ...facts, concurrentEdits, loaded: load?.(before) }),
    ).pipe(Effect.tapErrorTag("Refusal", () => Effect.sync(() => Object.assign(state, { last }))))

    const looksForWork = edit.action === "list" && list.items.length === 0
    const [offer] = looksForWork ? (yield* readResumable(yield* syncIfInDoubt(session))).map(toOffer) : []
    // Question a tick without work only on the turn's first move. Later, the item may have needed only reading, or been
    // done along with another.
    const isFirstMove = state.steps === 1 && actions.length === 0 && !load
    const unearned = isFirstMove ? completedWithoutWork(before.items, list.items) : []
    const lines = [
      describeCall(before, proposed, list, isAssigned),
      unearned.length > 0 && remarks.noWork(unearned),
      ...skippedLines(load ? (yield* warningsAbout(session, list.file)).skipped : []),
      notSaved && remarks.onlyFileSaved(list, notSaved.message),
      yield* takeProblemForModel(session, list),
      !notSaved && (yield* nameWaitingPlan(session, before, list)),
      offer && remarks.resumable(offer.open, offer.first),
    ]
    const rewrites = yield* countRewrites(session)
    const metadata = toMetadata(list, state.stored?.rewrites === rewrites ? state.stored.list : undefined)
    Object.assign(state, { last, steps: undefined, stored: { list, rewrites } })
    return { list, output: lines.filter(Boolean).join("\n"), metadata, isEdit: edit.action !== "list" }
  },
  (work, { session }) => enqueue(session, work),
)

/** A `resume` that names an item of the current list means "go on with that item", so it becomes an update. */
const meaningOf = Effect.fnUntraced(function* (session: string, edit: Request) {
  if (edit.action !== "resume" || !edit.item || !edit.orUpdate) return edit
  const { items } = yield* Effect.flatMap(syncIfInDoubt(session), currentList)
  return hasItem(items, edit.item) ? edit.orUpdate : edit
})

/**
 * Returns a function from the current list to the linked or resumed one, or undefined if there is nothing to resume.
 */
const prepareLoad = Effect.fnUntraced(
  function* (session: string, edit: Load, consent: Consent) {
    const journal = yield* syncIfInDoubt(session)
    if (edit.action === "link") return yield* readToLink(session, edit.file, consent, yield* readSetAside(journal))
    const file = edit.file && locate((yield* Host).directory, edit.file).file
    if (file && file === (yield* currentList(journal)).file) return (current: List): List => current
    const lists = (yield* readResumable(journal)).map(({ list }) => list)
    if (lists.length === 0) return undefined
    const chosen = listsChosen(lists, file, edit.item)
    if (chosen.length !== 1 || !chosen[0]) return yield* new Refusal({ message: cannotChoose(chosen, lists) })
    const list = yield* readToResume(session, chosen[0], consent)
    return (): List => list
  },
  (work, _, { action }) =>
    Effect.catchTag(work, "Refusal", ({ message }) => Effect.fail(new Refusal({ message: refused(message, action) }))),
)

/**
 * Returns the lists that fit the choice, or the latest list if nothing was named. `file` may be only the end of a path,
 * and `item` only the beginning of a text.
 */
function listsChosen(lists: ReadonlyArray<List>, file?: string, item?: string): ReadonlyArray<List> {
  if (file === undefined && item === undefined) return lists.slice(0, 1)
  const withItem = lists.filter(({ items }) => item === undefined || hasItem(items, item))
  const exact = withItem.filter((list) => file === undefined || list.file === file)
  return exact.length > 0 ? exact : withItem.filter((list) => list.file?.replaceAll("\\", "/").endsWith(`/${file}`))
}

function hasItem(items: Items, text: string): boolean {
  const found = findItem(items, { text })
  return Result.isSuccess(found) || found.failure.kind === "ambiguousName"
}

/**
 * After a side task, a model often goes back to a plan by writing it out again. That resumes the plan, so that the
 * call's ticks reach its file and are held to its checks.
 */
const resumeIfRestated = Effect.fnUntraced(function* (call: CallPosition, edit: Request) {
  if (edit.action !== "write" && edit.action !== "create") return
  const journal = yield* syncIfInDoubt(call.session)
  const current = yield* currentList(journal)
  if (current.file !== undefined) return
  // A text that is also in the side list does not show that the model means the plan.
  const repeated = pairByText(current.items, edit.drafts)
  const fresh = edit.drafts.filter((draft) => !repeated.has(draft))
  const plan = (yield* readSetAside(journal)).find(
    ({ list, setAsideBy }) => setAsideBy === "model" && restate(list, fresh, true) && restate(list, edit.drafts, true),
  )
  if (!plan) return
  const list = yield* withFileEdits(call.session, plan.list)
  const editor = { author: "model", call, anchor: { message: call.message }, consent: "no" } as const
  yield* editList(call.session, editor, (side, { concurrentEdits }) => {
    // Set the side list aside if it has work that would be lost: an item that the call left out, or one with a check.
    const kept = new Set(pairByText(side.items, edit.drafts).values())
    const setsAside = side.items.some((item) => isRequiredOpen(item) && (!kept.has(item) || item.checks !== undefined))
    return Result.succeed(concurrentEdits ? { list: side } : { list, loaded: plan.list, setsAside })
  })
})

/** Returns a line that names the set-aside plan, if this call finished the side list or left only claims in it. */
const nameWaitingPlan = Effect.fnUntraced(function* (session: string, before: List, after: List) {
  const isFinished = ({ items }: List): boolean => items.length > 0 && items.filter(isRequiredOpen).every(isClaimed)
  if (isFinished(before) || !isFinished(after)) return undefined
  const setAside = yield* Effect.flatMap(syncIfInDoubt(session), readSetAside)
  const plan = setAside.find(returnsByItself) ?? setAside.find(({ list }) => list.file) ?? setAside[0]
  return plan && planIsWaiting(plan.list, returnsByItself(plan))
})
