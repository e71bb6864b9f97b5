// What a model's call does to a list and what the model is told, as one pure function.
import * as Result from "effect/Result"
import { Refusal } from "../input/refusal.ts"
import { isLoad, type Repaired, type Request } from "../input/repair.ts"
import { changesBetween, clashes } from "../list/changes.ts"
import { applyEdit, type Edit } from "../list/edit.ts"
import type { List } from "../list/item.ts"
import { startNext } from "../list/progress.ts"
import { isOpen } from "../list/readiness.ts"
import { isMostOf, leftOut } from "../list/replace.ts"
import type { Target } from "../list/target.ts"
import * as text from "../text.ts"
import type { ToolName } from "../tools.ts"
import type { Edits } from "./lists.ts"
import type { Transition } from "./transition.ts"

/** The model's last call, and how often in a row it has been made. */
export interface Repeats {
  readonly edit: Request
  /** The reply that made it last. */
  readonly message: string
  readonly count: number
}

export interface Circumstances {
  readonly planning: boolean
  readonly tools: ReadonlyArray<ToolName>
  /** What was edited while the model's step was running. */
  readonly meanwhile: Edits | undefined
  /** How often in a row this call has been made, counting this time. */
  readonly repeats: number
  /** The list that a resume or a link brings. */
  readonly loaded?: List | undefined
}

export interface Committed extends Transition {
  readonly output: string
}

const POINTLESS_REPEATS = 3
/** Starting the next item for the model saves it a step. The other edits say themselves what is in progress. */
const STARTS_NEXT: ReadonlyArray<Request["action"]> = ["create", "add", "check", "link", "resume"]

export function commitCall(
  before: List,
  { edit, ignored }: Repaired,
  circumstances: Circumstances,
): Result.Result<Committed, Refusal> {
  const { planning, tools, repeats, loaded } = circumstances
  return Result.flatMap(nextList(before, edit, circumstances), (next) => {
    const list = STARTS_NEXT.includes(edit.action) && !planning ? startNext(next) : next
    const kind = edit.action === "list" ? "listing" : isLoad(edit) ? "loading" : "edit"
    if (kind !== "listing" && repeats >= POINTLESS_REPEATS && Bun.deepEquals(list, before)) return refuse(text.repeated)

    const dropped = replacesList(edit) ? leftOut(before.items, list.items) : []
    const setsAside = edit.action === "resume" ? before.items.some(isOpen) : isMostOf(before, dropped)
    const remarks = [
      dropped.length > 0 && text.remarks.leftOut(dropped),
      setsAside && text.remarks.setAside(tools),
      linkRemark(before, list, edit),
      ignored.length > 0 && text.remarks.ignored(ignored),
    ]
    const output = [text.result({ before: before.items, after: list.items, kind }), ...remarks.filter(Boolean)]
    return Result.succeed({ list, setsAside, loaded, output: output.join("\n") })
  })
}

function nextList(before: List, edit: Request, { meanwhile, loaded }: Circumstances): Result.Result<List, Refusal> {
  if (meanwhile && edit.action !== "list") return nextListAfterEdits(before, edit, meanwhile)
  if (isLoad(edit)) return loaded ? Result.succeed(loaded) : refuse(text.refused(text.refusals.nothingToResume))
  return Result.mapError(applyEdit(before, edit), (problem) => {
    const example = problem.kind === "replacementOfOneItem" ? "update" : edit.action
    return new Refusal({ message: text.refused(text.explain(problem, before.items), example) })
  })
}

/** The call was made for a list that is out of date. It holds only if it has nothing to do with what has changed. */
function nextListAfterEdits(before: List, edit: Request, meanwhile: Edits): Result.Result<List, Refusal> {
  const { exchanged, news } = meanwhile
  const mayHold = !isLoad(edit) && !replacesList(edit) && !exchanged
  const next = mayHold ? Result.getOrUndefined(applyEdit(before, withOwnNumbers(edit, before, meanwhile))) : undefined
  const holds = next && !clashes(news.changes, changesBetween(before.items, next.items))
  return holds ? Result.succeed(next) : refuse(text.overtaken(before.items, news))
}

function replacesList({ action }: Request): boolean {
  return action === "write" || action === "create" || action === "link" || action === "resume"
}

function linkRemark(before: List, { file }: List, edit: Request): string | undefined {
  if (file === undefined) return before.file && text.remarks.unlinked(before.file)
  if (isLoad(edit)) return text.remarks.linked(file)
  return replacesList(edit) ? text.remarks.fileKeepsItems(file) : undefined
}

function refuse(message: string): Result.Result<never, Refusal> {
  return Result.fail(new Refusal({ message }))
}

export function countRepeats(last: Repeats | undefined, edit: Request, message: string): Repeats {
  return { edit, message, count: last && Bun.deepEquals(last.edit, edit) ? last.count + 1 : 1 }
}

/**
 * A model that adds an item and names it in the same step counts on from the list that it saw. If the user has added
 * items meanwhile, those took the numbers that the model expected.
 */
function withOwnNumbers(edit: Edit, list: List, { seen, news: { changes } }: Edits): Edit {
  const byUser = new Set(changes.flatMap(({ kind, item }) => (kind === "added" ? [item.number] : [])))
  const numbers = list.items.map((item) => item.number).sort((a, b) => a - b)
  const own = numbers.filter((number) => number >= seen.nextNumber && !byUser.has(number))
  const meant = (target: Target): Target => ({
    ...target,
    number: own[(target.number ?? -1) - seen.nextNumber] ?? target.number,
  })
  if (edit.action === "move") return { ...edit, target: meant(edit.target), to: meant(edit.to) }
  if (edit.action !== "check" && edit.action !== "update") return edit
  const updates = edit.updates.map((update) => ({
    ...update,
    target: meant(update.target),
    after: update.after?.map(meant),
  }))
  return { ...edit, updates }
}
