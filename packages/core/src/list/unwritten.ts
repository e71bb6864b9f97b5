// Tracks the changes that have yet to be written to the linked file: ticks, and the user's edits in `/todos`. They are
// stored on the items, so a write that fails now is retried later, even after a restart.
import { checksOfItem, definedOf, withFields } from "./fields.ts"
import type { Item, List, Status } from "./item.ts"
import { boxTextOf, isInFile } from "./linked.ts"
import { same } from "./same.ts"
import { byNumber } from "./tree.ts"
import { withUnaccepted } from "./unaccepted.ts"

export function hasUnwrittenTick({ ticked, status, unaccepted }: Item): boolean {
  return ticked !== undefined && ticked !== (status === "completed") && !unaccepted?.ticked && !unaccepted?.missing
}

export function hasUnwritten({ items }: List): boolean {
  return items.some((item) => hasUnwrittenTick(item) || (!!item.unwritten && !item.unaccepted?.missing))
}

/** Returns the status if it is written beside a box. The others show in the tick, or matter only to the session. */
export function markOf(status: Status): "blocked" | "cancelled" | undefined {
  return status === "blocked" || status === "cancelled" ? status : undefined
}

/**
 * Marks what the user's edit changed on each item, to be written to the file. Items that the model added are not
 * written, and nor is a status of the model's that an undo brings back.
 */
export function withUserChanges(before: List, after: List, { isUndo = false } = {}): List {
  if (before.file === undefined || before.file !== after.file) return after
  const items = after.items.map((item) => {
    const old = byNumber(before.items).get(item.number)
    if (old) return isInFile(old) && same(old.unaccepted, item.unaccepted) ? withChanges(old, item, isUndo) : item
    // An undo may bring back an item whose box we removed.
    const isAdded = item.number >= before.nextNumber || (isInFile(item) && !item.unaccepted)
    return isAdded ? withFields(item, { ticked: undefined, unwritten: { added: true } }) : item
  })
  // Undoing an addition removes a box's item. The item stays in the list until its box has been removed too.
  for (const [position, item] of before.items.entries())
    if (isInFile(item) && !item.unaccepted?.missing && !byNumber(after.items).has(item.number))
      items.splice(position, 0, withFields(item, { unwritten: { removed: true } }))
  return { ...after, items }
}

/** Returns up on writing the user's changes. A rewording is taken back, and other changes stay in the session only. */
export function withoutUserChanges(list: List): List {
  const withdrawn = (item: Item): Item =>
    withFields(item, { content: item.unwritten?.oldText ?? item.content, unwritten: undefined })
  return { ...list, items: list.items.map(withdrawn) }
}

function withChanges(old: Item, item: Item, isUndo: boolean): Item {
  const isReworded = item.content !== old.content
  const isMarked = markOf(item.status) !== markOf(old.status) || (item.status === "blocked" && item.note !== old.note)
  const hasNewChecks = !same(checksOfItem(item), checksOfItem(old)) || item.checksBy !== old.checksBy
  const changes = definedOf({
    oldText: isReworded ? boxTextOf(old) : undefined,
    status: isMarked || undefined,
    checks: hasNewChecks || undefined,
  })
  if (!changes) return withFields(item, { marked: old.marked, unwritten: old.unwritten })
  // The user's own edit overrules a pending file edit of the same field.
  const decided = withUnaccepted(item, {
    ...(isReworded && { content: undefined }),
    ...(isMarked && { ticked: undefined, cancelled: undefined }),
    ...(hasNewChecks && { checks: undefined }),
  })
  const isSessionsOwn = isUndo && !item.marked && (!item.unwritten?.status || item.unwritten.unmarked)
  const unmarked = isMarked ? isSessionsOwn || undefined : old.unwritten?.unmarked
  return withFields(decided, { marked: old.marked, unwritten: definedOf({ ...old.unwritten, ...changes, unmarked }) })
}
