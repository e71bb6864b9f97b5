// A file's text as a plan that can be linked, or why it is none.
import * as Result from "effect/Result"
import type { FileItem } from "../list/file-item.ts"
import { MAX_CHARACTERS, MAX_ITEMS } from "../list/item.ts"
import { oneLine, shorten } from "../list/plain.ts"
import { type FileProblem, MAX_LINES } from "./limits.ts"
import { listsTodos, readLines } from "./lines.ts"
import { type Boxes, boxesIn } from "./read.ts"

export type Plan = Boxes

const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/

export function readPlan(source: string): Result.Result<Plan, FileProblem> {
  if (source.split(/\r\n?|\n/, MAX_LINES + 1).length > MAX_LINES) return Result.fail({ kind: "tooManyLines" })
  const lines = readLines(source)
  const conflict = lines.find(({ text, role }) => role !== "code" && CONFLICT_MARKER.test(text))
  if (conflict) return Result.fail({ kind: "conflict", line: conflict.number })
  const { items, skipped } = boxesIn(lines)
  if (items.length > MAX_ITEMS) return Result.fail({ kind: "tooManyBoxes", boxes: items.length })
  // Cut short, a command might pass where the whole would fail.
  const uncut = items.find(({ checks }) => checks.some((command) => command.length > MAX_CHARACTERS))
  if (uncut) return Result.fail({ kind: "checkTooLong", line: uncut.line })
  if (items.length > 0) return Result.succeed({ items: items.map(withinLimits), skipped })
  if (lines.some(listsTodos)) return Result.fail({ kind: "todosInFrontMatter" })
  return Result.fail({ kind: "noBoxes", skipped: skipped.filter(({ reason }) => reason.startsWith("box")) })
}

function withinLimits(item: FileItem): FileItem {
  const bounded = (text: string): string => shorten(text, MAX_CHARACTERS)
  return {
    ...item,
    content: bounded(item.content),
    headings: item.headings.map(bounded),
    group: item.group && bounded(item.group),
    note: item.note && bounded(item.note),
    checks: item.checks.map(oneLine).filter(Boolean),
  }
}
