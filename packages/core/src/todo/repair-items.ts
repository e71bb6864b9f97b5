// Repair of lists and their items, in whatever shape they come.
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { refusals } from "../text.ts"
import { type Item, type List, MAX_CHARACTERS, MAX_ITEMS } from "./item.ts"
import { isList, type Line, parseMarkdown } from "./markdown.ts"
import { type Fields, fieldsOf, refuse, remarks, text, unquote } from "./repair-fields.ts"
import { priorityOf } from "./words.ts"

export function items(given: unknown, field: string): List {
  if (Array.isArray(given) && given.length === 0) return []
  const found = entries(given, field)
  if (found.length === 0) refuse(refusals.noList(field))
  const spreadOut: Array<unknown> = []
  for (const [position, entry] of found.entries()) {
    const total = spreadOut.push(...spread(entry)) + found.length - position - 1
    if (total > MAX_ITEMS) refuse(refusals.tooMany(total))
  }
  return spreadOut.map((entry, position) => {
    if (Predicate.isString(entry)) return itemFrom({ content: entry }, position)
    return itemFrom(Predicate.isObject(entry) ? fieldsOf(entry) : {}, position)
  })
}

/** A list sent as JSON, Markdown, one item, an object with numbered keys, or inside another object. */
function entries(given: unknown, field: string, depth = 0): ReadonlyArray<unknown> {
  const value = unquote(given)
  if (Array.isArray(value)) return value
  if (Predicate.isString(value)) {
    const found = /^\s*(null|none|undefined)\s*$/i.test(value) ? [] : lines(value)
    if (found.some((line) => !line.marked && STRUCTURE.test(line.content))) refuse(refusals.brokenJson)
    // Prose is too little to replace a whole list on.
    return field === "todos" && !found.some((line) => line.marked) ? [] : found
  }
  if (!Predicate.isObject(value) || depth > 2) return []
  if (Object.keys(value).every((key) => /^\d+$/.test(key))) return Object.values(value)
  const fields = fieldsOf(value)
  const inner = fields.items ?? [fields.label].find(Array.isArray)
  return inner !== undefined && fields.content === undefined ? entries(inner, field, depth + 1) : [value]
}

/** A line of JSON or of tags. */
const STRUCTURE = /^([[\]{}],?$|\[?\s*\{\s*["']|<(\/\w+|\w+(\s[^>]*)?)>($|.*>$))/

function lines(markdown: string): ReadonlyArray<Line> {
  return parseMarkdown(markdown, MAX_ITEMS * 4) ?? refuse(refusals.tooLarge)
}

/** An entry that is itself JSON or a Markdown list. Any other text is an item as it stands. */
function spread(entry: unknown): ReadonlyArray<unknown> {
  if (!Predicate.isString(entry) || entry.length > MAX_CHARACTERS * 4) return [entry]
  const inner = Result.getOrUndefined(Result.try(() => unquote(entry)))
  if (Predicate.isObject(inner) && Object.hasOwn(inner, "content")) return [inner]
  return isList(entry) ? lines(entry) : [entry]
}

export function itemFrom(fields: Fields, position: number): Item {
  const named = fields.content ?? [fields.label].find(Predicate.isString)
  const content = text(named ?? fields.detail, "content") ?? refuse(refusals.emptyItem(position))
  const priority = priorityOf(fields.priority)
  const activeForm = text(fields.activeForm, "activeForm")
  const note = fields.note ?? (named ? fields.detail : undefined)
  return {
    content,
    status: "pending",
    ...(priority && { priority }),
    ...(activeForm && { activeForm }),
    ...remarks({ ...fields, note }),
  }
}
