// How items relate: sub-steps, waiting, and which item is next. A list is a flat array with parent links, in which each
// item is followed by its sub-steps. The terminal interface imports this file, so it loads no library.
import type { Item, Items, Status } from "./item.ts"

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

export function isInFile(item: Item): boolean {
  return item.ticked !== undefined
}

export function isOpen(item: Item): boolean {
  return item.status !== "completed" && item.status !== "cancelled"
}

/** Open and not optional. A list, or an item with sub-steps, is finished when it holds none of these. */
export function isRequiredOpen(item: Item): boolean {
  return isOpen(item) && !item.optional
}

/** Whether the item needs a reminder: it is open and required, or it is optional but started. */
export function needsReminder(item: Item): boolean {
  return isRequiredOpen(item) || item.status === "in_progress"
}

export function count(items: Items, status: Status): number {
  return items.filter((item) => item.status === status).length
}

/** Maps each waiting item to the required open items that it waits for. A sub-step waits with its parent. */
export function waits(items: Items): ReadonlyMap<number, ReadonlyArray<number>> {
  const found = new Map<number, ReadonlyArray<number>>()
  if (!items.some((item) => item.after)) return found
  const required = new Set(items.filter(isRequiredOpen).map((item) => item.number))
  for (const { number, parent = Number.NaN, after = [] } of items.filter(isOpen)) {
    const awaited = [...new Set([...(found.get(parent) ?? []), ...after])].filter((other) => required.has(other))
    if (awaited.length > 0) found.set(number, awaited)
  }
  return found
}

/**
 * Returns the required open items that are not waiting, blocked or under a blocked item, and have no required sub-step
 * open.
 */
export function readyItems(items: Items): Items {
  const waiting = waits(items)
  const withOpenSteps = new Set(items.filter(isRequiredOpen).map((item) => item.parent))
  const blocked = new Set<number | undefined>()
  for (const item of items) if (item.status === "blocked" || blocked.has(item.parent)) blocked.add(item.number)
  return items.filter(
    (item) =>
      isRequiredOpen(item) && !blocked.has(item.number) && !waiting.has(item.number) && !withOpenSteps.has(item.number),
  )
}

/** The item being worked on. An item in progress gives way to its own sub-step in progress. */
export function activeItem(items: Items): Item | undefined {
  const started = items.filter((item) => item.status === "in_progress")
  return started.find((item) => !started.some((other) => other.parent === item.number))
}

/** The pending item to take up next: the first that is ready, unless a started item has a sub-step that is. */
export function nextItem(items: Items): Item | undefined {
  const pending = readyItems(items).filter((item) => item.status === "pending")
  const underStarted = (item: Item): boolean => ancestors(items, item).some(({ status }) => status === "in_progress")
  return pending.find(underStarted) ?? pending[0]
}

/** The open items, with those in progress, and the items that they are sub-steps of, first. */
export function openItems(items: Items): Items {
  const open = items.filter(isOpen)
  const started = open.filter((item) => item.status === "in_progress")
  const leading = new Set(started.flatMap((item) => [item, ...ancestors(open, item)]))
  return inTreeOrder([...open.filter((item) => leading.has(item)), ...open.filter((item) => !leading.has(item))])
}

/** An item that could never start, because it waits for itself by way of `after` and sub-steps. */
export function itemInCycle(items: Items): Item | undefined {
  if (!items.some((item) => item.after)) return undefined
  const known = byNumber(items)
  const children = Map.groupBy(items, (item) => item.parent)
  const needs = (item: Item): Items => [
    ...[item, ...ancestors(items, item)].flatMap(({ after = [] }) => after.flatMap((other) => known.get(other) ?? [])),
    ...(children.get(item.number) ?? []),
  ]
  const path = new Set<Item>()
  const cleared = new Set<Item>()
  const cycleFrom = (candidates: Items): Items | undefined => {
    for (const item of candidates) {
      if (cleared.has(item)) continue
      if (path.has(item)) return [...path].slice([...path].indexOf(item))
      path.add(item)
      const found = cycleFrom(needs(item))
      if (found) return found
      path.delete(item)
      cleared.add(item)
    }
    return undefined
  }
  const cycle = cycleFrom(items.filter((item) => item.after))
  const closesIt = ({ after }: Item): boolean => cycle?.some(({ number }) => after?.includes(number)) === true
  return cycle?.flatMap((item) => [item, ...ancestors(items, item)]).find(closesIt)
}
