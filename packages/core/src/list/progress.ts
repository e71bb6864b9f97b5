// The automatic effects of an edit: statuses pass between an item and its sub-steps, and the next item starts.
import { replaceItem, withStatus } from "./fields.ts"
import type { Items, List, Status } from "./item.ts"
import { comparableOf } from "./plain.ts"
import { isOpen, isOwed, nextItem, waits } from "./readiness.ts"
import { byNumber, descendants } from "./tree.ts"

/**
 * Applies the parent rules for the items whose status was just set. Settling an item settles its open sub-steps alike,
 * completing the last open sub-step completes the parent, and an open sub-step reopens a settled parent. An optional
 * sub-step is not completed with its parent, and counts only for a parent that is optional too.
 */
export function followParentRules(edited: Items, marked: ReadonlySet<number>): Items {
  if (edited.every((item) => item.parent === undefined)) return edited
  const settledAs = new Map<number | undefined, Status>()
  const passedDown = edited.map((item) => {
    const fromParent =
      item.optional && settledAs.get(item.parent) === "completed" ? undefined : settledAs.get(item.parent)
    const status = marked.has(item.number) && !isOpen(item) ? item.status : fromParent
    if (status) settledAs.set(item.number, status)
    return status && isOpen(item) ? withStatus(item, status) : item
  })

  // From the bottom up, each item tells its parent what lies below it.
  const holdsOpen = new Set<number | undefined>()
  const holdsNewlyOpen = new Set<number | undefined>()
  const holdsNewlyDone = new Set<number | undefined>()
  const passedUp = passedDown.toReversed().map((before) => {
    const { number, parent } = before
    let item = before
    if (isOpen(item) && holdsNewlyDone.has(number) && !holdsOpen.has(number)) item = withStatus(item, "completed")
    if (!isOpen(item) && holdsNewlyOpen.has(number)) item = withStatus(item, "pending")
    if (item.optional && !byNumber(edited).get(parent ?? -1)?.optional) return item
    if (isOpen(item) || holdsOpen.has(number)) holdsOpen.add(parent)
    if (holdsNewlyOpen.has(number) || (marked.has(number) && isOpen(item))) holdsNewlyOpen.add(parent)
    if (holdsNewlyDone.has(number) || (marked.has(number) && item.status === "completed")) holdsNewlyDone.add(parent)
    return item
  })
  return passedUp.reverse()
}

/** Items are matched by text, since a replacement numbers the list anew. */
function newlyCompleted(before: Items, after: Items): Items {
  const wereOpen = new Set(before.filter(isOpen).map(comparableOf))
  return after.filter((item) => item.status === "completed" && wereOpen.has(comparableOf(item)))
}

/**
 * Returns the items that an edit completed, or none if any of them has a file, a command or a subagent in its record.
 */
export function completedWithoutWork(before: Items, after: Items): Items {
  const done = newlyCompleted(before, after)
  return done.some(({ record }) => record?.files || record?.command || record?.subagents) ? [] : done
}

/** Maps each item that an edit completed too early to the open items that it was waiting for. */
export function completedEarly(before: Items, after: Items): ReadonlyMap<number, ReadonlyArray<number>> {
  if (!after.some((item) => item.after)) return new Map()
  const done = new Set(newlyCompleted(before, after).map((item) => item.number))
  const waiting = waits(after.map((item) => (done.has(item.number) ? withStatus(item, "pending") : item)))
  const stillAwaited = [...done].map(
    (number) => [number, waiting.get(number)?.filter((other) => !done.has(other)) ?? []] as const,
  )
  return new Map(stillAwaited.filter(([, others]) => others.length > 0))
}

/**
 * Starts the next item, unless one is being worked on. A started item with unfinished sub-steps does not count as that.
 */
export function startNext(list: List): List {
  const { items } = list
  const working = items.some((item) => item.status === "in_progress" && !descendants(items, item).some(isOwed))
  const next = working ? undefined : nextItem(items)
  return next ? { ...list, items: replaceItem(items, withStatus(next, "in_progress")) } : list
}
