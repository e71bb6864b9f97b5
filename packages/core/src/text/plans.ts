// Lists other than the current one, as a model is told of them.
import type { List } from "../list/item.ts"
import { openItems } from "../list/readiness.ts"
import { firstFew, path, quote } from "./quote.ts"

export function planIsWaiting(plan: List, returnsByItself: boolean): string {
  const next = returnsByItself ? "It comes back when this list is finished" : "The resume action brings it back"
  return `Still set aside: ${describe(plan)}. ${next}.`
}

export function cannotChoose(fitting: ReadonlyArray<List>, all: ReadonlyArray<List>): string {
  const choices = firstFew(fitting.length > 0 ? fitting : all, describe, "lists").join("; ")
  const cause = fitting.length > 0 ? "Several unfinished lists fit" : "No unfinished list fits"
  return `${cause}. Name one by its "file", or by the text of an "item": ${choices}.`
}

function describe({ file, items }: List): string {
  const open = openItems(items)
  return `${file ? path(file) : "a list"} with ${open.length} open, starting with ${quote(open[0]?.content)}`
}
