// Finds the entries of a list, in whatever shape it comes, and turns them into drafts of new items.
import * as Predicate from "effect/Predicate"
import type * as Result from "effect/Result"
import type { Draft } from "../list/draft.ts"
import { definedOf } from "../list/fields.ts"
import { MAX_CHARACTERS, MAX_ITEMS, type Status } from "../list/item.ts"
import { oneLine, shorten } from "../list/plain.ts"
import { refusals } from "../text/refusals.ts"
import { isTextList, readTextList } from "./bullets.ts"
import {
  command,
  type Fields,
  fieldsOf,
  isBlank,
  sentence,
  statusFrom,
  targets,
  text,
  withinLimit,
  withoutMarkup,
} from "./fields.ts"
import { structured, unquote } from "./json.ts"
import { type Refusal, refusable, refuse } from "./refusal.ts"
import { priorityOf } from "./words.ts"

export interface RepairContext {
  /** Whether lines of prose count as items. `todowrite` does not allow that, since it would replace the whole list. */
  readonly allowProse: boolean
  /** Collects the unused fields and lines that might have been items, so that the result can name them. */
  readonly ignored: Array<string>
  /** Collects sentences that were sent in place of a check's command. They are kept as notes. */
  readonly sentences: Array<string>
}

/** The fields of each entry. A text is an entry with only a content. */
export function entriesOf(given: unknown, context: RepairContext): ReadonlyArray<Fields> {
  const found = unwrap(given, context, 0)
  const entries: Array<unknown> = []
  for (const [position, entry] of found.entries()) {
    const total = entries.push(...spread(entry, context)) + found.length - position - 1
    if (total > MAX_ITEMS) refuse(refusals.tooMany(total))
  }
  return entries.map((entry) => {
    if (Predicate.isString(entry)) return fieldsOf({ content: entry })
    return fieldsOf(Predicate.isObject(entry) ? entry : {})
  })
}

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

/** A line of JSON or of tags. */
const STRUCTURE = /^([[\]{}],?$|\[?\s*\{\s*["']|<(\/\w+|\w+(\s[^>]*)?)>($|.*>$))/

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

/** Returns the unused fields that hold a list of possible items. */
export function otherLists({ others }: Fields): Fields["others"] {
  return others.filter(([, value]) => Array.isArray(value) && value.some(mayBeItem))
}

function mayBeItem(value: unknown): boolean {
  return Predicate.isString(value) ? /\p{L}/u.test(value) : Predicate.isObject(value) && hasText(fieldsOf(value))
}

export function hasText({ content, label, detail }: Fields): boolean {
  return content !== undefined || Predicate.isString(label) || detail !== undefined
}

const MAX_LEVELS = 16

/** Each entry, followed by its sub-steps. `status` is for those that give none. */
export function draftsOf(
  entries: ReadonlyArray<Fields>,
  context: RepairContext,
  status?: Status,
): ReadonlyArray<Draft> {
  const drafts: Array<Draft> = []
  const levels: Array<number> = []
  const add = (fields: Fields, holder: number | undefined): void => {
    const position = drafts.length
    if (position === MAX_ITEMS) refuse(refusals.tooLarge)
    const parent = holder ?? parentNamed(fields, drafts)
    levels[position] = (levels[parent ?? -1] ?? 0) + 1
    if (levels[position] > MAX_LEVELS) refuse(refusals.tooDeep(MAX_LEVELS))
    const statusUnsaid = holder !== undefined && statusFrom(fields) === undefined ? true : undefined
    drafts.push({ ...draftOf(fields, position, status, context), ...definedOf({ parent, statusUnsaid }) })
    for (const step of subStepsOf(fields, context)) add(step, position)
  }
  for (const entry of entries) add(entry, undefined)
  return drafts
}

function draftOf(fields: Fields, position: number, otherwise: Status | undefined, context: RepairContext): Draft {
  const named = fields.content ?? [fields.label].find(Predicate.isString)
  const content = text(named ?? fields.detail, "content") ?? refuse(refusals.emptyItem(position))
  const id = nameOf(fields, "id")
  const optional = definedOf({
    priority: priorityOf(fields.priority),
    activeForm: text(fields.activeForm, "activeForm"),
    note: noteOf(fields.note ?? (named ? fields.detail : undefined), fields.verify, context),
    id,
    group: nameOf(fields, "group"),
    verify: command(fields.verify) || undefined,
    after: isBlank(fields.after) ? undefined : targets(fields.after, "after", id ? "id" : "number"),
  })
  return { content, status: statusFrom(fields) ?? otherwise ?? "pending", ...optional }
}

/** An item's note, followed by a sentence that was sent as its check. */
export function noteOf(given: unknown, verify: unknown, { sentences }: RepairContext): string | undefined {
  const note = text(given, "note")
  const described = sentence(verify)
  if (!described) return note
  sentences.push(described)
  return shorten(note ? `${note}; ${described}` : described, MAX_CHARACTERS)
}

/** Any list inside an item, whatever its name. */
function subStepsOf(fields: Fields, context: RepairContext): ReadonlyArray<Fields> {
  const lists = [fields.subtasks, fields.items, ...otherLists(fields).map(([, list]) => list)]
  return lists.flatMap((list) =>
    isBlank(list) ? [] : entriesOf(list, { ...context, allowProse: true }).filter(hasText),
  )
}

/** A flat list may nest by naming an earlier entry: by its id or, where there are no ids, by its position. */
function parentNamed(fields: Fields, earlier: ReadonlyArray<Draft>): number | undefined {
  const name = nameOf(fields, "parent")
  if (name === undefined) return undefined
  const found = earlier.findIndex((draft, position) => (draft.id ?? `${position}`) === name)
  return found < 0 ? undefined : found
}

function nameOf(fields: Fields, field: "id" | "group" | "parent"): string | undefined {
  const given = fields[field]
  return Predicate.isString(given) || Predicate.isNumber(given) ? text(`${given}`, field)?.trim() : undefined
}

interface TypedItems {
  readonly drafts: ReadonlyArray<Draft>
  /** Bullets that were not taken as items, because other lines have boxes. */
  readonly ignored: ReadonlyArray<string>
}

/** One typed line is one item, unchanged. Several are read as a checklist, as bullets, or as an item each. */
export function readTyped(typed: string): Result.Result<TypedItems, Refusal> {
  return refusable(() => {
    const line = typed.trim()
    if (oneLine(line) === "") refuse(refusals.emptyItem(0))
    if (!/[\r\n]/.test(line) && !isTextList(line))
      return { drafts: [{ content: withinLimit(line, "content"), status: "pending" }], ignored: [] }
    const { items, skipped } = readTextList(typed)
    if (items.length === 0) refuse(refusals.emptyItem(0))
    const context: RepairContext = { allowProse: true, ignored: [], sentences: [] }
    const drafts = draftsOf(entriesOf(items, context), context)
    return { drafts: drafts.map((draft) => (draft.verify ? { ...draft, checksBy: "user" } : draft)), ignored: skipped }
  })
}
