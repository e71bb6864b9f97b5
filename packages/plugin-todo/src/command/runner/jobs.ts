// A plan divided into jobs, each the work of one session. Pure.
import type { Checklist } from "#core/files/checklist-file"
import type { FileItem } from "#core/list/file-item"
import { MAX_CHARACTERS } from "#core/list/item"
import { labelOf } from "#core/list/label"
import { comparable } from "#core/list/plain"
import type { Entry } from "#core/markdown/write"
import type { Assignment } from "#core/text/run"
import type { RunRequest } from "../arguments.ts"
import { type Boxes, isRequired, lineage } from "../plan/plan.ts"

export interface Job extends Pick<Assignment, "checklist" | "excerpt"> {
  readonly title: string
  /** Its required boxes, and those of them that are not ticked yet. */
  readonly boxes: Boxes
  readonly open: Boxes
  readonly checks: ReadonlyArray<string>
  /** The boxes of other jobs that must be ticked first. */
  readonly awaits: Boxes
}

export function jobsOf({ items, source }: Checklist, { by, verify }: Pick<RunRequest, "by" | "verify">): Array<Job> {
  const groups: Array<{ readonly headings: ReadonlyArray<string>; readonly boxes: Array<FileItem> }> = []
  for (const box of items.filter((box) => isRequired(items, box))) {
    const [last, headings] = [groups.at(-1), sharedHeadings(box, by)]
    const sharesHeading = headings.length > 0 && headings.join("\n") === last?.headings.join("\n")
    if (last && (box.parent !== undefined || sharesHeading)) last.boxes.push(box)
    else groups.push({ headings, boxes: [box] })
  }

  const lines = source.split(/\r\n?|\n/)
  return groups.map(({ headings, boxes }) => {
    const [first, heading] = [boxes[0] as FileItem, headings.at(-1)]
    const firstLine = heading === undefined ? first.line : lineOfHeading(lines, items, first, heading)
    const lastLine = Math.max(...boxes.map((box) => box.lastLine))
    const saysMore =
      heading !== undefined || boxes.some((box) => box.details || box.note || box.content.length >= MAX_CHARACTERS)
    const awaited = boxes.flatMap(({ after = [] }) => after.flatMap((position) => items[position] ?? []))
    return {
      title: heading ?? first.content,
      boxes,
      open: boxes.filter((box) => !box.ticked),
      checks: [...new Set([...boxes.flatMap((box) => box.checks), ...verify])],
      awaits: awaited.filter((box) => !boxes.includes(box) && isRequired(items, box)),
      checklist: checklistOf(items, boxes, verify),
      excerpt: saysMore ? { firstLine, lines: lines.slice(firstLine - 1, lastLine) } : undefined,
    }
  })
}

/** The path of headings under which boxes go together. It is empty for a box that goes alone. */
function sharedHeadings({ headings }: FileItem, by: RunRequest["by"]): ReadonlyArray<string> {
  const task = headings.findLastIndex((heading) => labelOf(heading)?.word === "task")
  if (by === "item") return []
  return by === "heading" && task < 0 ? headings : headings.slice(0, task + 1)
}

/** Only the lines after the box above are searched, so that the excerpt holds nothing of another item's. */
function lineOfHeading(lines: ReadonlyArray<string>, items: Boxes, first: FileItem, heading: string): number {
  const start = items[items.indexOf(first) - 1]?.lastLine ?? 0
  const found = lines.slice(start, first.line).findIndex((line) => comparable(line).endsWith(comparable(heading)))
  return found < 0 ? first.line : start + found + 1
}

/** The checks that every item has go to the job's last, since a test may be meant to fail until then. */
function checklistOf(items: Boxes, boxes: Boxes, common: ReadonlyArray<string>): ReadonlyArray<Entry> {
  const last = boxes.findLast((box) => box.parent === undefined)
  return boxes.map((box) => ({
    text: box.content,
    status: box.ticked ? "completed" : "pending",
    depth: lineage(items, box).length - 1,
    checks: [...new Set([...box.checks, ...(box === last ? common : [])])],
  }))
}
