import { checksOfItem } from "../list/fields.ts"
import type { Items } from "../list/item.ts"
import { oneLine } from "../list/plain.ts"
import { depths } from "../list/tree.ts"
import { writeChecklist } from "./write.ts"

export function toMarkdown(items: Items): string {
  const depth = depths(items)
  const positions = new Map(items.map((item, position) => [item.number, position]))
  return writeChecklist(
    items.map((item) => ({
      text: oneLine(item.content),
      status: item.verified ? "verified" : item.status,
      checks: checksOfItem(item).map(oneLine),
      optional: item.optional,
      depth: depth.get(item.number) ?? 0,
      group: item.group && oneLine(item.group),
      note: item.note && oneLine(item.note),
      after: item.after?.flatMap((other) => positions.get(other) ?? []),
    })),
  )
}
