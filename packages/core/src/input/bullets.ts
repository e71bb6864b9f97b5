// A list that a model or a user wrote as text. With boxes it is read as a checklist; without, each bullet is an item.
import * as Predicate from "effect/Predicate"
import { MAX_ITEMS } from "../list/item.ts"
import { asOneLine } from "../list/progress.ts"
import { readBoxes } from "../markdown/read.ts"
import { refusals } from "../text/refusals.ts"
import { unfenced } from "./json.ts"
import { refuse } from "./refusal.ts"

const MAX_ROWS = MAX_ITEMS * 4
const BULLET = String.raw`(?:[-*+–—]|\(?\d{1,3}[.)])\s+|[•◦▪‣·]\s*`
const BOX = String.raw`\[[ xX✓✔~>/!-]?\](?=\s|$)|[☐☑☒✅✔✓◻⬜]\uFE0F?`
const MARKER = new RegExp(String.raw`^\s*(?:(?:${BULLET}|[-*+](?=\[))\s*(${BOX})?|(${BOX}))\s*`, "u")
// An escaped line break counts only before a marker, so that C:\new stays a path.
const BREAK = new RegExp(String.raw`\r\n?|\n|(?:\\r)?\\n(?=(?:\\r|\\n|\s){0,20}(?:${BULLET}|${BOX}))`, "u")
const BULLETED = new RegExp(String.raw`^\s*(?:${BULLET})(${BOX})?`, "u")
const DECORATION = /^\s*(#{1,6}\s.*|```.*|[-*_]{3,}\s*)$/
const MARKDOWN_BOX = /^[\s>]*(?:[-*+•]|\d+[.)])\s*\[.?\]/u
const TICK = /[xX✓✔☑☒✅]/u

/** An item, in the shape in which a model would have sent it. */
export interface Written {
  content: string
  readonly status: string | undefined
  readonly note?: string | undefined
  readonly verify?: string | undefined
  readonly group?: string | undefined
  readonly after?: ReadonlyArray<string> | undefined
  readonly subtasks: Array<Written>
}

interface TextList {
  readonly items: ReadonlyArray<Written>
  /** The lines with no bullet or box that were taken as items. */
  readonly prose: ReadonlyArray<string>
  readonly hasMarkers: boolean
  /** Lines that were not taken as items, because other lines have boxes. */
  readonly skipped: ReadonlyArray<string>
}

/** Whether a text can be nothing but a list: every row has a bullet, and a lone row has a box as well. */
export function isTextList(text: string): boolean {
  const rows = text
    .trim()
    .split(BREAK)
    .map((row) => BULLETED.exec(row))
  return rows.length > 1 ? rows.every(Boolean) : rows[0]?.[1] !== undefined
}

export function readTextList(text: string): TextList {
  const rows = unfenced(text).split(BREAK, MAX_ROWS + 1)
  if (rows.length > MAX_ROWS) refuse(refusals.tooLarge)
  const margin = Math.min(...rows.filter((row) => row.trim() !== "").map(indentOf))
  const flush = rows.map((row) => row.replace(/^\s+/, (indent) => indent.replaceAll("\t", "  ").slice(margin)))
  return readBoxedRows(flush) ?? readBullets(flush)
}

function readBoxedRows(rows: ReadonlyArray<string>): TextList | undefined {
  if (!rows.some((row) => MARKDOWN_BOX.test(row))) return undefined
  const { items: boxes } = readBoxes(rows.map(asMarkdown).join("\n"))
  if (boxes.length === 0) return undefined
  const written = boxes.map(
    (box): Written => ({
      content: box.content,
      status: box.ticked ? "completed" : (box.status ?? (box.parent === undefined ? undefined : "pending")),
      note: box.note,
      group: box.group,
      // Backticks make it count as a command even if it reads like a sentence.
      verify: asOneLine(box.checks).replace(/^[^`]+$/, "`$&`") || undefined,
      after: box.after?.map((position) => boxes[position]?.content).filter(Predicate.isString),
      subtasks: [],
    }),
  )
  const items: Array<Written> = []
  for (const [position, item] of written.entries())
    (written[boxes[position]?.parent ?? -1]?.subtasks ?? items).push(item)
  const first = rows.findIndex(hasBox)
  const mayBeWork = (row: string, at: number): boolean => BULLETED.test(row) || (at > first && !DECORATION.test(row))
  const details = new Set(boxes.flatMap((box) => box.details.match(/\S.*/g) ?? []))
  const isLeftOut = (row: string): boolean => /^\S/.test(row) || details.has(row.trim())
  const skipped = rows.filter((row, at) => isLeftOut(row) && !hasBox(row) && mayBeWork(row, at))
  return { items, prose: [], hasMarkers: true, skipped }
}

function hasBox(row: string): boolean {
  return MARKDOWN_BOX.test(asMarkdown(row))
}

/** Rewrites boxes such as "☐" as Markdown boxes, and separates an unindented line from the item above it. */
function asMarkdown(row: string): string {
  const marker = MARKER.exec(row)
  const box = marker?.[1] ?? marker?.[2]
  if (!marker || !box || MARKDOWN_BOX.test(row)) return /^\S/.test(row) && !marker ? `\n${row}` : row
  return `${" ".repeat(indentOf(row))}- [${TICK.test(box) ? "x" : " "}] ${row.slice(marker[0].length)}`
}

function readBullets(all: ReadonlyArray<string>): TextList {
  const rows = all.filter((row) => row.trim() !== "" && !DECORATION.test(row))
  const hasMarkers = rows.some((row) => MARKER.test(row))
  const items: Array<Written> = []
  const prose: Array<string> = []
  let above: Array<{ readonly indent: number; readonly item: Written }> = []
  for (const row of rows) {
    const marker = MARKER.exec(row)
    const content = row.slice(marker?.[0].length ?? 0).trim()
    const indent = hasMarkers ? indentOf(row) : 0
    const previous = above.at(-1)?.item
    const isWrapped = !marker && previous !== undefined && indent > 0
    const isLeadIn = !marker && hasMarkers && /:\**$/.test(content)
    if (isWrapped) previous.content += ` ${content}`
    if (isWrapped || isLeadIn) continue
    if (!marker) prose.push(content)
    const item = {
      content,
      status: TICK.test(marker?.[1] ?? marker?.[2] ?? "") ? "completed" : undefined,
      subtasks: [],
    }
    above = above.filter((other) => other.indent + 2 <= indent)
    const siblings = above.at(-1)?.item.subtasks ?? items
    siblings.push(item)
    if (marker) above.push({ indent, item })
  }
  return { items, prose, hasMarkers, skipped: [] }
}

function indentOf(row: string): number {
  return row.slice(0, row.length - row.trimStart().length).replaceAll("\t", "  ").length
}
