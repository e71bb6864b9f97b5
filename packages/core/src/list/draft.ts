// New items, before they have numbers, and how they join a list.
import * as Result from "effect/Result"
import { withAfter, withFields } from "./fields.ts"
import { type Item, type Items, type List, MAX_ITEMS } from "./item.ts"
import type { Problem } from "./problem.ts"
import { followParentRules } from "./progress.ts"
import { findUnlessRemark, type Target } from "./target.ts"
import { inTreeOrder } from "./tree.ts"

export interface Draft extends Omit<Item, "number" | "parent" | "after"> {
  /** The position, among the drafts, of the one that this is a sub-step of. */
  readonly parent?: number
  readonly after?: ReadonlyArray<Target>
  /** A sub-step that was sent as a bare text. If it is there already, it keeps its status. */
  readonly statusUnsaid?: boolean
}

/** Numbers drafts on from a list's last. Their `after` may name the list's items, or each other. */
export function numberDrafts(list: List, drafts: ReadonlyArray<Draft>): Result.Result<Items, Problem> {
  const total = list.items.length + drafts.length
  if (total > MAX_ITEMS) return Result.fail({ kind: "tooMany", total })
  const numbered = drafts.map(
    ({ parent, after: _, statusUnsaid: __, ...fields }, position): Item => ({
      number: list.nextNumber + position,
      ...fields,
      ...(parent !== undefined && { parent: list.nextNumber + parent }),
    }),
  )
  const all = [...list.items, ...numbered]
  return Result.all(
    numbered.map((item, position) => {
      const after = drafts[position]?.after
      return after ? Result.map(findNumbers(all, after), (numbers) => withAfter(item, numbers)) : Result.succeed(item)
    }),
  )
}

export function findNumbers(items: Items, targets: ReadonlyArray<Target>): Result.Result<Array<number>, Problem> {
  const found = Result.all(targets.map((target) => findUnlessRemark(items, target)))
  return Result.map(found, (awaited) => awaited.flatMap((item) => item?.number ?? []))
}

/** Where new items go: before an item and beside it, or last among the sub-steps of `parent`, or last of all. */
export interface Place {
  readonly before?: Item | undefined
  readonly parent?: Item | undefined
}

export function addDrafts(list: List, drafts: ReadonlyArray<Draft>, place: Place = {}): Result.Result<List, Problem> {
  return Result.map(numberDrafts(list, drafts), (numbered) => {
    const parent = place.parent?.number ?? place.before?.parent
    const added = numbered.map((item) => withFields(item, { parent: item.parent ?? parent }))
    const position = place.before ? list.items.indexOf(place.before) : list.items.length
    const items = inTreeOrder(list.items.toSpliced(position, 0, ...added))
    return {
      ...list,
      items: followParentRules(items, new Set(added.map((item) => item.number))),
      nextNumber: list.nextNumber + added.length,
    }
  })
}
