// Models copy an item's line from a result or a reminder, where they should give its text.
import { checksOfItem } from "./fields.ts"
import type { Item, Items } from "./item.ts"
import { comparable, comparableOf } from "./plain.ts"

const NUMBER_AND_STATUS = /^\d+ \[\w+\] /

/** A line as comparable text, without the number and status before an item's text, or that item's check behind it. */
export function withoutOurMarks(items: Items, line: string): string {
  const text = comparable(line).replace(NUMBER_AND_STATUS, "")
  const checked = text.endsWith(")") && items.find((item) => isWithItsCheck(item, text))
  return checked ? comparableOf(checked) : text
}

/** A check other than the item's own is the model's text. Quotes do not count, as one may have replaced a backtick. */
function isWithItsCheck(item: Item, text: string): boolean {
  if (!item.checks || !text.startsWith(`${comparableOf(item)} (`)) return false
  const unquoted = (words: string): string => comparable(words).replaceAll("'", "")
  return unquoted(text).endsWith(`: ${unquoted(checksOfItem(item).join(" and "))})`)
}

/** The drafts, with an item's own text for each that is a copy of its line, whole or cut short. */
export function withOwnTexts<Draft extends { readonly content: string }>(
  items: Items,
  drafts: ReadonlyArray<Draft>,
): ReadonlyArray<Draft> {
  return drafts.map((draft) => {
    const text = withoutOurMarks(items, draft.content)
    const wasCut = text.length > 1 && text.endsWith("…")
    if (!wasCut && text === comparableOf(draft)) return draft
    const [only, other] = items.filter((item) =>
      wasCut ? comparableOf(item).startsWith(text.slice(0, -1)) : comparableOf(item) === text,
    )
    return only && !other ? { ...draft, content: only.content } : draft
  })
}
