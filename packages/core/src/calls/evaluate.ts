// Pure functions that work out what a model's call does to a list, and the result that the model reads.
import * as Result from "effect/Result"
import { type Transition, withNextStarted } from "../edit/transition.ts"
import { Refusal } from "../input/refusal.ts"
import { isLoad, type Repaired, type Request } from "../input/repair.ts"
import type { OutsideEdits } from "../journal/journal.ts"
import { type Change, changesBetween, clashes } from "../list/changes.ts"
import type { Draft } from "../list/draft.ts"
import { applyEdit, type Edit } from "../list/edit.ts"
import { withStatus } from "../list/fields.ts"
import type { Items, List } from "../list/item.ts"
import { comparableOf } from "../list/plain.ts"
import { isClaimed } from "../list/progress.ts"
import { keepUserChecks, leftOut } from "../list/replacement.ts"
import { same } from "../list/same.ts"
import { findItem, type Target, withOwnTexts } from "../list/target.ts"
import { isOpen, isRequiredOpen, waits } from "../list/tree.ts"
import { pairByText } from "../list/wording.ts"
import { explain, overtaken, refusals, refused, repeated } from "../text/refusals.ts"
import { LEFT_TO_RUN, type ListChange, remarks, result } from "../text/results.ts"

interface CallContext {
  readonly planning: boolean
  /** What was edited while the model's step was running. */
  readonly concurrentEdits: OutsideEdits | undefined
  /** How often in a row this call has been made, counting this time. */
  readonly repeats: number
  /** The list that a resume or a link brings. */
  readonly loaded?: List | undefined
}

interface EvaluatedCall extends Transition {
  readonly kind: ListChange["kind"]
  /** Lines for the end of the result. */
  readonly notes: ReadonlyArray<string | false | undefined>
}

const POINTLESS_REPEATS = 3

/** Starting the next item for the model saves it a step. The other edits say themselves what is in progress. */
const STARTS_NEXT: ReadonlyArray<Request["action"]> = ["create", "add", "check", "link", "resume"]

export function evaluateCall(
  before: List,
  { edit, ignored, sentences }: Repaired,
  context: CallContext,
): Result.Result<EvaluatedCall, Refusal> {
  const { planning, repeats, loaded } = context
  return Result.flatMap(nextList(before, edit, context), (asked) => {
    const renumbered = rewritesList(edit)
    // The user's checks carry over to a new list, but not to a resumed one, which has its own.
    const { list, kept } = keepUserChecks(renumbered || edit.action === "link" ? before.items : [], asked)
    const kind = kindOfResult(edit)
    const startsNext = STARTS_NEXT.includes(edit.action)
    const mayBePointless = repeats >= POINTLESS_REPEATS && kind !== "listing"
    if (mayBePointless && same(withNextStarted(before, list, startsNext, planning), before)) return refuse(repeated)

    const dropped = renumbered || isLoad(edit) ? leftOut(before.items, list.items) : []
    const setsAside = deservesSettingAside(before, list, edit, dropped)
    const listed = edit.action === "add" ? alreadyListed(before, withOwnTexts(before.items, edit.drafts), list) : []
    const notes = [
      listed.length > 0 && remarks.alreadyListed(listed),
      kept.length > 0 && remarks.userChecksKept(kept),
      overrulesUserCheck(edit, list) && remarks.userCheckStands,
      dropped.length > 0 && remarks.leftOut(dropped),
      setsAside && remarks.setAside,
      linkRemark(before, list, edit),
      ignored.length > 0 && remarks.ignored(ignored),
      sentences.length > 0 && remarks.notCommands(sentences),
    ]
    return Result.succeed({ list, setsAside, loaded, renumbered, startsNext, kind, notes })
  })
}

function nextList(before: List, edit: Request, { concurrentEdits, loaded }: CallContext): Result.Result<List, Refusal> {
  if (concurrentEdits && edit.action !== "list") {
    const next = isLoad(edit) || rewritesList(edit) ? undefined : applyDespite(concurrentEdits, before, edit)
    return next ? Result.succeed(next) : refuse(overtaken(before.items, concurrentEdits.byAuthor))
  }
  if (isLoad(edit)) return loaded ? Result.succeed(loaded) : refuse(refused(refusals.nothingToResume))
  return Result.mapError(applyEdit(before, edit), (problem) => {
    const example = problem.kind === "replacementOfOneItem" ? "update" : edit.action
    return new Refusal({ message: refused(explain(problem, before.items), example) })
  })
}

/**
 * Applies a call although the user or the file changed the list meanwhile. Returns undefined if the two edits clash.
 */
function applyDespite(concurrent: OutsideEdits, before: List, edit: Edit): List | undefined {
  if (concurrent.exchanged) return undefined
  const changes = concurrent.byAuthor.flatMap((edits) => edits.changes)
  const next = Result.getOrUndefined(applyEdit(before, withOwnNumbers(edit, before, concurrent.seen, changes)))
  return next && !clashes(changes, changesBetween(before.items, next.items)) ? next : undefined
}

/**
 * A model may add an item and refer to it in the same step, by the number that it expects. If the user added items
 * meanwhile, those took the expected numbers, so we translate them.
 */
function withOwnNumbers(edit: Edit, list: List, seen: List, changes: ReadonlyArray<Change>): Edit {
  const byUser = new Set(changes.flatMap(({ kind, item }) => (kind === "added" ? [item.number] : [])))
  const numbers = list.items.map((item) => item.number).sort((a, b) => a - b)
  const own = numbers.filter((number) => number >= seen.nextNumber && !byUser.has(number))
  const meant = (target: Target): Target => ({
    ...target,
    number: own[(target.number ?? -1) - seen.nextNumber] ?? target.number,
  })
  if (edit.action === "add") {
    const drafts = edit.drafts.map((draft) => ({ ...draft, after: draft.after?.map(meant) }))
    return { ...edit, drafts, before: edit.before && meant(edit.before), parent: edit.parent && meant(edit.parent) }
  }
  if (edit.action === "move") return { ...edit, target: meant(edit.target), to: meant(edit.to) }
  if (edit.action !== "check" && edit.action !== "update") return edit
  const updates = edit.updates.map((update) => ({
    ...update,
    target: meant(update.target),
    after: update.after?.map(meant),
  }))
  return { ...edit, updates }
}

function rewritesList({ action }: Request): boolean {
  return action === "write" || action === "create"
}

function kindOfResult(edit: Request): ListChange["kind"] {
  if (edit.action === "list") return "listing"
  return isLoad(edit) ? "loading" : "edit"
}

/** The old list is kept for `resume` if the edit ends a link, is a resume, or drops most open items. */
function deservesSettingAside(before: List, after: List, edit: Request, dropped: Items): boolean {
  if (before.file !== undefined && before.file === after.file) return false
  if (edit.action === "resume" || before.file !== undefined) return before.items.some(isRequiredOpen)
  return dropped.length * 2 > before.items.filter(isOpen).length
}

/** The open items that an `add` repeated, and that were not added again. */
function alreadyListed(before: List, drafts: ReadonlyArray<Draft>, after: List): Items {
  const newItems = after.items.filter(({ number }) => number >= before.nextNumber)
  const added = pairByText(newItems, drafts)
  const skipped = drafts.filter((draft) => !added.has(draft))
  return [...pairByText(before.items.filter(isOpen), skipped).values()]
}

function overrulesUserCheck(edit: Request, { items }: List): boolean {
  if (edit.action !== "update") return false
  return edit.updates.some(
    ({ target, verify }) => verify && Result.getOrUndefined(findItem(items, target))?.checks?.[0] !== verify,
  )
}

function linkRemark(before: List, { file }: List, edit: Request): string | undefined {
  if (file === undefined) return before.file && remarks.unlinked(before.file)
  if (isLoad(edit)) return remarks.linked(file)
  return rewritesList(edit) ? remarks.fileKeepsItems(file) : undefined
}

function refuse(message: string): Result.Result<never, Refusal> {
  return Result.fail(new Refusal({ message }))
}

/** Writes the call's result from the final list, in which ticks may have become claims. */
export function describeCall(
  before: List,
  { list: asked, kind, notes }: EvaluatedCall,
  { items }: List,
  isAssigned: boolean,
): string {
  const madeClaim = items.some((item, position) => isClaimed(item) && asked.items[position]?.status === "completed")
  if (isAssigned && madeClaim && items.filter(isOpen).every(isClaimed))
    return [LEFT_TO_RUN, ...notes].filter(Boolean).join("\n")
  const early = kind === "edit" ? completedEarly(before.items, asked.items) : new Map()
  const lines = [
    result({ before: before.items, after: items, kind }),
    early.size > 0 && remarks.completedEarly(early),
    madeClaim && remarks.claimed(items),
    ...notes,
  ]
  return lines.filter(Boolean).join("\n")
}

/** Maps each item that an edit completed too early to the open items that it was waiting for. */
function completedEarly(before: Items, after: Items): ReadonlyMap<number, ReadonlyArray<number>> {
  if (!after.some((item) => item.after)) return new Map()
  const done = new Set(newlyCompleted(before, after).map((item) => item.number))
  const waiting = waits(after.map((item) => (done.has(item.number) ? withStatus(item, "pending") : item)))
  const stillAwaited = [...done].map(
    (number) => [number, waiting.get(number)?.filter((other) => !done.has(other)) ?? []] as const,
  )
  return new Map(stillAwaited.filter(([, others]) => others.length > 0))
}

/**
 * Returns the items that an edit completed, or none if any of them has a file, a command or a subagent in its record.
 */
export function completedWithoutWork(before: Items, after: Items): Items {
  const done = newlyCompleted(before, after)
  return done.some(({ record }) => record?.files || record?.command || record?.subagents) ? [] : done
}

/** Items are matched by text, since a replacement numbers the list anew. */
function newlyCompleted(before: Items, after: Items): Items {
  const wereOpen = new Set(before.filter(isOpen).map(comparableOf))
  return after.filter((item) => item.status === "completed" && wereOpen.has(comparableOf(item)))
}
