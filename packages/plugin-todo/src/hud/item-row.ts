// One item on one row, the same in the checklist and in the editor.
import { holdUp } from "#core/describe"
import { oneLine } from "#core/list/plain"
import type { ShownItem, State } from "#core/list/present"
import { isOpen } from "#core/list/readiness"
import { depths } from "#core/list/tree"
import { cells, fit, fitBoth, muted, type Row, type Span, warning } from "./row.ts"

const MARKS: Record<State, Span> = {
  pending: { text: "◻", tone: "text" },
  waiting: { text: "◌", tone: "text" },
  "in progress": { text: "◼", tone: "accent" },
  claimed: { text: "◈", tone: "warning" },
  blocked: { text: "⊘", tone: "warning" },
  done: { text: "✔", tone: "success" },
  verified: { text: "✔", tone: "success" },
  cancelled: { text: "✘", tone: "muted" },
}

/** Deeper items are indented no further, so that their text stays on screen. */
const DEEPEST = 6

export interface ItemRows {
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
  if (item.status === "in_progress") return { text, tone: "accent", bold: true }
  return isOpen(item) ? { text, tone: "text" } : { text, tone: "muted", strike: true }
}

function remarks(item: ShownItem): Row {
  const { state, leftOpen } = item
  const reason = holdUp(item)
  const all: ReadonlyArray<Span | false> = [
    reason !== "" && (state === "waiting" && !item.unaccepted ? muted : warning)(` — ${reason}`),
    !!item.optional && isOpen(item) && muted(" · optional"),
    state === "verified" && { text: " · verified", tone: "success" },
    leftOpen > 0 && warning(` ↳ ${leftOpen} left open`),
  ]
  return all.filter((span) => span !== false)
}
