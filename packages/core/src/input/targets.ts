// Repair of the ways in which a call names items: by number, by the model's own id, or by text.
import * as Predicate from "effect/Predicate"
import { MAX_ITEMS } from "../list/item.ts"
import type { Target } from "../list/target.ts"
import { refusals } from "../text/refusals.ts"
import { type Fields, isBlank, text } from "./fields.ts"
import { unquote } from "./json.ts"
import { refuse } from "./refusal.ts"

const NUMBER = /^\s*#?\d+(\.0)?\s*$/
const NOT_PLAIN = /^\s*(#|0\d)/
const NUMBERS = /^[\s,[\]"'#.\d]+$/

/** The items that a call names. Where it names one item in several ways, `findItem` weighs them. */
export function targetsOf({ index, id, label, items, names }: Fields, name?: unknown): ReadonlyArray<Target> {
  const byIndex = targets(index, names.index ?? "index", "number")
  const byID = targets(id, names.id ?? "id", "id")
  const byLabel = targets(label, names.label ?? "item", "label")
  const named = text(name, "content")
  const ways = [byID, byIndex, byLabel, named === undefined ? [] : [{ text: named }]].filter((way) => way.length > 0)
  if (ways.some((way) => way.length > 1)) return ways.find((way) => way.length > 1) ?? []
  const all = ways.flat()
  if (all.length === 0) return []
  // Models fill an index that they do not need with 0.
  const numbers = [...byIndex, ...byID, ...byLabel].flatMap((target) => target.number ?? [])
  const number = numbers[0] === 0 ? (byLabel[0]?.number ?? 0) : numbers[0]
  const isLabel = Predicate.isString(label) && byLabel[0]?.number !== undefined && byID.length === 0
  const given = all.find((target) => target.text !== undefined)?.text
  const fileLabel = isLabel ? label : all.find((target) => target.label)?.label
  return [{ number, id: byID[0]?.id, label: fileLabel, text: given, hint: isLabel ? label : loneText(items) }]
}

/** Returns the text of a list with one entry. Beside an index, models use that to name the item. */
function loneText(list: unknown): string | undefined {
  return Array.isArray(list) && list.length === 1 && Predicate.isString(list[0]) ? list[0] : undefined
}

/**
 * Reads one item reference or several. `first` says what a plain number most likely is: the model's id, a box's label
 * or our number.
 */
export function targets(given: unknown, field: string, first: "id" | "label" | "number"): ReadonlyArray<Target> {
  const parts = split(given)
  if (parts.length > MAX_ITEMS) refuse(refusals.tooMany(parts.length))
  return parts.map((part) => {
    const number = Predicate.isString(part) && NUMBER.test(part) ? Number(part.replace("#", "")) : part
    const label = Predicate.isObjectOrArray(part) ? "" : String(part).trim()
    if (Predicate.isNumber(number) && first === "id") return { number, id: label.replace("#", ""), label }
    if (Predicate.isNumber(number)) return first === "label" || NOT_PLAIN.test(label) ? { number, label } : { number }
    const name = (Predicate.isString(part) && text(part, field)) || refuse(refusals.index(field, given))
    return first === "id" ? { id: name, label: name } : { text: name }
  })
}

function split(given: unknown): ReadonlyArray<unknown> {
  if (isBlank(given)) return []
  if (Predicate.isString(given) && NUMBERS.test(given)) return given.match(/[^\s,[\]"']+/g) ?? []
  return [unquote(given)].flat()
}
