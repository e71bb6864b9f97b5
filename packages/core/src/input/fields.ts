// Repair of single fields: a field's name, a status, a text, a check, and the naming of items.
import * as Predicate from "effect/Predicate"
import { MAX_CHARACTERS, MAX_ITEMS, type Status } from "../list/item.ts"
import { oneLine } from "../list/plain.ts"
import { withoutComment } from "../list/progress.ts"
import type { Target } from "../list/target.ts"
import { refusals } from "../text/refusals.ts"
import { unquote } from "./json.ts"
import { refuse } from "./refusal.ts"
import { FIELDS, type Field, squash, statusOf } from "./words.ts"

export interface Fields extends Partial<Record<Field, unknown>> {
  /** The name under which each field was sent. */
  readonly names: Partial<Record<Field, string>>
  /** The fields with an unknown name, and those that repeat a field under a second name. */
  readonly others: ReadonlyArray<readonly [name: string, value: unknown]>
}

/** Such as `filesChanged` or `affected_files`. */
const ABOUT_FILES = /^files|files$/i
const MEANINGS = new Map(
  Object.entries(FIELDS).flatMap(([field, names]) =>
    names.split(" ").map((name, preference) => [name, { field: field as Field, preference }]),
  ),
)

/** Fields under any of their names. Unused ones, sent as null, "" or [], are dropped. */
export function fieldsOf(object: object): Fields {
  const values: Partial<Record<Field, unknown>> = {}
  const names: Fields["names"] = {}
  const others: Array<readonly [string, unknown]> = []
  const sent = Object.entries(object)
    .map(([name, value]) => ({ name, value, meaning: MEANINGS.get(ABOUT_FILES.test(name) ? "files" : squash(name)) }))
    .sort((a, b) => (a.meaning?.preference ?? 0) - (b.meaning?.preference ?? 0))
  for (const { name, value, meaning } of sent.filter(({ value }) => !isBlank(value))) {
    if (meaning && !(meaning.field in values)) {
      values[meaning.field] = value
      names[meaning.field] = name
    } else if (meaning?.field !== "unused") others.push([name, value])
  }
  // An empty array can be meant: it clears the list, or ends an item's waiting. An empty check removes one.
  for (const { value, meaning } of sent)
    if (Array.isArray(value) && (meaning?.field === "items" || meaning?.field === "after"))
      values[meaning.field] ??= value
  if (sent.some(({ value, meaning }) => value === "" && meaning?.field === "verify")) values.verify ??= ""
  return { ...values, names, others }
}

export function statusFrom({ status, done }: Fields): Status | undefined {
  const given = status ?? done
  if (given === undefined) return undefined
  const flag = flagFrom(given)
  if (flag !== undefined) return flag ? "completed" : "pending"
  return statusOf(given) ?? refuse(refusals.status(given))
}

export function flagFrom(given: unknown): boolean | undefined {
  if (Predicate.isBoolean(given)) return given
  const word = Predicate.isString(given) ? given.trim().toLowerCase() : ""
  if (word === "true" || word === "yes") return true
  return word === "false" || word === "no" ? false : undefined
}

/**
 * Some servers leave pieces of the model's chat template in a value, and with them whatever the next fields said. A tag
 * counts only where it opens a parameter or closes the value, so that a sentence about one stays text.
 */
const TEMPLATE_MARKUP = [
  /<\|"\|>/,
  /<[\w:｜]{0,20}parameter(=\w|\s+name=)/,
  /<\/\w{1,20}>\s{0,20}<arg_(key|value)>/,
  /<\/[\w:｜]{0,20}(parameter|arg_value|invoke|tool_call)>\s{0,20}$/,
]

export function withoutMarkup(value: string): string {
  return TEMPLATE_MARKUP.some((pattern) => pattern.test(value)) ? refuse(refusals.templateMarkup) : value
}

/** A text from a model. */
export function text(value: unknown, field: string): string | undefined {
  if (isBlank(value)) return undefined
  if (!Predicate.isString(value)) refuse(refusals.notText(field))
  return oneLine(withoutMarkup(withinLimit(value, field))) === "" ? undefined : value
}

/** What small models put into a field that they do not need. */
const NOTHING = /^(null|[Nn]one|n\/a|N\/A)$/
/** It begins as a sentence does, or is plain words that say what should be so, as "tests pass" does. */
const SENTENCE = [
  /^[A-Z][a-z]+ [a-z]+( |$)/,
  /^(no|manual|manually|visual|visually|ensure|confirm)( |$)/i,
  /^[\w ,`]+ (pass|passes|passing|works?|succeeds?|compiles|green|updated|manually|(is|are|should|must|the|that) [\w ,`]+)\.?$/,
]

/** Returns the value if it describes a check in words instead of giving a command. */
export function sentence(value: unknown): string | undefined {
  const given = Predicate.isString(value) ? text(value, "verify")?.trim() : undefined
  return given && !/^`[^`]+`$/.test(given) && SENTENCE.some((pattern) => pattern.test(given)) ? given : undefined
}

/**
 * Returns a check's command without Markdown backticks. Returns undefined for a flag such as `true`, or for a sentence.
 */
export function command(value: unknown): string | undefined {
  if (flagFrom(value) !== undefined) return undefined
  const joined = Array.isArray(value) && value.every(Predicate.isString) ? allOf(value) : value
  const given = text(joined, "verify")?.trim()
  if (given === undefined || NOTHING.test(given) || sentence(given)) return undefined
  return given === oneLine(given) ? given.replace(/^`([^`]+)`$/, "$1").trim() : refuse(refusals.commandLines)
}

/** Joins commands so that a `cd` applies to the later ones. Brackets keep one from hiding another's failure. */
function allOf(steps: ReadonlyArray<string>): string {
  const isolated = (step: string): string => (/;|\|\|/.test(step) ? `(${step})` : step)
  return (steps.length > 1 ? steps.map(withoutComment).filter(Boolean).map(isolated) : steps).join(" && ")
}

export function withinLimit(value: string, field: string): string {
  const tooLong = value.length > MAX_CHARACTERS * 2 || [...value].length > MAX_CHARACTERS
  return tooLong ? refuse(refusals.tooLong(field)) : value
}

export function isBlank(value: unknown): boolean {
  return Predicate.isNullish(value) || value === "" || (Array.isArray(value) && value.length === 0)
}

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
