// A list that is linked to a file. The file decides which of its items exist, what they say and which are ticked. The
// list holds the rest, and each item remembers how its box last stood, which tells an outside edit from our own.

import * as Result from "effect/Result"
import { deleteItem } from "./arrange.ts"
import { holdToChecks } from "./checks.ts"
import { checksOfItem, replaceItem, withAfter, withChecks, withFields, withStatus } from "./fields.ts"
import type { FileItem } from "./file-item.ts"
import { EMPTY, type Item, type Items, type List } from "./item.ts"
import type { Problem } from "./problem.ts"
import { itemInCycle } from "./readiness.ts"
import { keepUserChecks } from "./replace.ts"
import { same } from "./same.ts"
import { byNumber, inTreeOrder } from "./tree.ts"

export function isInFile(item: Item): boolean {
  return item.ticked !== undefined
}

/** Whether the item's box is still to be written. */
export function hasUnwrittenTick(item: Item): boolean {
  return isInFile(item) && item.ticked !== (item.status === "completed")
}

export function linkedList(file: string, boxes: ReadonlyArray<FileItem>): List {
  return followFile({ ...EMPTY, file }, boxes)
}

export function unlinked({ items, nextNumber }: List): List {
  return {
    items: items.map((item) => withFields(item, { ticked: undefined, verifyBy: item.verifyBy && "user" })),
    nextNumber,
  }
}

/** The list with the file's present boxes. */
export function followFile(list: List, boxes: ReadonlyArray<FileItem>): List {
  const known = pairBoxes(list.items, boxes)
  let { nextNumber } = list
  const numbers = boxes.map((box) => known.get(box)?.number ?? nextNumber++)
  const fromFile = boxes.map((box, position) => {
    const number = numbers[position] ?? 0
    const old = known.get(box)
    const item = old
      ? followBox(old, box)
      : newItem(
          number,
          box,
          box.after?.flatMap((other) => numbers[other] ?? []),
        )
    const parent = numbers[box.parent ?? -1]
    const checkIsFiles = item.verifyBy === "file" || (box.checks.length > 0 && item.verifyBy !== "user")
    const checked = checkIsFiles ? withChecks(item, box.checks, "file") : item
    return withFields(checked, {
      content: box.content,
      ticked: box.ticked,
      parent,
      group: box.group,
      optional: box.optional || undefined,
    })
  })

  const kept = new Set(known.values())
  const gone = list.items.filter((item) => isInFile(item) && !kept.has(item))
  const ownAfter = ownItemsByPredecessor(list.items, kept)
  const arranged = [undefined, ...fromFile].flatMap((item) => [
    ...(item ? [item] : []),
    ...(ownAfter.get(item?.number) ?? []),
  ])
  const items = gone.reduce(deleteItem, [...arranged, ...gone])
  return { ...list, nextNumber, items: withoutCycles(inTreeOrder(items)) }
}

/** For an edit of the file by the model itself: it cannot tick past a check there either, nor change or drop one. */
export function holdFileToChecks(before: List, followed: List, finalCheck: string | undefined): List {
  const [earlier, later] = [byNumber(before.items), byNumber(followed.items)]
  const isAltered = (old: Item): boolean =>
    old.verifyBy !== undefined && !same(checksOfItem(later.get(old.number) ?? {}), checksOfItem(old))
  const guarded = before.items.map((old) => (isAltered(old) ? withChecks(old, checksOfItem(old), "user") : old))
  const { list } = keepUserChecks(guarded, followed)
  const evidence = { passing: new Set<string>(), finalCheck }
  return { ...list, items: holdToChecks(list.items, (item) => earlier.get(item.number), evidence) }
}

/** How each of the file's boxes should stand. A box that the list does not know stays as it is. */
export function ticksFor(list: List, boxes: ReadonlyArray<FileItem>): ReadonlyArray<boolean> {
  const known = pairBoxes(list.items.filter(isInFile), boxes)
  return boxes.map((box) => {
    const item = known.get(box)
    return item && hasUnwrittenTick(item) ? item.status === "completed" : box.ticked
  })
}

/** Only the file can change which of its items there are, their text, their order or their nesting. */
export function keepsFileItems(before: List, after: List): Result.Result<List, Problem> {
  const shape = ({ items }: List): unknown =>
    items.filter(isInFile).map(({ number, content, parent }) => [number, content, parent])
  if (before.file === undefined || after.file === undefined || same(shape(before), shape(after)))
    return Result.succeed(after)
  return Result.fail({ kind: "belongsToFile", file: before.file })
}

function newItem(number: number, box: FileItem, after: ReadonlyArray<number> = []): Item {
  const item: Item = { number, content: box.content, status: box.ticked ? "completed" : (box.status ?? "pending") }
  return withFields(withAfter(item, after), { note: box.note })
}

function followBox(item: Item, { ticked }: FileItem): Item {
  const changedOutside = ticked !== (item.ticked ?? false)
  if (!changedOutside || ticked === (item.status === "completed")) return item
  return withStatus(item, ticked ? "completed" : "pending")
}

/**
 * The item of each box that has one. The same text may stand under several headings or parents, so boxes are first
 * paired where all three agree, and only then by less. A box that was reworded is a new item.
 */
function pairBoxes(items: Items, boxes: ReadonlyArray<FileItem>): ReadonlyMap<FileItem, Item> {
  const parents = byNumber(items)
  const pairs = new Map<FileItem, Item>()
  const placeOfItem = (item: Item): ReadonlyArray<unknown> => [
    item.content,
    item.group,
    parents.get(item.parent ?? -1)?.content,
  ]
  const placeOfBox = (box: FileItem): ReadonlyArray<unknown> => [
    box.content,
    box.group,
    boxes[box.parent ?? -1]?.content,
  ]
  for (const agreeing of [3, 2, 1]) {
    if (pairs.size === boxes.length) break
    const paired = new Set(pairs.values())
    const key = (place: ReadonlyArray<unknown>): string => JSON.stringify(place.slice(0, agreeing))
    // An item of the session's becomes the file's if its text is written there.
    const candidates = items.filter((item) => !paired.has(item) && (isInFile(item) || agreeing === 1))
    const free = Map.groupBy(candidates, (item) => key(placeOfItem(item)))
    for (const box of boxes) {
      const item = pairs.has(box) ? undefined : free.get(key(placeOfBox(box)))?.shift()
      if (item) pairs.set(box, item)
    }
  }
  return pairs
}

/** The session's own items, by the number of the file's item that they follow. */
function ownItemsByPredecessor(items: Items, kept: ReadonlySet<Item>): ReadonlyMap<number | undefined, Items> {
  const found = new Map<number | undefined, Items>()
  let predecessor: number | undefined
  for (const item of items) {
    if (kept.has(item)) predecessor = item.number
    else if (!isInFile(item)) found.set(predecessor, [...(found.get(predecessor) ?? []), item])
  }
  return found
}

/** A file cannot be refused, so an item that could never start stops waiting instead. */
function withoutCycles(items: Items): Items {
  const stuck = itemInCycle(items)
  return stuck ? withoutCycles(replaceItem(items, withAfter(stuck, []))) : items
}
