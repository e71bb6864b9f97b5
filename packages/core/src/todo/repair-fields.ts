// Repair of single values: a field's name, JSON in a string, a status, an index, a text.
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { refusals } from "../text.ts"
import { MAX_CHARACTERS, MAX_ITEMS, Refusal, type Status } from "./item.ts"
import { oneLine } from "./plain.ts"
import { FIELDS, type Field, squash, statusOf } from "./words.ts"

export type Fields = Partial<Record<Field, unknown>>

/** Fields under any of their names. Unknown ones, and unused ones sent as null, "" or [], are dropped. */
export function fieldsOf(object: object): Fields {
  const given = new Map(Object.entries(object).map(([key, value]) => [squash(key), value]))
  return Object.fromEntries(
    Object.entries(FIELDS).flatMap(([field, names]) => {
      const values = names.split(" ").map((name) => given.get(name))
      const value =
        values.find((value) => !isBlank(value)) ?? (field === "items" ? values.find(Array.isArray) : undefined)
      return value === undefined ? [] : [[field, value]]
    }),
  )
}

const FENCE = /^```\w*\s*|```$/g
const JSON_START = /^(\[\s*([{"']|\]$|$)|\{\s*(["'}]|\w+\s*:|$)|"\s*\[)/

/** JSON sent as a string, fenced or quoted twice. Anything else is returned as it is. */
export function unquote(value: unknown): unknown {
  if (!Predicate.isString(value)) return value
  if (value.length > MAX_ITEMS * MAX_CHARACTERS * 4) refuse(refusals.tooLarge)
  const source = value.trim().replace(FENCE, "").trim()
  if (!JSON_START.test(source)) return value
  // JSON5 forgives single quotes and trailing commas, but would swallow the backslashes of a Windows path.
  const parsed = Result.try(() => (source.includes("\\") ? JSON : Bun.JSON5).parse(source))
  return Result.isSuccess(parsed) ? unquote(parsed.success) : refuse(refusals.brokenJson)
}

export function remarks(fields: Fields): { readonly status?: Status; readonly note?: string } {
  const status = statusFrom(fields)
  const note = text(fields.note, "note")
  return { ...(status && { status }), ...(note && { note }) }
}

export function statusFrom({ status, done }: Fields): Status | undefined {
  const given = status ?? done
  if (given === undefined) return undefined
  const flag = Predicate.isString(given) ? given.toLowerCase() : given
  if (flag === true || flag === "true") return "completed"
  if (flag === false || flag === "false") return "pending"
  return statusOf(given) ?? refuse(refusals.status(given))
}

/** One number or several, as numbers or in a string. */
export function indexes(given: unknown): ReadonlyArray<number> {
  const parts: ReadonlyArray<unknown> = Predicate.isString(given)
    ? (given.match(/[^\s,[\]"']+/g) ?? [])
    : [given].flat()
  if (parts.length > MAX_ITEMS) refuse(refusals.tooMany(parts.length))
  const numbers = parts.map((part) =>
    Predicate.isString(part) && /^\s*#?\d+(\.0)?\s*$/.test(part) ? Number(part.replace("#", "")) : part,
  )
  const valid = numbers.filter(Predicate.isNumber).filter(Number.isInteger)
  if (valid.length === 0 || valid.length < numbers.length) refuse(refusals.index(given))
  return [...new Set(valid)]
}

export function text(value: unknown, field: string): string | undefined {
  if (isBlank(value)) return undefined
  if (!Predicate.isString(value)) refuse(refusals.notText(field))
  if (value.length > MAX_CHARACTERS * 2 || [...value].length > MAX_CHARACTERS) refuse(refusals.tooLong(field))
  return oneLine(value) === "" ? undefined : value
}

export function isBlank(value: unknown): boolean {
  return Predicate.isNullish(value) || value === "" || (Array.isArray(value) && value.length === 0)
}

/** Thrown, to keep these functions flat; `repair.ts` turns it into a result. */
export function refuse(message: string): never {
  throw new Refusal({ message })
}
