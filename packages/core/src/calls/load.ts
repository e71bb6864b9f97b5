// A model's call that brings a whole other list, by linking a file or by resuming one.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { editList } from "../edit/edit-list.ts"
import { type Consent, locate } from "../files/access.ts"
import { readToLink, readToResume, withFileEdits } from "../files/linked-files.ts"
import { Host } from "../host/host.ts"
import type { CallPosition } from "../host/turn.ts"
import { Refusal } from "../input/refusal.ts"
import type { Load, Request } from "../input/repair.ts"
import { currentList } from "../journal/lists.ts"
import { syncIfInDoubt } from "../journal/timeline.ts"
import { isClaimed } from "../list/checks.ts"
import type { Items, List } from "../list/item.ts"
import { isOwed } from "../list/readiness.ts"
import { pairByText } from "../list/replace.ts"
import { restate } from "../list/restate.ts"
import { findItem } from "../list/target.ts"
import { readResumable, readSetAside, returnsByItself } from "../plans/shelf.ts"
import { refused } from "../text/refusals.ts"
import { cannotChoose, planIsWaiting } from "../text/results.ts"

/** A `resume` that names an item of the current list means "go on with that item", so it becomes an update. */
export const meaningOf = Effect.fnUntraced(function* (session: string, edit: Request) {
  if (edit.action !== "resume" || !edit.item || !edit.orUpdate) return edit
  const { items } = yield* Effect.flatMap(syncIfInDoubt(session), currentList)
  return hasItem(items, edit.item) ? edit.orUpdate : edit
})

/**
 * Returns a function from the current list to the linked or resumed one, or undefined if there is nothing to resume.
 */
export const prepareLoad = Effect.fnUntraced(
  function* (session: string, edit: Load, consent: Consent) {
    const journal = yield* syncIfInDoubt(session)
    if (edit.action === "link") return yield* readToLink(session, edit.file, consent, yield* readSetAside(journal))
    const file = edit.file && locate((yield* Host).directory, edit.file).file
    if (file && file === (yield* currentList(journal)).file) return (current: List): List => current
    const lists = (yield* readResumable(journal)).map(({ list }) => list)
    if (lists.length === 0) return undefined
    const chosen = listsChosen(lists, { file, item: edit.item })
    if (chosen.length !== 1 || !chosen[0]) return yield* new Refusal({ message: cannotChoose(chosen, lists) })
    const list = yield* readToResume(session, chosen[0], consent)
    return (): List => list
  },
  (work, _, { action }) =>
    Effect.catchTag(work, "Refusal", ({ message }) => Effect.fail(new Refusal({ message: refused(message, action) }))),
)

/**
 * After a side task, a model often goes back to a plan by writing it out again. That resumes the plan, so that the
 * call's ticks reach its file and are held to its checks.
 */
export const resumeIfRestated = Effect.fnUntraced(function* (call: CallPosition, edit: Request) {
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
    const setsAside = side.items.some((item) => isOwed(item) && (!kept.has(item) || item.checks !== undefined))
    return Result.succeed(concurrentEdits ? { list: side } : { list, loaded: plan.list, setsAside })
  })
})

/** Returns a line that names the set-aside plan, if this call finished the side list or left only claims in it. */
export const nameWaitingPlan = Effect.fnUntraced(function* (session: string, before: List, after: List) {
  const isFinished = ({ items }: List): boolean => items.length > 0 && items.filter(isOwed).every(isClaimed)
  if (isFinished(before) || !isFinished(after)) return undefined
  const setAside = yield* Effect.flatMap(syncIfInDoubt(session), readSetAside)
  const plan = setAside.find(returnsByItself) ?? setAside.find(({ list }) => list.file) ?? setAside[0]
  return plan && planIsWaiting(plan.list, returnsByItself(plan))
})

export interface Choice {
  /** The linked file's path as a list stores it, or the end of that path. */
  readonly file?: string | undefined
  /** The text of one of its items, or its beginning. */
  readonly item?: string | undefined
}

/**
 * Returns the lists that fit the choice, or the latest list if nothing was named. The caller resumes only a sole match.
 */
function listsChosen(lists: ReadonlyArray<List>, { file, item }: Choice): ReadonlyArray<List> {
  if (file === undefined && item === undefined) return lists.slice(0, 1)
  const withItem = lists.filter(({ items }) => item === undefined || hasItem(items, item))
  const exact = withItem.filter((list) => file === undefined || list.file === file)
  return exact.length > 0 ? exact : withItem.filter((list) => list.file?.replaceAll("\\", "/").endsWith(`/${file}`))
}

function hasItem(items: Items, text: string): boolean {
  const found = findItem(items, { text })
  return Result.isSuccess(found) || found.failure.kind === "ambiguousName"
}
