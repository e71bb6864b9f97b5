// Replacing a list. An item is kept if its text is among the new ones, and repeated texts are paired in order.
import * as Result from "effect/Result"
import { type Draft, numberDrafts } from "./draft.ts"
import { withAfter, withCheck, withFields, withStatus } from "./fields.ts"
import { EMPTY, type Item, type Items, type List } from "./item.ts"
import { comparable } from "./plain.ts"
import type { Problem } from "./problem.ts"
import { followParentRules } from "./progress.ts"
import { isOpen } from "./readiness.ts"
import { inTreeOrder } from "./tree.ts"

/** `todo`'s `create`: a new list, numbered from 0. A kept item keeps only its check and its record. */
export function createList(list: List, drafts: ReadonlyArray<Draft>): Result.Result<List, Problem> {
  return Result.map(numberDrafts(EMPTY, drafts), (created) => {
    const earlier = pairByText(list.items, created)
    const items = created.map((item) => withCheckAndRecord(item, earlier.get(item)))
    return { items: followParentRules(items, new Set(items.map((item) => item.number))), nextNumber: items.length }
  })
}

/** `todowrite`: the same, except that a kept item keeps what that tool has no field for. */
export function rewriteList(list: List, drafts: ReadonlyArray<Draft>): Result.Result<List, Problem> {
  return Result.map(numberDrafts(EMPTY, drafts), (written) => {
    const earlier = pairByText(list.items, written)
    const successors = new Map([...earlier].map(([item, old]) => [old.number, item]))
    const idsGiven = written.some((item) => item.id !== undefined)

    const inherit = (item: Item, old: Item): Item => {
      const parent = old.parent === undefined ? undefined : successors.get(old.parent)
      const after = (old.after ?? []).flatMap((number) => successors.get(number)?.number ?? [])
      return withFields(withAfter(withCheckAndRecord(item, old), item.after ?? after), {
        note: item.note ?? withStatus(old, item.status).note,
        group: item.group ?? old.group,
        id: idsGiven ? item.id : old.id,
        // A parent that the call itself nested somewhere could now be below this item.
        parent: item.parent ?? (parent?.parent === undefined ? parent?.number : undefined),
      })
    }

    const items = written.map((item) => {
      const old = earlier.get(item)
      return old ? inherit(item, old) : item
    })
    const marked = written.filter((item) => item.status !== earlier.get(item)?.status).map((item) => item.number)
    return { items: followParentRules(inTreeOrder(items), new Set(marked)), nextNumber: items.length }
  })
}

function withCheckAndRecord(item: Item, old: Item | undefined): Item {
  if (!old) return item
  const kept = withStatus(old, item.status)
  const { verify, verifyBy, awaits, verified, record } =
    item.verify && !old.verifyBy ? withCheck(kept, item.verify, undefined) : kept
  return withFields(item, { verify, verifyBy, awaits, verified, record })
}

/** An open item with a check of the user's is not the model's to drop, so it follows the new items. */
export function keepUserChecks(before: Items, list: List): { readonly list: List; readonly kept: Items } {
  const kept = leftOut(before, list.items)
    .filter((item) => item.verifyBy === "user")
    .map((item, position) =>
      withFields(item, {
        number: list.nextNumber + position,
        id: undefined,
        parent: undefined,
        after: undefined,
        ticked: undefined,
      }),
    )
  return { list: { ...list, items: [...list.items, ...kept], nextNumber: list.nextNumber + kept.length }, kept }
}

/** The open items that a replacement did not keep. */
export function leftOut(before: Items, after: Items): Items {
  const kept = new Set(pairByText(before, after).values())
  return before.filter((item) => isOpen(item) && !kept.has(item))
}

/** Whether these are more than half of a list's open items. */
export function isMostOf(list: List, open: Items): boolean {
  return open.length * 2 > list.items.filter(isOpen).length
}

/** For each new item that has one, the old item with the same text. */
export function pairByText<New extends { readonly content: string }>(
  before: Items,
  after: ReadonlyArray<New>,
): ReadonlyMap<New, Item> {
  const unpaired = Map.groupBy(before, (item) => comparable(item.content))
  return new Map(
    after.flatMap((item) => {
      const old = unpaired.get(comparable(item.content))?.shift()
      return old ? [[item, old]] : []
    }),
  )
}
