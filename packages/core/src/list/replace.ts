// Replacing a list. An item is kept if its text is among the new ones, and repeated texts are paired in order.
import * as Result from "effect/Result"
import { type Draft, numberDrafts } from "./draft.ts"
import { checksOfItem, withAfter, withChecks, withFields, withModelCheck, withStatus } from "./fields.ts"
import { EMPTY, type Item, type Items, type List } from "./item.ts"
import { withoutBox } from "./linked.ts"
import { comparableOf } from "./plain.ts"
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

/** Like `createList`, for `todowrite`. A kept item also keeps the fields that this tool cannot express. */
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
  const kept = withModelCheck(withStatus(old, item.status), item.checks?.[0])
  const { checks, checksBy, awaits, verified, record, optional } = kept
  return withFields(item, { checks, checksBy, awaits, verified, record, optional })
}

/**
 * The model may not drop a check that the user set. Every new item with the same text inherits it, and an open item
 * with such a check that was left out is appended.
 */
export function keepUserChecks(before: Items, list: List): { readonly list: List; readonly kept: Items } {
  const guarded = before.filter((item) => item.checksBy === "user")
  if (guarded.length === 0) return { list, kept: [] }
  const byText = new Map(guarded.map((item) => [comparableOf(item), item]))
  const earlier = pairByText(before, list.items)
  const items = list.items.map((item) => {
    const old = earlier.get(item) ?? byText.get(comparableOf(item))
    return old?.checksBy === "user" ? withChecks(item, checksOfItem(old), "user") : item
  })
  const unplaced = { id: undefined, parent: undefined, after: undefined }
  const kept = leftOut(before, items)
    .filter((item) => guarded.includes(item))
    .map((item, position) => withFields(withoutBox(item), { ...unplaced, number: list.nextNumber + position }))
  return { list: { ...list, items: [...items, ...kept], nextNumber: list.nextNumber + kept.length }, kept }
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

/** Returns a repeated sub-step that was sent without a status the status that it already has. */
export function withUnsaidStatus(before: Items, drafts: ReadonlyArray<Draft>): ReadonlyArray<Draft> {
  const earlier = pairByText(before, drafts)
  return drafts.map((draft) =>
    draft.statusUnsaid ? { ...draft, status: earlier.get(draft)?.status ?? draft.status } : draft,
  )
}

/**
 * Maps each new item to the old item with the same text. Repeated texts are paired in order. If a text comes fewer
 * times than before, as when a model lists only what is left, the open items are preferred.
 */
export function pairByText<New extends { readonly content: string }>(
  before: Items,
  after: ReadonlyArray<New>,
): ReadonlyMap<New, Item> {
  const earlier = Map.groupBy(before, comparableOf)
  const pairs = new Map<New, Item>()
  for (const [text, repeated] of Map.groupBy(after, comparableOf)) {
    const old = earlier.get(text) ?? []
    const passedOver = old.filter((item) => !isOpen(item)).slice(0, Math.max(0, old.length - repeated.length))
    const candidates = old.filter((item) => !passedOver.includes(item))
    for (const [position, item] of repeated.entries()) if (candidates[position]) pairs.set(item, candidates[position])
  }
  return pairs
}
