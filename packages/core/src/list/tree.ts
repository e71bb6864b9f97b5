// Sub-steps. A list is a flat array with parent links, in which each item is followed by its sub-steps.
import type { Item, Items } from "./item.ts"

const indexes = new WeakMap<Items, ReadonlyMap<number, Item>>()

export function byNumber(items: Items): ReadonlyMap<number, Item> {
  const index = indexes.get(items) ?? new Map(items.map((item) => [item.number, item]))
  indexes.set(items, index)
  return index
}

/** Puts each item's sub-steps after it. Siblings keep their order, and an item whose parent is absent is top-level. */
export function inTreeOrder(items: Items): Items {
  if (items.every((item) => item.parent === undefined)) return items
  const present = new Set<number | undefined>(items.map((item) => item.number))
  const children = Map.groupBy(items, (item) => (present.has(item.parent) ? item.parent : undefined))
  const below = (parent: number | undefined): Items =>
    (children.get(parent) ?? []).flatMap((item) => [item, ...below(item.number)])
  return below(undefined)
}

/** How deep each item is nested among these items, from 0. */
export function depths(items: Items): ReadonlyMap<number, number> {
  const found = new Map<number, number>()
  for (const { number, parent } of items) found.set(number, (found.get(parent ?? Number.NaN) ?? -1) + 1)
  return found
}

/** The nearest first. */
export function ancestors(items: Items, item: Item): Items {
  const found: Array<Item> = []
  const parentOf = ({ parent }: Item): Item | undefined =>
    parent === undefined ? undefined : byNumber(items).get(parent)
  for (let parent = parentOf(item); parent; parent = parentOf(parent)) found.push(parent)
  return found
}

export function descendants(items: Items, item: Item): Items {
  const family = new Set<number | undefined>([item.number])
  return items.filter((other) => family.has(other.parent) && family.add(other.number))
}
