// Rows of styled text: how they are measured, cut and wrapped in terminal cells, and the row of an item, which is the same
// in the checklist and in the editor.
import type { ShownItem, State } from "#core/display"
import { blockedReason } from "#core/display"
import { oneLine } from "#core/list/plain"
import { depths, isOpen } from "#core/list/tree"

export type Tone = "text" | "muted" | "accent" | "success" | "warning"

export interface Span {
  readonly text: string
  readonly tone: Tone
  readonly bold?: boolean
  readonly strike?: boolean
  /** Drawn in the theme's colours for a selection, whatever its tone. */
  readonly selected?: boolean
}

export type Row = ReadonlyArray<Span>

export interface Size {
  readonly width: number
  readonly height: number
}

const segmenter = new Intl.Segmenter()

export const plain = (text: string): Span => ({ text, tone: "text" })
export const muted = (text: string): Span => ({ text, tone: "muted" })
export const accent = (text: string): Span => ({ text, tone: "accent" })
export const success = (text: string): Span => ({ text, tone: "success" })
export const warning = (text: string): Span => ({ text, tone: "warning" })

export function graphemes(text: string): ReadonlyArray<string> {
  return Array.from(segmenter.segment(text), ({ segment }) => segment)
}

export function cells(row: Row): number {
  return row.reduce((sum, span) => sum + Bun.stringWidth(span.text), 0)
}

/** Cuts a row to a number of cells, between graphemes, and marks the cut. */
export function fit(row: Row, width: number): Row {
  if (cells(row) <= width) return row
  const kept: Array<Span> = []
  let left = width - 1
  for (const span of row) {
    let text = ""
    for (const { segment } of segmenter.segment(span.text)) {
      left -= Bun.stringWidth(segment)
      if (left < 0) return [...kept, { ...span, text: width > 0 ? `${text}…` : "" }]
      text += segment
    }
    kept.push(span)
  }
  return kept
}

/** Two parts on one row. If both are long, each gets half, so that the first cannot push the second off the screen. */
export function fitBoth(first: Row, second: Row, width: number): Row {
  const start = fit(first, Math.max(width - cells(second), Math.ceil(width / 2)))
  return [...start, ...fit(second, width - cells(start))]
}

/** Breaks a text between words, or within a word that is longer than a line. `Bun.wrapAnsi` would split an emoji. */
export function wrap(text: string, width: number): ReadonlyArray<string> {
  const lines: Array<string> = []
  let line = ""
  for (const word of text.split(/(?<= )/)) {
    for (const piece of Bun.stringWidth(word.trimEnd()) > width ? graphemes(word) : [word]) {
      if (line !== "" && Bun.stringWidth(line + piece.trimEnd()) > width) {
        lines.push(line.trimEnd())
        line = ""
      }
      line += piece
    }
  }
  return [...lines, line.trimEnd()]
}

const MARKS: Record<State, Span> = {
  pending: plain("◻"),
  waiting: plain("◌"),
  "in progress": accent("◼"),
  claimed: warning("◈"),
  blocked: warning("⊘"),
  done: success("✔"),
  verified: success("✔"),
  cancelled: muted("✘"),
}

/** Deeper items are indented no further, so that their text stays on screen. */
const DEEPEST = 6

interface ItemRows {
  row(item: ShownItem, width: number): Row
  /** The spaces that put something below the first letter of the item's text. */
  indentUnder(item: ShownItem): string
}

/** An item is indented only under a parent that is shown, or it would seem to belong to the row above it. */
export function itemRows(shown: ReadonlyArray<ShownItem>): ItemRows {
  const depth = depths(shown)
  const digits = String(Math.max(0, ...shown.map((item) => item.number))).length
  const lead = (item: ShownItem): Row => {
    const mark = MARKS[item.state]
    const indent = "  ".repeat(Math.min(DEEPEST, depth.get(item.number) ?? 0))
    return [muted(`${String(item.number).padStart(digits)} ${indent}`), { ...mark, text: `${mark.text} ` }]
  }
  return {
    row: (item, width) => {
      const start = lead(item)
      const rest = fitBoth([content(item)], remarks(item), width - cells(start))
      return fit([...start, ...rest], width)
    },
    indentUnder: (item) => " ".repeat(cells(lead(item))),
  }
}

function content(item: ShownItem): Span {
  const text = oneLine(item.content)
  if (item.status === "in_progress") return { ...accent(text), bold: true }
  return isOpen(item) ? plain(text) : { ...muted(text), strike: true }
}

function remarks(item: ShownItem): Row {
  const { state, leftOpen } = item
  const reason = blockedReason(item)
  const all: ReadonlyArray<Span | false> = [
    reason !== "" && (state === "waiting" && !item.unaccepted ? muted : warning)(` — ${reason}`),
    !!item.optional && isOpen(item) && muted(" · optional"),
    state === "verified" && success(" · verified"),
    leftOpen > 0 && warning(` ↳ ${leftOpen} left open`),
  ]
  return all.filter((span) => span !== false)
}
