// Repair of the shape that arguments travel in: JSON inside a string, and an array flattened into keys.
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { loadLibrary } from "../library.ts"
import { MAX_CHARACTERS, MAX_ITEMS } from "../list/item.ts"
import { refusals } from "../text/refusals.ts"
import { refusable, refuse } from "./refusal.ts"

const MAX_DEPTH = 32
const FENCE = /^```\w*[ \t]*\r?\n?|```$/g
const JSON_START = /^(\[\s*([{"']|\]$|$)|\{\s*(["'}]|\w+\s*:|$)|"\s*\[)/

/** JSON sent as a string, fenced or quoted twice. Anything else is returned as it is. */
export function unquote(value: unknown): unknown {
  if (!Predicate.isString(value)) return value
  if (value.length > MAX_ITEMS * MAX_CHARACTERS * 4) refuse(refusals.tooLarge)
  const source = unfenced(value).trim()
  if (!JSON_START.test(source)) return value
  // JSON5 forgives single quotes and trailing commas, but would swallow the backslashes of a Windows path.
  const parsed = Result.try(() => (source.includes("\\") ? JSON.parse(source) : parseLoosely(source)))
  return Result.isSuccess(parsed) ? unquote(shallow(parsed.success)) : refuse(refusals.brokenJson)
}

/** An array or an object in a text field, as itself or as JSON. A text that only begins like JSON is no such thing. */
export function structured(value: unknown): object | undefined {
  const parsed = Result.getOrUndefined(refusable(() => unquote(value)))
  return Predicate.isObjectOrArray(parsed) ? parsed : undefined
}

/** JSON, or failing that JSON5, which takes comments too. */
export function parseLoosely(text: string): unknown {
  return Result.getOrElse(
    Result.try(() => JSON.parse(text)),
    () => loadLibrary<typeof JSON>("json5").parse(text),
  )
}

/** The inside of a text that is one code block. */
export function unfenced(text: string): string {
  return text.trimStart().startsWith("```") ? text.trim().replace(FENCE, "") : text
}

/** Refuses a value that is nested too deeply to be walked or quoted. */
export function shallow(value: unknown): unknown {
  let level = [value].filter(Predicate.isObjectOrArray)
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_DEPTH) refuse(refusals.tooDeep(MAX_DEPTH))
    level = level.flatMap((inner) => Object.values(inner).filter(Predicate.isObjectOrArray))
  }
  return value
}

const FLATTENED = /^\w+(\[\d+\]|\.\d+\b)/

/** Keys such as `todos[0].content` or `todos.0.content`, as nested objects. An array comes out with numbered keys. */
export function unflatten(object: object): object {
  const leaves = Object.entries(object).map(([key, value]) => {
    const path = FLATTENED.test(key) ? (key.match(/\w+/g) ?? []) : [key]
    return path.length > MAX_DEPTH ? refuse(refusals.tooDeep(MAX_DEPTH)) : { path, value }
  })
  return nest(leaves, 0)
}

function nest(leaves: ReadonlyArray<{ path: ReadonlyArray<string>; value: unknown }>, depth: number): object {
  const entries = [...Map.groupBy(leaves, ({ path }) => path[depth] ?? "")].map(([name, below]) => {
    const last = below.find(({ path }) => path.length === depth + 1)
    if (last && below.length > 1) refuse(refusals.givenTwice(name))
    return [name, last ? last.value : nest(below, depth + 1)]
  })
  return Object.fromEntries(entries)
}
