// A list as a checklist that GitHub renders, and that `readBoxes` reads back as the same list.
import { checksOfItem } from "../list/fields.ts"
import type { Items } from "../list/item.ts"
import { oneLine } from "../list/plain.ts"
import { depths } from "../list/tree.ts"
import { type MarkedStatus, writeMarked } from "./marker.ts"

interface Entry {
  /** One trimmed line without control characters, as are `group` and `note`. */
  readonly text: string
  readonly status: "pending" | "completed" | MarkedStatus
  /** 0 at the top, and at most one more than the depth of the entry before. */
  readonly depth: number
  /** Ignored on a sub-step, which is in the group of its parent. */
  readonly group?: string
  readonly note?: string
  readonly checks?: ReadonlyArray<string>
  readonly optional?: boolean
  /** Positions in the entries. */
  readonly after?: ReadonlyArray<number>
}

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

export function writeChecklist(entries: ReadonlyArray<Entry>): string {
  const awaited = new Set(entries.flatMap((entry) => entry.after ?? []))
  const lines: Array<string> = []
  let group = ""
  for (const [position, entry] of entries.entries()) {
    if (entry.depth === 0 && (entry.group ?? "") !== group) {
      group = entry.group ?? ""
      if (lines.length > 0) lines.push("")
      // An empty heading ends a group.
      lines.push(`## ${writeMarked({ text: group })}`, "")
    }
    const indent = "  ".repeat(entry.depth)
    const [box, ...fields] = writeEntry(entry, awaited.has(position) ? position : undefined)
    lines.push(`${indent}- ${box}`, ...fields.map((field) => `${indent}  - ${field}`))
  }
  return lines.map((line) => `${line.trimEnd()}\n`).join("")
}

/** Returns the entry's box and then the lines under it, all without their bullets. */
export function writeEntry(entry: Omit<Entry, "depth">, id?: number): ReadonlyArray<string> {
  const { text, status, note, checks = [], optional, after } = entry
  const box = status === "completed" || status === "verified" ? "[x]" : "[ ]"
  const markedStatus = status === "pending" || status === "completed" ? undefined : status
  const first = `${box}${optional ? "*" : ""} ${writeMarked({ text, status: markedStatus, id, after })}`
  return [first, ...(note ? [writeNote(note)] : []), ...checks.map(writeCheck)]
}

export const writeNote = (text: string): string => `note: ${writeMarked({ text })}`
export const writeCheck = (command: string): string => `verify: ${codeSpan(command)}`

/** Fenced by more backticks than the code has in a row. */
export function codeSpan(code: string): string {
  const fence = "`".repeat(Math.max(0, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1)
  return fence.length > 1 ? `${fence} ${code} ${fence}` : fence + code + fence
}
