// What a model's call does to a list and what the model is told, as one pure function.

import * as Result from "effect/Result"
import type { Transition } from "../edit/transition.ts"
import { Refusal } from "../input/refusal.ts"
import { isLoad, type Repaired, type Request } from "../input/repair.ts"
import type { Edits } from "../journal/lists.ts"
import { type Evidence, holdToChecks, isClaimed } from "../list/checks.ts"
import { applyEdit, type Edit } from "../list/edit.ts"
import type { Item, Items, List } from "../list/item.ts"
import { startNext } from "../list/progress.ts"
import { isOpen } from "../list/readiness.ts"
import { isMostOf, keepUserChecks, leftOut, pairByText } from "../list/replace.ts"
import { same } from "../list/same.ts"
import { findItem } from "../list/target.ts"
import { byNumber } from "../list/tree.ts"
import { explain, overtaken, refusals, refused, repeated } from "../text/refusals.ts"
import type { Outcome } from "../text/results.ts"
import { remarks, result } from "../text/results.ts"
import type { ToolName } from "../text/tools.ts"
import { applyDespite } from "./concurrent-edits.ts"

/** The model's last call, and how often in a row it has been made. */
export interface Repeats {
  readonly edit: Request
  /** The reply that made it last. */
  readonly message: string
  readonly count: number
}

export interface CallContext {
  readonly planning: boolean
  readonly tools: ReadonlyArray<ToolName>
  /** What was edited while the model's step was running. */
  readonly meanwhile: Edits | undefined
  /** How often in a row this call has been made, counting this time. */
  readonly repeats: number
  readonly evidence: Evidence
  /** The list that a resume or a link brings. */
  readonly loaded?: List | undefined
}

export interface Committed extends Transition {
  readonly output: string
}

const POINTLESS_REPEATS = 3
/** Starting the next item for the model saves it a step. The other edits say themselves what is in progress. */
const STARTS_NEXT: ReadonlyArray<Request["action"]> = ["create", "add", "check", "link", "resume"]

export function evaluateCall(
  before: List,
  { edit, ignored }: Repaired,
  circumstances: CallContext,
): Result.Result<Committed, Refusal> {
  const { planning, tools, repeats, loaded, evidence } = circumstances
  return Result.flatMap(nextList(before, edit, circumstances), (asked) => {
    const guarded = keepsUserChecks(edit) ? keepUserChecks(before.items, asked) : { list: asked, kept: [] }
    const held = isLoad(edit) ? guarded.list : withChecksHeld(before, guarded.list, edit, evidence)
    const list = STARTS_NEXT.includes(edit.action) && !planning ? startNext(held) : held
    const madeClaim = held.items.some((item, position) => isClaimed(item) && item !== guarded.list.items[position])

    const kind = kindOfResult(edit)
    const changedNothing = kind !== "listing" && !madeClaim && same(list, before)
    if (changedNothing && repeats >= POINTLESS_REPEATS) return refuse(repeated)

    const dropped = replacesList(edit) ? leftOut(before.items, list.items) : []
    const setsAside = deservesSettingAside(before, edit, dropped)
    const lines = [
      result({ before: before.items, after: list.items, kind }),
      madeClaim && remarks.claimed(list.items),
      guarded.kept.length > 0 && remarks.userChecksKept(guarded.kept),
      overrulesUserCheck(edit, list) && remarks.userCheckStands,
      dropped.length > 0 && remarks.leftOut(dropped),
      setsAside && remarks.setAside(tools),
      linkRemark(before, list, edit),
      ignored.length > 0 && remarks.ignored(ignored),
    ]
    return Result.succeed({ list, setsAside, loaded, output: lines.filter(Boolean).join("\n") })
  })
}

function kindOfResult(edit: Request): Outcome["kind"] {
  if (edit.action === "list") return "listing"
  return isLoad(edit) ? "loading" : "edit"
}

/** A resumed list brings its own checks, and the one that it replaces is set aside with its. */
function keepsUserChecks(edit: Request): boolean {
  return rewritesList(edit) || edit.action === "link"
}

/** Losing most of the open items does, or one with a check of the user's. So does any open item, at a resume. */
function deservesSettingAside(before: List, edit: Request, dropped: Items): boolean {
  if (edit.action === "resume") return before.items.some(isOpen)
  return isMostOf(before, dropped) || dropped.some((item) => item.verifyBy)
}

/** An item is the same as before by its number or, where the list was rewritten, by its text. */
function withChecksHeld(before: List, edited: List, edit: Edit, evidence: Evidence): List {
  const [byText, numbered] = [rewritesList(edit) && pairByText(before.items, edited.items), byNumber(before.items)]
  const earlier = (item: Item): Item | undefined => (byText ? byText.get(item) : numbered.get(item.number))
  return { ...edited, items: holdToChecks(edited.items, earlier, evidence) }
}

function overrulesUserCheck(edit: Request, { items }: List): boolean {
  if (edit.action !== "update") return false
  return edit.updates.some(
    ({ target, verify }) => verify && Result.getOrUndefined(findItem(items, target))?.verify !== verify,
  )
}

function nextList(before: List, edit: Request, { meanwhile, loaded }: CallContext): Result.Result<List, Refusal> {
  if (meanwhile && edit.action !== "list") {
    const next = isLoad(edit) || rewritesList(edit) ? undefined : applyDespite(meanwhile, before, edit)
    return next ? Result.succeed(next) : refuse(overtaken(before.items, meanwhile.news))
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

export function countRepeats(last: Repeats | undefined, edit: Request, message: string): Repeats {
  return { edit, message, count: last && same(last.edit, edit) ? last.count + 1 : 1 }
}
