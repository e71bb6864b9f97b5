// What follows from an edit by itself: statuses pass between an item and its sub-steps, and the next item starts.
import { replaceItem, withStatus } from "./fields.ts"
import type { Items, List } from "./item.ts"
import { isOpen, nextItem } from "./readiness.ts"
import { ancestors, descendants } from "./tree.ts"

/**
 * Applies the parent rules for the items whose status was just set. Settling an item settles its open sub-steps alike,
 * completing the last open sub-step completes the parent, and an open sub-step reopens a settled parent.
 */
export function followParentRules(edited: Items, marked: ReadonlySet<number>): Items {
  if (edited.every((item) => item.parent === undefined)) return edited
  const sources = edited.filter((item) => marked.has(item.number))
  let items = edited
  // From the bottom up, so that a sub-step follows the nearest item above it that was settled.
  for (const source of sources.filter((item) => !isOpen(item)).reverse())
    for (const step of descendants(items, source).filter(isOpen))
      items = replaceItem(items, withStatus(step, source.status))

  for (const source of items.filter((item) => marked.has(item.number)))
    for (const parent of ancestors(items, source)) {
      const finished = source.status === "completed" && !descendants(items, parent).some(isOpen)
      if (finished && isOpen(parent)) items = replaceItem(items, withStatus(parent, "completed"))
      if (isOpen(source) && !isOpen(parent)) items = replaceItem(items, withStatus(parent, "pending"))
    }
  return items
}

/** Starts the next item unless one is being worked on. A started item with open sub-steps is only their heading. */
export function startNext(list: List): List {
  const { items } = list
  const working = items.some((item) => item.status === "in_progress" && !descendants(items, item).some(isOpen))
  const next = working ? undefined : nextItem(items)
  return next ? { ...list, items: replaceItem(items, withStatus(next, "in_progress")) } : list
}
