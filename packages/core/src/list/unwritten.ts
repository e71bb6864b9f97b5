// What the linked file has yet to get: ticks, and what the user has changed in the editor. Items carry that until it is
// written, so a write that cannot be made now is made later, also after a restart.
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

/** The status that stands beside a box. The others are told by its tick, or concern only the session. */
export function markOf(status: Status): "blocked" | "cancelled" | undefined {
  return status === "blocked" || status === "cancelled" ? status : undefined
}

/**
 * Notes on each item what the user's edit has changed of it. The model's own items stay in the session, and so does a
 * status of the model's that an undo brings back.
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
  // Only the undo of an addition takes a box's item away. It keeps its place until the box has gone too.
  for (const [position, item] of before.items.entries())
    if (isInFile(item) && !item.unaccepted?.missing && !byNumber(after.items).has(item.number))
      items.splice(position, 0, withFields(item, { unwritten: { removed: true } }))
  return { ...after, items }
}

/** The list once the user's changes cannot be written: a rewording is taken back, and the rest stays in the session. */
export function withoutUserChanges(list: List): List {
  const withdrawn = (item: Item): Item =>
    withFields(item, { content: item.unwritten?.oldText ?? item.content, unwritten: undefined })
  return { ...list, items: list.items.map(withdrawn) }
}

function withChanges(old: Item, item: Item, isUndo: boolean): Item {
  const isReworded = item.content !== old.content
  const isMarked = markOf(item.status) !== markOf(old.status) || (item.status === "blocked" && item.note !== old.note)
  const hasNewChecks = !same(checksOfItem(item), checksOfItem(old)) || item.verifyBy !== old.verifyBy
  const changes = definedOf({
    oldText: isReworded ? boxTextOf(old) : undefined,
    status: isMarked || undefined,
    checks: hasNewChecks || undefined,
  })
  if (!changes) return withFields(item, { marked: old.marked, unwritten: old.unwritten })
  // What the user has just decided no longer waits for them.
  const decided = withUnaccepted(item, {
    ...(isReworded && { content: undefined }),
    ...(isMarked && { ticked: undefined, cancelled: undefined }),
    ...(hasNewChecks && { checks: undefined }),
  })
  const isSessionsOwn = isUndo && !item.marked && (!item.unwritten?.status || item.unwritten.unmarked)
  const unmarked = isMarked ? isSessionsOwn || undefined : old.unwritten?.unmarked
  return withFields(decided, { marked: old.marked, unwritten: definedOf({ ...old.unwritten, ...changes, unmarked }) })
}
