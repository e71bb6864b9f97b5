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

/** Returns the part of the text before or after the caret that a key moves over or deletes. */
type Reach = (text: string) => string

const lastLetter: Reach = (before) => graphemes(before).at(-1) ?? ""
const nextLetter: Reach = (after) => graphemes(after)[0] ?? ""
const lastWord: Reach = (before) => before.slice(before.trimEnd().search(/\S*$/))
const nextWord: Reach = (after) => after.match(/^\s*\S*/)?.[0] ?? ""
const everything: Reach = (text) => text

const KEYS: ReadonlyArray<readonly [names: string, action: "move" | "delete", side: keyof Field, reach: Reach]> = [
  ["left", "move", "before", lastLetter],
  ["right", "move", "after", nextLetter],
  ["ctrl+left alt+left alt+b", "move", "before", lastWord],
  ["ctrl+right alt+right alt+f", "move", "after", nextWord],
  ["home ctrl+a", "move", "before", everything],
  ["end ctrl+e", "move", "after", everything],
  ["backspace shift+backspace", "delete", "before", lastLetter],
  ["delete", "delete", "after", nextLetter],
  ["ctrl+w ctrl+backspace alt+backspace", "delete", "before", lastWord],
  ["ctrl+u", "delete", "before", everything],
  ["ctrl+k", "delete", "after", everything],
]

export function typeInto(field: Field, stroke: Stroke): Field {
  const { before, after } = field
  if (stroke.kind !== "key") return { before: before + stroke.text, after }
  const key = KEYS.find(([names]) => names.split(" ").includes(stroke.name))
  if (!key) return field
  const [, action, side, reach] = key
  const part = reach(field[side])
  const kept = action === "move" ? part : ""
  return side === "before"
    ? { before: before.slice(0, before.length - part.length), after: kept + after }
    : { before: before + kept, after: after.slice(part.length) }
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
