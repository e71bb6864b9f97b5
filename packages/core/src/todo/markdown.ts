// Lists as Markdown, in both directions.
import type { Item, List, Status } from "./item.ts"
import { oneLine } from "./plain.ts"

const BULLET = String.raw`(?:[-*+–—]|\(?\d{1,3}[.)])\s+|[•◦▪‣·]\s*`
const BOX = String.raw`\[[ xX✓✔~>/!-]?\](?=\s|$)|[☐☑☒✅✔✓◻⬜]\uFE0F?`
const MARKER = new RegExp(String.raw`^\s*(?:(?:${BULLET}|[-*+](?=\[))\s*(${BOX})?|(${BOX}))\s*`, "u")
// An escaped line break counts only before a marker, so that C:\new stays a path.
const BREAK = new RegExp(String.raw`\r\n?|\n|(?:\\r)?\\n(?=(?:\\r|\\n|\s){0,20}(?:${BULLET}|${BOX}))`, "u")
const BULLETED = new RegExp(String.raw`^\s*(?:${BULLET})(${BOX})?`, "u")
const DECORATION = /^\s*(#{1,6}\s.*|```.*|[-*_]{3,}\s*)$/

const TICKS: ReadonlyArray<readonly [RegExp, Status]> = [
  [/[xX✓✔☑☒✅]/u, "completed"],
  [/[~>/]/, "in_progress"],
  [/!/, "blocked"],
  [/-/, "cancelled"],
]

export interface Line extends Item {
  readonly marked: boolean
}

/** Whether a text can be nothing but a list: every row has a bullet, and a lone row has a box as well. */
export function isList(text: string): boolean {
  const rows = text
    .trim()
    .split(BREAK)
    .map((row) => BULLETED.exec(row))
  return rows.length > 1 ? rows.every(Boolean) : rows[0]?.[1] !== undefined
}

/** One entry for each line with a marker or, where none has one, for each line. Nothing if there are over `most` rows. */
export function parseMarkdown(text: string, most: number): ReadonlyArray<Line> | undefined {
  const all = text.split(BREAK, most + 1)
  if (all.length > most) return undefined
  const rows = all.filter((row) => row.trim() !== "" && !DECORATION.test(row))
  const lines = rows.map(parseLine)
  if (!lines.some((line) => line.marked)) return lines
  const items: Array<Line> = []
  for (const [position, line] of lines.entries()) {
    const last = items.at(-1)
    if (line.marked) items.push(line)
    else if (last && /^\s/.test(rows[position] ?? ""))
      items[items.length - 1] = { ...last, content: `${last.content} ${line.content}` }
    else if (!/:\**$/.test(line.content)) items.push(line)
  }
  return items
}

export function toMarkdown(list: List): string {
  return list
    .map((item) => {
      const content = item.status === "cancelled" ? `~~${oneLine(item.content)}~~` : oneLine(item.content)
      const state =
        item.status === "in_progress" || item.status === "blocked" ? ` (${item.status.replace("_", " ")})` : ""
      return `- [${item.status === "completed" ? "x" : " "}] ${content}${state}${item.note ? ` — ${oneLine(item.note)}` : ""}`
    })
    .join("\n")
}

function parseLine(row: string): Line {
  const match = MARKER.exec(row)
  const box = match?.[1] ?? match?.[2]
  return {
    content: row.slice(match?.[0].length ?? 0).trim(),
    status: TICKS.find(([tick]) => tick.test(box ?? ""))?.[1] ?? "pending",
    marked: match !== null,
  }
}
