// One item, brought up to date with its box. Whatever the box says as it did when last read is no edit.
import { checksOfItem, definedOf, withAfter, withChecks, withContent, withFields, withStatus } from "./fields.ts"
import type { FileItem } from "./file-item.ts"
import type { Item } from "./item.ts"
import { boxTextOf } from "./linked.ts"
import { comparable } from "./plain.ts"
import { isOpen } from "./readiness.ts"
import { same } from "./same.ts"
import { withUnaccepted } from "./unaccepted.ts"

export function newItem(box: FileItem, number: number): Item {
  const item: Item = { number, content: box.content, status: box.status ?? "pending" }
  return withFields(item, { note: box.note, optional: box.optional || undefined })
}

/** `numbers` are those of all the file's boxes. What the session added to `after` stays. */
export function followAfter(item: Item, box: FileItem, numbers: ReadonlyArray<number>): Item {
  const boxAfter = box.after?.flatMap((other) => numbers[other] ?? [])
  if (same(boxAfter, item.boxAfter)) return item
  const own = item.after?.filter((other) => !item.boxAfter?.includes(other)) ?? []
  return withFields(withAfter(item, [...own, ...(boxAfter ?? [])]), { boxAfter })
}

export function followBox(old: Item, box: FileItem, isDoubted: boolean): Item {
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
  if (item.verifyBy === "user" || item.unwritten?.checks || same(checks, item.unaccepted?.checks)) return item
  if (!item.verifyBy && checks.length === 0) return item
  const waits = isDoubted && item.verifyBy && !checksOfItem(item).every((command) => checks.includes(command))
  return withUnaccepted(waits ? item : withChecks(item, checks, "file"), { checks: waits ? checks : undefined })
}
