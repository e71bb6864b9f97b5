// One item on one row, the same in the checklist and in the editor.
import { isClaimed } from "#core/list/checks"
import type { Item, Items, Status } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { waits } from "#core/list/readiness"
import { depths } from "#core/list/tree"
import { cells, fit, fitBoth, muted, type Row, type Span, warning } from "./row.ts"

type Look = Omit<Span, "text">

const LOOKS: Record<Status, { readonly mark: Span; readonly text: Look }> = {
  completed: { mark: { text: "✔", tone: "success" }, text: { tone: "muted", strike: true } },
  in_progress: { mark: { text: "◼", tone: "accent" }, text: { tone: "accent", bold: true } },
  pending: { mark: { text: "◻", tone: "text" }, text: { tone: "text" } },
  blocked: { mark: { text: "⊘", tone: "warning" }, text: { tone: "text" } },
  cancelled: { mark: { text: "✘", tone: "muted" }, text: { tone: "muted", strike: true } },
}
const WAITING: Span = { text: "◌", tone: "text" }
const CLAIMED: Span = { text: "◈", tone: "warning" }

/** Deeper items are indented no further, so that their text stays on screen. */
const DEEPEST = 6

export interface ItemRows {
  row(item: Item, width: number): Row
  /** The spaces that put something below the first letter of the item's text. */
  indentUnder(item: Item): string
}

/** An item is indented only under a parent that is shown, or it would seem to belong to the row above it. */
export function itemRows(list: Items, shown: Items = list): ItemRows {
  const [depth, waiting] = [depths(shown), waits(list)]
  const digits = String(Math.max(0, ...shown.map((item) => item.number))).length
  const lead = (item: Item): Row => {
    const waitsForItems = item.status === "pending" && waiting.has(item.number)
    const mark = isClaimed(item) ? CLAIMED : waitsForItems ? WAITING : LOOKS[item.status].mark
    const indent = "  ".repeat(Math.min(DEEPEST, depth.get(item.number) ?? 0))
    return [muted(`${String(item.number).padStart(digits)} ${indent}`), { ...mark, text: `${mark.text} ` }]
  }
  return {
    row: (item, width) => {
      const start = lead(item)
      const text: Span = { ...LOOKS[item.status].text, text: oneLine(item.content) }
      const rest = fitBoth([text], remarks(item, waiting.get(item.number)), width - cells(start))
      return fit([...start, ...rest], width)
    },
    indentUnder: (item) => " ".repeat(cells(lead(item))),
  }
}

/** How many items the subagents in an item's record left open. */
export function leftOpenUnder(item: Item): number {
  return (item.record?.subagents ?? []).reduce((sum, { open }) => sum + open, 0)
}

function remarks(item: Item, awaited: ReadonlyArray<number> | undefined): Row {
  const leftOpen = leftOpenUnder(item)
  const all: ReadonlyArray<Span | false> = [
    item.status === "blocked" && !!item.note && warning(` — ${oneLine(item.note)}`),
    isClaimed(item) && warning(` — claimed, needs ${oneLine(item.awaits?.join(" and ") ?? "")}`),
    item.status === "pending" && !!awaited && muted(` — waits for ${awaited.join(", ")}`),
    item.verified === true && { text: " · verified", tone: "success" },
    leftOpen > 0 && warning(` ↳ ${leftOpen} left open`),
  ]
  return all.filter((span) => span !== false)
}
