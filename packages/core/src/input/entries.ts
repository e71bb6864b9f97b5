// Finding the entries of a list, in whatever shape it comes.
import * as Predicate from "effect/Predicate"
import { MAX_CHARACTERS, MAX_ITEMS } from "../list/item.ts"
import { shorten } from "../list/plain.ts"
import { refusals } from "../text/refusals.ts"
import { isTextList, readTextList } from "./bullets.ts"
import { type Fields, fieldsOf, isBlank, sentence, text, withoutMarkup } from "./fields.ts"
import { structured, unquote } from "./json.ts"
import { refuse } from "./refusal.ts"

export interface RepairContext {
  /** Whether lines of prose count as items. `todowrite` does not allow that, since it would replace the whole list. */
  readonly allowProse: boolean
  /** Collects the unused parts of the input that might have been items, so that the result can name them. */
  readonly ignored: Array<string>
  /** Collects sentences that were sent in place of a check's command. They are kept as notes. */
  readonly sentences?: Array<string>
}

/** An item's note, followed by a sentence that was sent as its check. */
export function noteOf(given: unknown, { verify }: Fields, { sentences }: RepairContext): string | undefined {
  const note = text(given, "note")
  const described = sentence(verify)
  if (!described) return note
  sentences?.push(described)
  return shorten(note ? `${note}; ${described}` : described, MAX_CHARACTERS)
}

/** The fields of each entry. A text is an entry with only a content. */
export function entriesOf(given: unknown, context: RepairContext): ReadonlyArray<Fields> {
  const found = unwrap(given, context, 0)
  const entries: Array<unknown> = []
  for (const [position, entry] of found.entries()) {
    const total = entries.push(...spread(entry, context)) + found.length - position - 1
    if (total > MAX_ITEMS) refuse(refusals.tooMany(total))
  }
  return entries.map((entry) => fieldsOf(Predicate.isObject(entry) ? entry : { content: stringOnly(entry) }))
}

/** Returns the unused fields that hold a list of possible items. */
export function otherLists({ others }: Fields): Fields["others"] {
  return others.filter(([, value]) => Array.isArray(value) && value.some(mayBeItem))
}

/** A line of JSON or of tags. */
const STRUCTURE = /^([[\]{}],?$|\[?\s*\{\s*["']|<(\/\w+|\w+(\s[^>]*)?)>($|.*>$))/

/** A list sent as JSON, as text, as one item, as an object with numbered keys, or inside another object. */
function unwrap(given: unknown, context: RepairContext, depth: number): ReadonlyArray<unknown> {
  const value = unquote(given)
  if (Array.isArray(value)) return value
  if (Predicate.isString(value)) return /^\s*(null|none|undefined)\s*$/i.test(value) ? [] : fromText(value, context)
  if (!Predicate.isObject(value) || depth > 2) return []
  if (Object.keys(value).every((key) => /^\d+$/.test(key))) return Object.values(value)
  const fields = fieldsOf(value)
  const inner = fields.items ?? [fields.label].find(Array.isArray)
  const isItem = fields.content !== undefined && (fields.names.content === "content" || fields.status !== undefined)
  if (inner === undefined || isItem) return [value]
  context.ignored.push(...otherLists(fields).map(([name]) => name))
  return unwrap(inner, context, depth + 1)
}

function fromText(text: string, { allowProse, ignored }: RepairContext): ReadonlyArray<unknown> {
  const { items, prose, hasMarkers, skipped } = readTextList(withoutMarkup(text))
  if (prose.some((line) => STRUCTURE.test(line))) refuse(refusals.brokenJson)
  ignored.push(...skipped)
  return hasMarkers || allowProse ? items : []
}

/** Expands an entry that is itself an array, JSON or a Markdown list. Any other text is one item. */
function spread(entry: unknown, context: RepairContext): ReadonlyArray<unknown> {
  if (Array.isArray(entry) && !isBlank(entry) && entry.every(Predicate.isObject)) return entry.slice(0, MAX_ITEMS + 1)
  if (!Predicate.isString(entry) || entry.length > MAX_CHARACTERS * 4) return [entry]
  const inner = structured(entry)
  if (Predicate.isObject(inner) && Object.hasOwn(inner, "content")) return [inner]
  return isTextList(entry) ? fromText(entry, context) : [entry]
}

function mayBeItem(value: unknown): boolean {
  return Predicate.isString(value) ? /\p{L}/u.test(value) : Predicate.isObject(value) && hasText(fieldsOf(value))
}

export function hasText({ content, label, detail }: Fields): boolean {
  return content !== undefined || Predicate.isString(label) || detail !== undefined
}

function stringOnly(entry: unknown): string | undefined {
  return Predicate.isString(entry) ? entry : undefined
}
