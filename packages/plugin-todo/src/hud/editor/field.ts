// A line of text being typed. It is ours, not the host's, so that it takes the very next key without waiting for focus.
import { oneLine } from "#core/list/plain"
import { graphemes, plain, type Row } from "../row.ts"
import type { Stroke } from "../terminal.ts"

/** The text on either side of the caret. */
export interface Field {
  readonly before: string
  readonly after: string
}

export const fieldOf = (text = ""): Field => ({ before: text, after: "" })
export const textOf = ({ before, after }: Field): string => before + after

export function typeInto(field: Field, stroke: Stroke): Field {
  const { before, after } = field
  if (stroke.kind !== "key") return { before: before + stroke.text, after }
  const left = graphemes(before).at(-1) ?? ""
  const right = graphemes(after)[0] ?? ""
  const wordLeft = before.slice(before.trimEnd().search(/\S*$/))
  const wordRight = after.match(/^\s*\S*/)?.[0] ?? ""
  const without = (end: string): string => before.slice(0, before.length - end.length)
  const backOver = (text: string): Field => ({ before: without(text), after: text + after })
  const onOver = (text: string): Field => ({ before: before + text, after: after.slice(text.length) })
  switch (stroke.name) {
    case "left":
      return backOver(left)
    case "right":
      return onOver(right)
    case "ctrl+left":
    case "alt+left":
    case "alt+b":
      return backOver(wordLeft)
    case "ctrl+right":
    case "alt+right":
    case "alt+f":
      return onOver(wordRight)
    case "home":
    case "ctrl+a":
      return backOver(before)
    case "end":
    case "ctrl+e":
      return onOver(after)
    case "backspace":
    case "shift+backspace":
      return { before: without(left), after }
    case "delete":
      return { before, after: after.slice(right.length) }
    case "ctrl+w":
    case "ctrl+backspace":
    case "alt+backspace":
      return { before: without(wordLeft), after }
    case "ctrl+u":
      return { before: "", after }
    case "ctrl+k":
      return { before, after: "" }
    default:
      return field
  }
}

/** The field in at most this many rows, which are those around the caret. */
export function fieldRows({ before, after }: Field, width: number, most: number): ReadonlyArray<Row> {
  const visible = (text: string): ReadonlyArray<string> =>
    graphemes(text).map((grapheme) => (grapheme.includes("\n") ? "↵" : oneLine(grapheme) || " "))
  const reach = width * most * 4
  const left = visible(before.slice(-reach))
  const all = [...left, ...visible(after.slice(0, reach) || " ")]
  const rows = [{ before: "", caret: "", after: "", cells: 0 }]
  for (const [position, grapheme] of all.entries()) {
    const size = Bun.stringWidth(grapheme)
    if ((rows.at(-1)?.cells ?? 0) + size > width) rows.push({ before: "", caret: "", after: "", cells: 0 })
    const row = rows.at(-1) as (typeof rows)[number]
    row[position < left.length ? "before" : position === left.length ? "caret" : "after"] += grapheme
    row.cells += size
  }
  const first = Math.max(0, rows.findIndex((row) => row.caret !== "") - most + 1)
  return rows
    .slice(first, first + most)
    .map((row) => [plain(row.before), { ...plain(row.caret), selected: true }, plain(row.after)])
}
