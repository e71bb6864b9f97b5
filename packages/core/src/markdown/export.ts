import type { Items } from "../list/item.ts"
import { oneLine } from "../list/plain.ts"
import { depths } from "../list/tree.ts"
import { writeChecklist } from "./write.ts"

export function toMarkdown(items: Items): string {
  const depth = depths(items)
  const positions = new Map(items.map((item, position) => [item.number, position]))
  return writeChecklist(
    items.map(({ number, content, status, note, after, group, verify, verified }) => ({
      text: oneLine(content),
      status: verified ? "verified" : status,
      verify: verify && oneLine(verify),
      depth: depth.get(number) ?? 0,
      group: group && oneLine(group),
      note: note && oneLine(note),
      after: after?.flatMap((other) => positions.get(other) ?? []),
    })),
  )
}
