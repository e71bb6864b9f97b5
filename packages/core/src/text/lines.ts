// Items as the lines that a model reads, in results and reminders alike.
import type { Item, Items } from "../list/item.ts"
import { escapeForModel, shorten } from "../list/plain.ts"
import { activeItem, nextItem, openItems, waits } from "../list/readiness.ts"
import { depths } from "../list/tree.ts"
import { checkOf } from "./checks.ts"
import { firstFew, MOST_NAMED } from "./quote.ts"

export const SHORT = 160

export function openLines(items: Items, brief = false): ReadonlyArray<string> {
  const open = openItems(items)
  const foremost = activeItem(items) ?? nextItem(items)
  const shown = brief ? [foremost ?? open[0] ?? []].flat() : open.slice(0, MOST_NAMED)
  const rest = open.length - shown.length
  return [...itemLines(shown, items, () => SHORT), ...(rest > 0 ? [`and ${rest} more open`] : [])]
}

export function itemLines(
  shown: Items,
  all: Items,
  lengthOf = (_: Item) => Number.POSITIVE_INFINITY,
): ReadonlyArray<string> {
  const depth = depths(shown)
  const waiting = waits(all)
  const hasGroups = all.some((item) => item.group !== undefined && item.group !== all[0]?.group)
  return shown.flatMap((item, position) => {
    const { number, status, content, note, group } = item
    const length = lengthOf(item)
    const heading =
      hasGroups && group && group !== shown[position - 1]?.group ? [`# ${shorten(escapeForModel(group), SHORT)}`] : []
    const indent = "  ".repeat(depth.get(number) ?? 0)
    const awaited = waiting.get(number)
    const wait = awaited ? ` (waits for ${firstFew(awaited, String, "items").join(", ")})` : ""
    const remark = note ? ` (note: ${shorten(escapeForModel(note), length)})` : ""
    const doubt = item.unaccepted && !item.unaccepted.added ? " (its edit in the file waits for the user)" : ""
    return [
      ...heading,
      `${indent}${number} [${status}] ${shorten(escapeForModel(content), length)}${item.optional ? " (optional)" : ""}${wait}${checkOf(item)}${doubt}${remark}`,
    ]
  })
}
