// A list that is linked to a file. The file decides which of its items exist, what they say and which are ticked. The
// list holds the rest, and each item remembers how its box last stood, which tells an outside edit from our own.
//
// An item can differ from its box in two ways. An `unaccepted` change is in the file, and waits for the user because
// the model may have made it. An `unwritten` change is in the list, and waits until the file can be written. Both are
// stored on the item, so they survive a restart.
import * as Result from "effect/Result"
import * as Struct from "effect/Struct"
import { checksOfItem, definedOf, deleteItem, withChecks, withContent, withFields, withStatus } from "./fields.ts"
import { addressesOf, type BoxAddress, pairAddresses } from "./identity.ts"
import type { FileItem } from "./item.ts"
import { type Item, type Items, type List, MAX_ITEMS, type Problem, type Status, type Unaccepted } from "./item.ts"
import { startNext } from "./progress.ts"
import { same } from "./same.ts"
import { ancestors, byNumber, isInFile, isOpen } from "./tree.ts"

/** What the item's box said when it was last read. */
export function boxTextOf(item: Item): string {
  return item.unwritten?.oldText ?? item.unaccepted?.content ?? item.content
}

/** Finds each box's item, in the list or among the items whose boxes had gone. A new box has no entry. */
export function pairBoxes({ items, gone = [] }: List, boxes: ReadonlyArray<FileItem>): ReadonlyMap<FileItem, Item> {
  const present = items.filter((item) => isInFile(item) && !item.unaccepted?.missing)
  const absent = [...items.filter((item) => item.unaccepted?.missing), ...gone]
  const known = [...present, ...absent]
  const addressOf = (item: Item): BoxAddress => {
    const parent = byNumber(known).get(item.parent ?? -1)
    const headings = item.headings ?? (item.group ? [item.group] : [])
    return { content: boxTextOf(item), headings, under: parent && boxTextOf(parent), isOpen: isOpen(item) }
  }
  const positions = pairAddresses(present.map(addressOf), addressesOf(boxes), absent.map(addressOf))
  // An item that exists only in the session is matched to a new box with the same text.
  const own = Map.groupBy(
    items.filter((item) => !isInFile(item)),
    (item) => item.content,
  )
  const pairs = new Map<FileItem, Item>()
  for (const [at, box] of boxes.entries()) {
    const item = known[positions[at] ?? -1] ?? own.get(box.content)?.shift()
    if (item) pairs.set(box, item)
  }
  return pairs
}

export function withGone({ gone: _, ...list }: List, gone: Items): List {
  return gone.length > 0 ? { ...list, gone: gone.slice(-MAX_ITEMS) } : list
}

export function withoutBox(item: Item): Item {
  return Struct.omit(item, ["ticked", "headings", "boxAfter", "marked", "unaccepted", "unwritten"])
}

export function unlinked({ items, nextNumber }: List): List {
  return { items: items.map((item) => withFields(withoutBox(item), { checksBy: item.checksBy && "user" })), nextNumber }
}

export interface ItemDetails {
  /** The item's number. */
  readonly number: number
  readonly box: FileItem
}

/** Returns the details of the items in progress, or else of the next item, along with the details of their parents. */
export function detailsDue(list: List, boxes: ReadonlyArray<FileItem>): ReadonlyArray<ItemDetails> {
  if (boxes.every((box) => box.details === "")) return []
  const { items } = startNext(list)
  const started = items.filter((item) => item.status === "in_progress")
  const numbers = new Set(started.flatMap((item) => [item, ...ancestors(items, item)]).map((item) => item.number))
  const pairs = pairBoxes(list, boxes)
  return boxes.flatMap((box) => {
    const number = pairs.get(box)?.number
    return number !== undefined && numbers.has(number) && box.details !== "" ? { number, box } : []
  })
}

export function withUnaccepted(item: Item, fields: Unaccepted): Item {
  return withFields(item, { unaccepted: definedOf({ ...item.unaccepted, ...fields }) })
}

/**
 * Accepts the pending tick and wording of a completed item, which can no longer spare the model work. A changed check
 * stays pending, since the item could be reopened.
 */
export function withoutSettled(item: Item): Item {
  if (!item.unaccepted || item.status !== "completed") return item
  return withUnaccepted(withWording(item), {
    ticked: undefined,
    content: undefined,
    optional: undefined,
    cancelled: undefined,
  })
}

/** Returns the items that have a new file edit for the user to accept. */
export function newlyUnaccepted(before: List, after: List): Items {
  return after.items.filter(({ number, unaccepted: { added: _, ...waiting } = {} }) => {
    const known = byNumber(before.items).get(number)?.unaccepted ?? {}
    return !same({ ...known, ...waiting }, known)
  })
}

/** Accepts the file's pending edits. Fails if they differ from `shown`, which is what the user reviewed. */
export function acceptFile(list: List, shown?: ReadonlyArray<Unaccepted>): Result.Result<List, Problem> {
  const waiting = list.items.flatMap((item) => item.unaccepted ?? [])
  if (shown && !same(shown, waiting)) return Result.fail({ kind: "changedMeanwhile" })
  const accepted = list.items.map((item) => {
    if (!item.unaccepted) return item
    const { ticked, checks, cancelled } = item.unaccepted
    const checked = checks ? withChecks(withWording(item), checks, "file") : withWording(item)
    if (cancelled)
      return withFields(withStatus(checked, "cancelled"), { marked: { status: "cancelled" }, unaccepted: undefined })
    return withFields(ticked ? withStatus(checked, "completed") : checked, { unaccepted: undefined })
  })
  const missing = accepted.filter((_, position) => list.items[position]?.unaccepted?.missing)
  const items = missing.reduce(deleteItem, accepted)
  return Result.succeed(withGone({ ...list, items }, [...(list.gone ?? []), ...missing]))
}

function withWording(item: Item): Item {
  const { content = item.content, optional = item.optional } = item.unaccepted ?? {}
  return withFields(withContent(item, content), { optional })
}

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

/** Gives up on writing the user's changes. A rewording is taken back, and other changes stay in the session only. */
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
