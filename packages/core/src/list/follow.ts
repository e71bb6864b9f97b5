// Applies an edit of the linked file to its list. The user's edit is applied as it is. If the model may have made the
// edit, any change that would spare the model work is held back until the user accepts it. The file is left as it is.
import {
  checksOfItem,
  definedOf,
  replaceItem,
  withAfter,
  withChecks,
  withContent,
  withFields,
  withStatus,
} from "./fields.ts"
import type { FileItem } from "./item.ts"
import { EMPTY, type Item, type Items, type List } from "./item.ts"
import { boxTextOf, pairBoxes, withGone, withoutSettled, withUnaccepted } from "./linked.ts"
import { comparable } from "./plain.ts"
import { holdToChecks } from "./progress.ts"
import { same } from "./same.ts"
import { ancestors, byNumber, inTreeOrder, isInFile, isOpen, itemInCycle } from "./tree.ts"

/** What is known of an edit that may have been the model's. */
interface Doubt {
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
  const boxless = list.items.filter((item) => isInFile(item) && !paired.has(item))
  const stays = (item: Item): boolean =>
    item.unaccepted?.missing ?? (!!doubt && isOpen(item) && !item.unaccepted?.added)
  const missing = new Set(boxless.filter(stays))
  // If boxes went missing in this same edit, the new ones may come from another git branch.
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
  const atTop = below.get(undefined) ?? []
  const arranged = [...atTop, ...fromFile.flatMap((item) => [item, ...(below.get(item.number) ?? [])])]
  const items = withoutCycles(inTreeOrder(arranged))
  const held = doubt
    ? turnTicksIntoClaims(list, items, new Map(boxes.map((box, at) => [numbers[at], box])), doubt)
    : items
  const gone = [
    ...(list.gone ?? []).filter((item) => !paired.has(item)),
    ...boxless.filter((item) => !missing.has(item)),
  ]
  return withGone({ ...list, nextNumber, items: held.map(withoutSettled) }, gone)
}

/** A new top-level box gets its written number if no higher one is taken, so that the model sees only one number. */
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

/** Groups the items that have no box by the number of the file's item above them, so that they keep their place. */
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

/** Turns a tick on a box with a check into a claim. The box stays ticked, unless we know that the model ticked it. */
function turnTicksIntoClaims(before: List, items: Items, boxes: ReadonlyMap<unknown, FileItem>, doubt: Doubt): Items {
  const earlier = byNumber([...before.items, ...(before.gone ?? [])])
  const evidence = { passing: new Set<string>(), finalCheck: doubt.finalCheck }
  return holdToChecks(items, (item) => earlier.get(item.number), evidence).map((item, position) => {
    const box = boxes.get(item.number)
    const isHeld = box && item.status !== items[position]?.status
    return isHeld && !doubt.isModelsTick(box) ? withUnaccepted(item, { ticked: true }) : item
  })
}

/** We cannot refuse a file's edit, so an item in a cycle stops waiting until the file no longer has the cycle. */
function withoutCycles(items: Items): Items {
  const stuck = itemInCycle(items)
  return stuck ? withoutCycles(replaceItem(items, withFields(stuck, { after: undefined, boxAfter: undefined }))) : items
}

function newItem(box: FileItem, number: number): Item {
  const item: Item = { number, content: box.content, status: box.status ?? "pending" }
  return withFields(item, { note: box.note, optional: box.optional || undefined })
}

/** `numbers` are those of all the file's boxes. What the session added to `after` stays. */
function followAfter(item: Item, box: FileItem, numbers: ReadonlyArray<number>): Item {
  const boxAfter = box.after?.flatMap((other) => numbers[other] ?? [])
  if (same(boxAfter, item.boxAfter)) return item
  const own = item.after?.filter((other) => !item.boxAfter?.includes(other)) ?? []
  return withFields(withAfter(item, [...own, ...(boxAfter ?? [])]), { boxAfter })
}

/** Updates one item from its box. Only what has changed in the box since we last read it counts as an edit. */
function followBox(old: Item, box: FileItem, isDoubted: boolean): Item {
  const { ticked, group, headings } = box
  const item = [followTick, followMark, followText, followStar, followChecks].reduce(
    (followed, follow) => follow(followed, box, isDoubted),
    old.unwritten?.removed ? withFields(old, { unwritten: undefined }) : withUnaccepted(old, { missing: undefined }),
  )
  return withFields(item, { ticked, group, headings: same(headings, group ? [group] : []) ? undefined : headings })
}

function followTick(item: Item, { ticked }: FileItem): Item {
  if (ticked === (item.ticked ?? false)) return item
  if (item.unaccepted?.ticked) return withFields(withUnaccepted(item, { ticked: undefined }), { awaits: undefined })
  return ticked === (item.status === "completed") ? item : withStatus(item, ticked ? "completed" : "pending")
}

/** "Blocked" or "cancelled" beside the box, as a colleague's session writes it, or a strike through it. */
function followMark(old: Item, box: FileItem, isDoubted: boolean): Item {
  const status = box.status === "in_progress" ? undefined : box.status
  const isDropped = status === "cancelled" && status !== old.marked?.status && isOpen(old)
  if (isDropped && (isDoubted || old.unaccepted?.cancelled)) return withUnaccepted(old, { cancelled: true })
  const item = withUnaccepted(old, { cancelled: undefined })
  if (status === item.marked?.status) return item
  if (status) return withFields(withStatus(item, status), { marked: { status }, note: box.note ?? item.note })
  return withFields(item.status === item.marked?.status ? withStatus(item, "pending") : item, { marked: undefined })
}

function followText(item: Item, { content }: FileItem, isDoubted: boolean): Item {
  if (content === boxTextOf(item)) return item
  const waits = isDoubted && comparable(content) !== comparable(item.content)
  const { oldText: _, ...unwritten } = item.unwritten ?? {}
  const followed = withFields(waits ? item : withContent(item, content), { unwritten: definedOf(unwritten) })
  return withUnaccepted(followed, { content: waits ? content : undefined })
}

function followStar(item: Item, { optional }: FileItem, isDoubted: boolean): Item {
  const waits = optional && !item.optional && (isDoubted || item.unaccepted?.optional)
  if (waits) return withUnaccepted(item, { optional: true })
  return withUnaccepted(withFields(item, { optional: optional || undefined }), { optional: undefined })
}

/** A check that the user set in the session counts before the file's, and the file's before the model's. */
function followChecks(item: Item, { checks }: FileItem, isDoubted: boolean): Item {
  if (item.checksBy === "user" || item.unwritten?.checks || same(checks, item.unaccepted?.checks)) return item
  if (!item.checksBy && checks.length === 0) return item
  const waits = isDoubted && item.checksBy && !checksOfItem(item).every((command) => checks.includes(command))
  return withUnaccepted(waits ? item : withChecks(item, checks, "file"), { checks: waits ? checks : undefined })
}
