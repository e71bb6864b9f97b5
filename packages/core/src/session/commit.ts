// What a model's call does to a list and what the model is told, as one pure function.
import * as Result from "effect/Result"
import { Refusal } from "../input/refusal.ts"
import type { Repaired } from "../input/repair.ts"
import { type Change, changesBetween, clashes } from "../list/changes.ts"
import { applyEdit, type Edit, replacesList } from "../list/edit.ts"
import type { List } from "../list/item.ts"
import { startNext } from "../list/progress.ts"
import { leftOut } from "../list/replace.ts"
import type { Target } from "../list/target.ts"
import * as text from "../text.ts"

/** The model's last call, and how often in a row it has been made. */
export interface Repeats {
  readonly edit: Edit
  /** The reply that made it last. */
  readonly message: string
  readonly count: number
}

/** What the user did to the list while the model's step was running. */
export interface Meanwhile {
  /** The list as the model last saw it. */
  readonly seen: List
  readonly changes: ReadonlyArray<Change>
}

export interface Circumstances {
  readonly planning: boolean
  readonly meanwhile: Meanwhile | undefined
  /** How often in a row this call has been made, counting this time. */
  readonly repeats: number
}

export interface Committed {
  readonly list: List
  readonly output: string
}

const POINTLESS_REPEATS = 3
/** Starting the next item for the model saves it a step. The other edits say themselves what is in progress. */
const STARTS_NEXT: ReadonlyArray<Edit["action"]> = ["create", "add", "check"]

export function commitCall(
  before: List,
  { edit, ignored }: Repaired,
  { planning, meanwhile, repeats }: Circumstances,
): Result.Result<Committed, Refusal> {
  const refuse = (message: string): Result.Result<never, Refusal> => Result.fail(new Refusal({ message }))
  const replacing = replacesList(edit)
  if (meanwhile && replacing) return refuse(text.overtaken(before.items))

  const applied = applyEdit(before, meanwhile ? withOwnNumbers(edit, before, meanwhile) : edit)
  if (Result.isFailure(applied) && meanwhile) return refuse(text.overtaken(before.items))
  if (Result.isFailure(applied)) {
    const example = applied.failure.kind === "replacementOfOneItem" ? "update" : edit.action
    return refuse(text.refused(text.explain(applied.failure, before.items), example))
  }
  if (meanwhile && clashes(meanwhile.changes, changesBetween(before.items, applied.success.items)))
    return refuse(text.overtaken(before.items))

  const list = STARTS_NEXT.includes(edit.action) && !planning ? startNext(applied.success) : applied.success
  const listing = edit.action === "list"
  if (!listing && repeats >= POINTLESS_REPEATS && Bun.deepEquals(list, before)) return refuse(text.repeated)
  const dropped = replacing ? leftOut(before.items, list.items) : []
  return Result.succeed({
    list,
    output: text.result({ before: before.items, after: list.items, listing, leftOut: dropped, ignored }),
  })
}

export function countRepeats(last: Repeats | undefined, edit: Edit, message: string): Repeats {
  return { edit, message, count: last && Bun.deepEquals(last.edit, edit) ? last.count + 1 : 1 }
}

/**
 * A model that adds an item and names it in the same step counts on from the list that it saw. If the user has added
 * items meanwhile, those took the numbers that the model expected.
 */
function withOwnNumbers(edit: Edit, list: List, { seen, changes }: Meanwhile): Edit {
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
