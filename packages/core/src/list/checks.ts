// Checks. An item with one is completed only once its command has passed; until then a tick is kept as a claim.
import { checksOfItem, replaceItem, withFields, withStatus } from "./fields.ts"
import type { Item, Items } from "./item.ts"
import { followParentRules } from "./progress.ts"
import { isOpen, isOwed } from "./readiness.ts"
import { descendants } from "./tree.ts"

export interface Evidence {
  /** The commands that have exited 0 in an item's folder, with no file changed since. */
  readonly passing: { has(command: string, item: Item): boolean }
  /** The check of whichever item would finish the list. */
  readonly finalCheck: string | undefined
}

export function isClaimed(item: Item): boolean {
  return item.awaits !== undefined && isOpen(item)
}

/** Several checks as one command, which passes only if each of them would by itself. */
export function asOneLine(checks: ReadonlyArray<string>): string {
  const needsSubshell = (check: string): boolean => checks.length > 1 && /^cd |[;&|#\n]/.test(check)
  return checks.map((check) => (needsSubshell(check) ? `(${check})` : check)).join(" && ")
}

/**
 * Turns each newly completed item whose checks have not passed into a claim, and keeps its parents open. `earlier`
 * returns an item as it was before the edit.
 */
export function holdToChecks(edited: Items, earlier: (item: Item) => Item | undefined, evidence: Evidence): Items {
  const completed = edited.filter((item) => item.status === "completed" && earlier(item)?.status !== "completed")
  const finishing = edited.some(isOwed)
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
    const holds =
      awaits.every((command) => evidence.passing.has(command, item)) && !descendants(items, item).some(isOwed)
    if (holds && awaits.length === 0) continue
    const held = holds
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
  const claims = before.filter((item) => isClaimed(item) && descendants(before, item).filter(isOwed).every(isClaimed))
  const due = claims.filter((item) => item.awaits?.every((command) => evidence.passing.has(command, item)))
  if (due.length === 0) return before
  const marked = due.reduce((items, item) => replaceItem(items, withStatus(item, "completed")), before)
  const followed = followParentRules(marked, new Set(due.map((item) => item.number)))
  return holdToChecks(followed, (item) => before.find(({ number }) => number === item.number), evidence)
}
