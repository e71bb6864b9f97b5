// A list that is linked to a file. The file decides which of its items exist, what they say and which are ticked. The
// list holds the rest, and each item remembers how its box last stood, which tells an outside edit from our own.
import * as Result from "effect/Result"
import { withFields } from "./fields.ts"
import type { FileItem } from "./file-item.ts"
import { type Place, pairPlaces, placesOf } from "./identity.ts"
import { type Item, type Items, type List, MAX_ITEMS } from "./item.ts"
import type { Problem } from "./problem.ts"
import { isOpen } from "./readiness.ts"
import { same } from "./same.ts"
import { byNumber } from "./tree.ts"

export function isInFile(item: Item): boolean {
  return item.ticked !== undefined
}

/** What the item's box said when it was last read. */
export function boxTextOf(item: Item): string {
  return item.unwritten?.oldText ?? item.unaccepted?.content ?? item.content
}

/** The item of each box that has one: from the list, or from among those that are gone. */
export function pairBoxes({ items, gone = [] }: List, boxes: ReadonlyArray<FileItem>): ReadonlyMap<FileItem, Item> {
  const present = items.filter((item) => isInFile(item) && !item.unaccepted?.missing)
  const absent = [...items.filter((item) => item.unaccepted?.missing), ...gone]
  const known = [...present, ...absent]
  const placeOf = (item: Item): Place => {
    const parent = byNumber(known).get(item.parent ?? -1)
    const headings = item.headings ?? (item.group ? [item.group] : [])
    return { content: boxTextOf(item), headings, under: parent && boxTextOf(parent), isOpen: isOpen(item) }
  }
  const positions = pairPlaces(present.map(placeOf), placesOf(boxes), absent.map(placeOf))
  // An item of the session's becomes the file's if its text is written there.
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
  const none = undefined
  return withFields(item, {
    ticked: none,
    headings: none,
    boxAfter: none,
    marked: none,
    unaccepted: none,
    unwritten: none,
  })
}

export function unlinked({ items, nextNumber }: List): List {
  return { items: items.map((item) => withFields(withoutBox(item), { verifyBy: item.verifyBy && "user" })), nextNumber }
}

/** Only the file can change which of its items there are, their text, their order or their nesting. */
export function keepsFileItems(before: List, after: List): Result.Result<List, Problem> {
  const shape = ({ items }: List): unknown =>
    items.filter(isInFile).map(({ number, content, parent }) => [number, content, parent])
  if (before.file === undefined || after.file === undefined || same(shape(before), shape(after)))
    return Result.succeed(after)
  return Result.fail({ kind: "belongsToFile", file: before.file })
}
