// New items, before they have numbers, and how they join a list.
import * as Result from "effect/Result"
import { withAfter, withFields, withModelCheck } from "./fields.ts"
import { type Item, type Items, type List, MAX_ITEMS, type Problem } from "./item.ts"
import { followParentRules } from "./progress.ts"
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

/** Maps each draft that repeats an item of the list to that item, or to undefined if it could mean several. */
export type Repeats = ReadonlyMap<Draft, Item | undefined>

interface AddOptions {
  /** The new items go before this one, or else last. */
  readonly before?: Item | undefined
  /** The number of the item that they become sub-steps of. */
  readonly parent?: number | undefined
  /** These drafts are not added. Instead, the item that a draft repeats gets the draft's note, check and sub-steps. */
  readonly repeats?: Repeats
}

export function addDrafts(
  list: List,
  drafts: ReadonlyArray<Draft>,
  { before, parent, repeats = new Map() }: AddOptions = {},
): Result.Result<List, Problem> {
  return Result.map(numberDrafts(list, drafts, repeats), (numbered) => {
    const added = numbered.map((item) => withFields(item, { parent: item.parent ?? parent }))
    const repeatsOf = Map.groupBy(drafts, (draft) => repeats.get(draft)?.number)
    const kept = list.items.map((item) => repeatsOf.get(item.number)?.reduce(withNoteAndCheck, item) ?? item)
    const items = inTreeOrder(kept.toSpliced(before ? list.items.indexOf(before) : kept.length, 0, ...added))
    return {
      ...list,
      items: followParentRules(items, new Set(added.map((item) => item.number))),
      nextNumber: list.nextNumber + added.length,
    }
  })
}

function withNoteAndCheck(item: Item, { note = item.note, verify }: Draft): Item {
  return withModelCheck(withFields(item, { note }), verify)
}

/** Gives the new drafts the list's next numbers. Their `after` may name existing items or other drafts. */
export function numberDrafts(
  list: List,
  drafts: ReadonlyArray<Draft>,
  repeats: Repeats = new Map(),
): Result.Result<Items, Problem> {
  const fresh = drafts.filter((draft) => !repeats.has(draft))
  const total = list.items.length + fresh.length
  if (total > MAX_ITEMS) return Result.fail({ kind: "tooMany", total })
  let { nextNumber } = list
  const numbers = drafts.map((draft) => (repeats.has(draft) ? repeats.get(draft)?.number : nextNumber++))
  const numbered = fresh.map(({ parent, after: _, statusUnsaid: __, verify, ...fields }, position) => {
    const item = { number: list.nextNumber + position, ...fields }
    return withFields(item, { checks: verify ? [verify] : undefined, parent: numbers[parent ?? -1] })
  })
  const all = [...list.items, ...numbered]
  return Result.all(numbered.map((item, position) => waitingFor(all, item, fresh[position]?.after ?? [])))
}

/** Makes the item wait for the items that these targets name. */
export function waitingFor(items: Items, item: Item, targets: ReadonlyArray<Target>): Result.Result<Item, Problem> {
  const found = Result.all(targets.map((target) => findUnlessRemark(items, target)))
  const numbers = Result.map(found, (awaited) => awaited.flatMap((other) => other?.number ?? []))
  return Result.map(numbers, (after) => withAfter(item, after))
}
