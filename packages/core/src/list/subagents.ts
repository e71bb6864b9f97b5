import type { Item, Items } from "./item.ts"
import { activeItem, isOpen } from "./readiness.ts"

/** The share of the words in a subagent's title that an item's text must contain. */
const LEAST_OVERLAP = 0.6

/**
 * Returns the open item whose text best fits a subagent's title. If none fits and the subagent runs alone, returns the
 * only item in progress. Returns undefined if that is unclear.
 */
export function itemOfSubagent(items: Items, title: string, runsAlone: boolean): Item | undefined {
  const words = wordsOf(title)
  const scored = items
    .filter(isOpen)
    .map((item) => ({ item, overlap: wordsOf(item.content).intersection(words).size / words.size }))
  const [best, second] = scored.filter(({ overlap }) => overlap >= LEAST_OVERLAP).sort((a, b) => b.overlap - a.overlap)
  if (best && best.overlap !== second?.overlap) return best.item
  const active = activeItem(items)
  const isOnlyActive =
    activeItem(items.filter((item) => item !== active && item.number !== active?.parent)) === undefined
  return runsAlone && isOnlyActive ? active : undefined
}

function wordsOf(text: string): ReadonlySet<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu))
}
