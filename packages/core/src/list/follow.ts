// Taking in an edit of the linked file. The user's is taken as it is. One that may have been the model's is neither
// trusted nor undone: what it would gain the model stays in the list as it was, and waits for the user to accept it.
import { holdToChecks } from "./checks.ts"
import { replaceItem, withFields } from "./fields.ts"
import type { FileItem } from "./file-item.ts"
import { followAfter, followBox, newItem } from "./follow-box.ts"
import { EMPTY, type Item, type Items, type List } from "./item.ts"
import { isInFile, pairBoxes, withGone } from "./linked.ts"
import { isOpen, itemInCycle } from "./readiness.ts"
import { ancestors, byNumber, inTreeOrder } from "./tree.ts"
import { withoutSettled, withUnaccepted } from "./unaccepted.ts"

/** What is known of an edit that may have been the model's. */
export interface Doubt {
  /** The check of whichever item would finish the list. */
  readonly finalCheck: string | undefined
  /** The transcript shows that the model's edit tool ticked the box. */
  isModelsTick(box: FileItem): boolean
}

export function linkedList(file: string, boxes: ReadonlyArray<FileItem>): List {
  return followFile({ ...EMPTY, file }, boxes)
}

/** The list with the file's present boxes. */
export function followFile(list: List, boxes: ReadonlyArray<FileItem>, doubt?: Doubt): List {
  const known = pairBoxes(list, boxes)
  const paired = new Set(known.values())
  const without = list.items.filter((item) => isInFile(item) && !paired.has(item))
  const stays = (item: Item): boolean =>
    item.unaccepted?.missing ?? (!!doubt && isOpen(item) && !item.unaccepted?.added)
  const missing = new Set(without.filter(stays))
  // Boxes have only now gone missing, so new ones may be another branch's.
  const isExchange = [...missing].some((item) => !item.unaccepted?.missing)

  const numbers = numbersOf(boxes, known, list.nextNumber)
  const nextNumber = Math.max(list.nextNumber - 1, ...numbers) + 1
  const fromFile = boxes.map((box, position) => {
    const old = known.get(box) ?? newItem(box, numbers[position] ?? 0)
    const followed = followAfter(followBox(old, box, doubt !== undefined), box, numbers)
    const item = withFields(followed, { parent: numbers[box.parent ?? -1] })
    const isAdded = byNumber(list.items).has(item.number) ? missing.size > 0 && item.unaccepted?.added : isExchange
    return withUnaccepted(item, { added: isAdded || undefined })
  })

  const others = list.items.filter((item) => !paired.has(item) && (!isInFile(item) || missing.has(item)))
  const below = keptInPlace(list.items, new Set(others), paired)
  const arranged = [undefined, ...fromFile].flatMap((item) => [
    ...(item ? [item] : []),
    ...(below.get(item?.number) ?? []),
  ])
  const items = withoutCycles(inTreeOrder(arranged))
  const held = doubt ? holdTicks(list, items, new Map(boxes.map((box, at) => [numbers[at], box])), doubt) : items
  const gone = [
    ...(list.gone ?? []).filter((item) => !paired.has(item)),
    ...without.filter((item) => !missing.has(item)),
  ]
  return withGone({ ...list, nextNumber, items: held.map(withoutSettled) }, gone)
}

/** A new box of an ordered list gets its own number where that is free, so that the model sees only one. */
function numbersOf(
  boxes: ReadonlyArray<FileItem>,
  known: ReadonlyMap<FileItem, Item>,
  firstFree: number,
): ReadonlyArray<number> {
  const ordinals = new Map<FileItem, number>()
  let next = firstFree
  for (const box of boxes) {
    if (known.has(box) || box.parent !== undefined || box.ordinal === undefined || box.ordinal < next) continue
    ordinals.set(box, box.ordinal)
    next = box.ordinal + 1
  }
  return boxes.map((box) => known.get(box)?.number ?? ordinals.get(box) ?? next++)
}

/** The items that stay without a box, by the number of the file's item that they follow. */
function keptInPlace(
  items: Items,
  staying: ReadonlySet<Item>,
  paired: ReadonlySet<Item>,
): ReadonlyMap<number | undefined, Items> {
  const found = new Map<number | undefined, Array<Item>>()
  let above: number | undefined
  for (const item of items) {
    if (paired.has(item)) above = item.number
    if (!staying.has(item)) continue
    const parent = ancestors(items, item).find((other) => paired.has(other) || staying.has(other))?.number
    const kept = withFields(isInFile(item) ? withUnaccepted(item, { missing: true }) : item, { parent })
    found.set(above, [...(found.get(above) ?? []), kept])
  }
  return found
}

/** A tick past a check becomes a claim. Its box stays ticked, unless the tick is known to be the model's. */
function holdTicks(before: List, items: Items, boxes: ReadonlyMap<unknown, FileItem>, doubt: Doubt): Items {
  const earlier = byNumber([...before.items, ...(before.gone ?? [])])
  const evidence = { passing: new Set<string>(), finalCheck: doubt.finalCheck }
  return holdToChecks(items, (item) => earlier.get(item.number), evidence).map((item, position) => {
    const box = boxes.get(item.number)
    const isHeld = box && item.status !== items[position]?.status
    return isHeld && !doubt.isModelsTick(box) ? withUnaccepted(item, { ticked: true }) : item
  })
}

/** A file cannot be refused, so an item that could never start stops waiting instead, until the circle is gone. */
function withoutCycles(items: Items): Items {
  const stuck = itemInCycle(items)
  return stuck ? withoutCycles(replaceItem(items, withFields(stuck, { after: undefined, boxAfter: undefined }))) : items
}
