// Pure functions that work out what a model's call does to a list, and the result that the model reads.
import * as Result from "effect/Result"
import { type Transition, withNextStarted } from "../edit/transition.ts"
import { Refusal } from "../input/refusal.ts"
import { isLoad, type Repaired, type Request } from "../input/repair.ts"
import type { OutsideEdits } from "../journal/lists.ts"
import { type Change, changesBetween, clashes } from "../list/changes.ts"
import { isClaimed } from "../list/checks.ts"
import type { Draft } from "../list/draft.ts"
import { applyEdit, type Edit } from "../list/edit.ts"
import type { Items, List } from "../list/item.ts"
import { completedEarly } from "../list/progress.ts"
import { isOpen, isOwed } from "../list/readiness.ts"
import { isMostOf, keepUserChecks, leftOut, pairByText } from "../list/replace.ts"
import { same } from "../list/same.ts"
import { findItem, type Target, withOwnTexts } from "../list/target.ts"
import { explain, overtaken, refusals, refused, repeated } from "../text/refusals.ts"
import { type ListChange, remarks, result } from "../text/results.ts"
import { LEFT_TO_RUN } from "../text/run.ts"
import type { ToolName } from "../text/tools.ts"

export interface CallContext {
  readonly planning: boolean
  readonly tools: ReadonlyArray<ToolName>
  /** What was edited while the model's step was running. */
  readonly concurrentEdits: OutsideEdits | undefined
  /** How often in a row this call has been made, counting this time. */
  readonly repeats: number
  /** The list that a resume or a link brings. */
  readonly loaded?: List | undefined
}

export interface EvaluatedCall extends Transition {
  readonly kind: ListChange["kind"]
  /** Lines for the end of the result. */
  readonly notes: ReadonlyArray<string | false | undefined>
}

const POINTLESS_REPEATS = 3
/** Starting the next item for the model saves it a step. The other edits say themselves what is in progress. */
const STARTS_NEXT: ReadonlyArray<Request["action"]> = ["create", "add", "check", "link", "resume"]

export function evaluateCall(
  before: List,
  { edit, ignored, sentences = [] }: Repaired,
  context: CallContext,
): Result.Result<EvaluatedCall, Refusal> {
  const { planning, tools, repeats, loaded } = context
  return Result.flatMap(nextList(before, edit, context), (asked) => {
    const { list, kept } = keepsUserChecks(edit) ? keepUserChecks(before.items, asked) : { list: asked, kept: [] }
    const kind = kindOfResult(edit)
    const startsNext = STARTS_NEXT.includes(edit.action)
    const mayBePointless = repeats >= POINTLESS_REPEATS && kind !== "listing"
    if (mayBePointless && same(withNextStarted(before, list, startsNext, planning), before)) return refuse(repeated)

    const dropped = replacesList(edit) ? leftOut(before.items, list.items) : []
    const setsAside = deservesSettingAside(before, list, edit, dropped)
    const listed = edit.action === "add" ? alreadyListed(before, withOwnTexts(before.items, edit.drafts), list) : []
    const notes = [
      listed.length > 0 && remarks.alreadyListed(listed),
      kept.length > 0 && remarks.userChecksKept(kept),
      overrulesUserCheck(edit, list) && remarks.userCheckStands,
      dropped.length > 0 && remarks.leftOut(dropped),
      setsAside && remarks.setAside(tools),
      linkRemark(before, list, edit),
      ignored.length > 0 && remarks.ignored(ignored),
      sentences.length > 0 && remarks.notCommands(sentences),
    ]
    return Result.succeed({ list, setsAside, loaded, renumbered: rewritesList(edit), startsNext, kind, notes })
  })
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

/** The open items that an `add` repeated, and that were not added again. */
function alreadyListed(before: List, drafts: ReadonlyArray<Draft>, after: List): Items {
  const added = pairByText(
    after.items.filter(({ number }) => number >= before.nextNumber),
    drafts,
  )
  return [
    ...pairByText(
      before.items.filter(isOpen),
      drafts.filter((draft) => !added.has(draft)),
    ).values(),
  ]
}

function kindOfResult(edit: Request): ListChange["kind"] {
  if (edit.action === "list") return "listing"
  return isLoad(edit) ? "loading" : "edit"
}

/** Whether the user's checks carry over to the new list. They do not on a resume, where each list keeps its own. */
function keepsUserChecks(edit: Request): boolean {
  return rewritesList(edit) || edit.action === "link"
}

/** The old list is kept for `resume` if the edit ends a link, is a resume, or drops most open items. */
function deservesSettingAside(before: List, after: List, edit: Request, dropped: Items): boolean {
  if (before.file !== undefined && before.file === after.file) return false
  if (edit.action === "resume" || before.file !== undefined) return before.items.some(isOwed)
  return isMostOf(before, dropped)
}

function overrulesUserCheck(edit: Request, { items }: List): boolean {
  if (edit.action !== "update") return false
  return edit.updates.some(
    ({ target, verify }) => verify && Result.getOrUndefined(findItem(items, target))?.checks?.[0] !== verify,
  )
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

function rewritesList({ action }: Request): boolean {
  return action === "write" || action === "create"
}

function replacesList(edit: Request): boolean {
  return rewritesList(edit) || isLoad(edit)
}

function linkRemark(before: List, { file }: List, edit: Request): string | undefined {
  if (file === undefined) return before.file && remarks.unlinked(before.file)
  if (isLoad(edit)) return remarks.linked(file)
  return replacesList(edit) ? remarks.fileKeepsItems(file) : undefined
}

function refuse(message: string): Result.Result<never, Refusal> {
  return Result.fail(new Refusal({ message }))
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
