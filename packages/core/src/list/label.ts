// The labels that plans put before their tasks: `2.1`, `#2`, `T003`, `TASK-02`, `Step 3`.
import type { Items } from "./item.ts"
import { comparable } from "./plain.ts"

export interface Label {
  /** In lower case, and empty for a bare number. */
  readonly word: string
  /** Without leading zeros, such as "3", "2.1" or "15a". */
  readonly number: string
  /** The text after the label. */
  readonly rest: string
}

/** Only these words may have a space before their number. Otherwise "Add 3 tests" would have a label. */
const SPACED_WORD = "(?:sub-?)?(?:step|task)|phase|part|stage|story|item|milestone"
const LABEL = new RegExp(
  String.raw`^\[?(?:(${SPACED_WORD}) #?|([a-z]{1,8})-?|#)?(\d+(?:[.-]\d+)*[a-z]?)(?:[.:)\]]{0,2}(?: |$)|[:：、])`,
)
const LONGEST_LABEL = 60

export function labelOf(text: string): Label | undefined {
  const plain = comparable(text.slice(0, LONGEST_LABEL))
  const [whole, spaced, joined, number = ""] = LABEL.exec(plain) ?? []
  if (!whole) return undefined
  return { word: spaced ?? joined ?? "", number: number.replace(/\b0+(?=\d)/g, ""), rest: plain.slice(whole.length) }
}

/** Removes the label. The text must have been through `comparable`. */
export function withoutLabel(text: string): string {
  return text.replace(LABEL, "")
}

/**
 * The boxes of a linked file that have this label. A bare number also fits a word that the file uses more than once, so
 * "3" is `T003` among its kind, but never a lone "S3 upload".
 */
export function itemsLabelled(items: Items, name: string): Items {
  const wanted = labelOf(name)
  if (wanted?.rest !== "") return []
  const labels = items.map((item) => (item.ticked === undefined ? undefined : labelOf(item.content)))
  const isSeries = (word: string): boolean => labels.filter((label) => label?.word === word).length > 1
  return items.filter((_, position) => {
    const label = labels[position]
    return label?.number === wanted.number && (label.word === wanted.word || (!wanted.word && isSeries(label.word)))
  })
}
