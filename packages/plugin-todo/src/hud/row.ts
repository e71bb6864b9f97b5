// A row of styled text, and how it is measured, cut and wrapped in terminal cells.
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

const segmenter = new Intl.Segmenter()

export const plain = (text: string): Span => ({ text, tone: "text" })
export const muted = (text: string): Span => ({ text, tone: "muted" })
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

/** Breaks one line of text between words, or within a word that is longer than a line. */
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
