// A list as a checklist that GitHub renders, and that `readBoxes` reads back as the same list.
import { type MarkedStatus, writeMarked } from "./marker.ts"

export interface Entry {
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
    lines.push(...writeEntry(entry, awaited.has(position) ? position : undefined))
  }
  return lines.map((line) => `${line.trimEnd()}\n`).join("")
}

function writeEntry(
  { text, status, depth, note, checks = [], optional, after }: Entry,
  id: number | undefined,
): ReadonlyArray<string> {
  const indent = "  ".repeat(depth)
  const box = status === "completed" || status === "verified" ? "[x]" : "[ ]"
  const markedStatus = status === "pending" || status === "completed" ? undefined : status
  const lines = [`${indent}- ${box}${optional ? "*" : ""} ${writeMarked({ text, status: markedStatus, id, after })}`]
  if (note) lines.push(`${indent}  - note: ${writeMarked({ text: note })}`)
  for (const command of checks) lines.push(`${indent}  - verify: ${codeSpan(command)}`)
  return lines
}

/** Fenced by more backticks than the code has in a row. */
export function codeSpan(code: string): string {
  const fence = "`".repeat(Math.max(0, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1)
  return fence.length > 1 ? `${fence} ${code} ${fence}` : fence + code + fence
}
