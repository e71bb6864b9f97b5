// New items, before they have numbers, and how they join a list.

import * as Result from "effect/Result"
import { withAfter, withFields, withModelCheck } from "./fields.ts"
import { type Item, type Items, type List, MAX_ITEMS } from "./item.ts"
import { comparableOf } from "./plain.ts"
import type { Problem } from "./problem.ts"
import { followParentRules } from "./progress.ts"
import { isOpen } from "./readiness.ts"
import { findUnlessRemark, type Target } from "./target.ts"
import { inTreeOrder } from "./tree.ts"

export interface Draft extends Omit<Item, "number" | "parent" | "after" | "checks"> {
  /** A new item has at most one check. */
  readonly verify?: string
  /** The position, among the drafts, of the one that this is a sub-step of. */
  readonly parent?: number
  readonly after?: ReadonlyArray<Target>
  /** Set for a sub-step that was sent without a status. If that sub-step already exists, it keeps its status. */
  readonly statusUnsaid?: boolean
}

/**
 * Returns the drafts the list's next numbers. Their `after` may name existing items or other drafts. Where `listed` has
 * an item for a draft, the draft is skipped and that item gets its sub-steps.
 */
export function numberDrafts(
  list: List,
  drafts: ReadonlyArray<Draft>,
  listed: ReadonlyArray<Item | undefined> = [],
): Result.Result<Items, Problem> {
  const fresh = drafts.filter((_, position) => !listed[position])
  const total = list.items.length + fresh.length
  if (total > MAX_ITEMS) return Result.fail({ kind: "tooMany", total })
  let { nextNumber } = list
  const numbers = drafts.map((_, position) => listed[position]?.number ?? nextNumber++)
  const numbered = fresh.map(
    ({ parent, after: _, statusUnsaid: __, verify, ...fields }, position): Item => ({
      number: list.nextNumber + position,
      ...fields,
      ...(verify && { checks: [verify] }),
      ...(parent !== undefined && { parent: numbers[parent] }),
    }),
  )
  const all = [...list.items, ...numbered]
  return Result.all(
    numbered.map((item, position) => {
      const after = fresh[position]?.after
      return after ? Result.map(findNumbers(all, after), (numbers) => withAfter(item, numbers)) : Result.succeed(item)
    }),
  )
}

export function findNumbers(items: Items, targets: ReadonlyArray<Target>): Result.Result<Array<number>, Problem> {
  const found = Result.all(targets.map((target) => findUnlessRemark(items, target)))
  return Result.map(found, (awaited) => awaited.flatMap((item) => item?.number ?? []))
}

/** Where new items go: before an item and beside it, or last among the sub-steps of `parent`, or last of all. */
export interface InsertOptions {
  readonly before?: Item | undefined
  readonly parent?: Item | undefined
  /** If set, a draft that repeats an open item in that place is not added. The item gets its note and check instead. */
  readonly once?: boolean
}

export function addDrafts(
  list: List,
  drafts: ReadonlyArray<Draft>,
  place: InsertOptions = {},
): Result.Result<List, Problem> {
  const parent = place.parent?.number ?? place.before?.parent
  const open = Map.groupBy(place.once ? list.items.filter(isOpen) : [], comparableOf)
  const listed: Array<Item | undefined> = []
  for (const draft of drafts) {
    const above = draft.parent === undefined ? parent : (listed[draft.parent]?.number ?? Number.NaN)
    listed.push(open.get(comparableOf(draft))?.find((item) => item.parent === above))
  }
  return Result.map(numberDrafts(list, drafts, listed), (numbered) => {
    const added = numbered.map((item) => withFields(item, { parent: item.parent ?? parent }))
    const position = place.before ? list.items.indexOf(place.before) : list.items.length
    const kept = list.items.map((item) => withRepeat(item, drafts[listed.indexOf(item)]))
    const items = inTreeOrder(kept.toSpliced(position, 0, ...added))
    return {
      ...list,
      items: followParentRules(items, new Set(added.map((item) => item.number))),
      nextNumber: list.nextNumber + added.length,
    }
  })
}

function withRepeat(item: Item, draft: Draft | undefined): Item {
  return withModelCheck(draft?.note ? { ...item, note: draft.note } : item, draft?.verify)
}
