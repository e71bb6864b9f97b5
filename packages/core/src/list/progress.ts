// The automatic effects of an edit: statuses pass between an item and its sub-steps, and the next item starts. An item
// with a check is completed only once its command has passed, and until then a tick is kept as a claim.
import { checksOfItem, replaceItem, withFields, withStatus } from "./fields.ts"
import type { Item, Items, List, Status } from "./item.ts"
import { byNumber, descendants, isOpen, isRequiredOpen, nextItem } from "./tree.ts"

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

/**
 * Starts the next item, unless one is being worked on. A started item with unfinished sub-steps does not count as that.
 */
export function startNext(list: List): List {
  const { items } = list
  const working = items.some((item) => item.status === "in_progress" && !descendants(items, item).some(isRequiredOpen))
  const next = working ? undefined : nextItem(items)
  return next ? { ...list, items: replaceItem(items, withStatus(next, "in_progress")) } : list
}

export interface Evidence {
  /** The commands that have exited 0 in an item's folder, with no file changed since. */
  readonly passing: { has(command: string, item: Item): boolean }
  /** The check of whichever item would finish the list. */
  readonly finalCheck: string | undefined
}

export function isClaimed(item: Item): boolean {
  return item.awaits !== undefined && isOpen(item)
}

const QUOTED_OR_COMMENT = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*/g

export function withoutComment(command: string): string {
  return command.replace(QUOTED_OR_COMMENT, (part) => (part.startsWith("#") ? "" : part)).trim()
}

/** Several checks as one command, which passes only if each of them would by itself. */
export function asOneLine(checks: ReadonlyArray<string>): string {
  const isolated = (check: string): string => (/^cd |[;&|\n]/.test(check) ? `(${check})` : check)
  return (checks.length > 1 ? checks.map(withoutComment).filter(Boolean).map(isolated) : checks).join(" && ")
}

/**
 * Turns each newly completed item whose checks have not passed into a claim, and keeps its parents open. `earlier`
 * returns an item as it was before the edit.
 */
export function holdToChecks(edited: Items, earlier: (item: Item) => Item | undefined, evidence: Evidence): Items {
  const completed = edited.filter((item) => item.status === "completed" && earlier(item)?.status !== "completed")
  const finishing = edited.some(isRequiredOpen)
    ? undefined
    : completed.findLast((item) => !completed.some(({ number }) => number === item.parent))
  let items = edited
  // From the bottom up, so that each parent sees what has become of its sub-steps.
  for (const item of completed.toReversed()) {
    const old = earlier(item)
    const needed = [
      ...checksOfItem(item),
      ...(old?.awaits ?? []).filter((command) => !checksOfItem(old ?? {}).includes(command)),
      item === finishing ? evidence.finalCheck : undefined,
    ]
    const awaits = [...new Set(needed)].filter((command) => command !== undefined)
    const isProved =
      awaits.every((command) => evidence.passing.has(command, item)) && !descendants(items, item).some(isRequiredOpen)
    if (isProved && awaits.length === 0) continue
    const held = isProved
      ? withFields(item, { verified: true })
      : withFields(item, {
          status: old?.status === "in_progress" ? "in_progress" : "pending",
          awaits: awaits.length > 0 ? awaits : undefined,
        })
    items = replaceItem(items, held)
  }
  return items
}

/** Completes the claims whose commands have now passed. Returns the same array if there are none. */
export function closeClaims(before: Items, evidence: Evidence): Items {
  const claims = before.filter(
    (item) => isClaimed(item) && descendants(before, item).filter(isRequiredOpen).every(isClaimed),
  )
  const due = claims.filter((item) => item.awaits?.every((command) => evidence.passing.has(command, item)))
  if (due.length === 0) return before
  const marked = due.reduce((items, item) => replaceItem(items, withStatus(item, "completed")), before)
  const followed = followParentRules(marked, new Set(due.map((item) => item.number)))
  return holdToChecks(followed, (item) => byNumber(before).get(item.number), evidence)
}
