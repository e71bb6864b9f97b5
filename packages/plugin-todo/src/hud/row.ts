export type Tone = "text" | "muted" | "accent" | "success" | "warning"

export interface Span {
  readonly text: string
  readonly tone: Tone
  readonly bold?: boolean
  readonly strike?: boolean
}

export type Row = ReadonlyArray<Span>

const graphemes = new Intl.Segmenter()

/** Cuts a row to a number of cells, between graphemes, and marks the cut. */
export function fit(row: Row, width: number): Row {
  if (row.reduce((cells, span) => cells + Bun.stringWidth(span.text), 0) <= width) return row
  const kept: Array<Span> = []
  let left = width - 1
  for (const span of row) {
    let text = ""
    for (const { segment } of graphemes.segment(span.text)) {
      left -= Bun.stringWidth(segment)
      if (left < 0) return [...kept, { ...span, text: width > 0 ? `${text}…` : "" }]
      text += segment
    }
    kept.push(span)
  }
  return kept
}
