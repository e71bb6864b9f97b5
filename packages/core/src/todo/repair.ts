// Tool input as models really send it, turned into an exact edit. Each kind of slip is mended in one function. What
// could mean two things is refused, and only a literal empty array ever clears a list.
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { refusals, refused } from "../text.ts"
import type { Edit } from "./edit.ts"
import { type Item, type List, MAX_CHARACTERS, MAX_ITEMS, Refusal, type Status, type ToolName } from "./item.ts"
import { isList, type Line, parseMarkdown } from "./markdown.ts"
import { oneLine } from "./plain.ts"
import { actionOf, FIELDS, type Field, priorityOf, squash, statusOf } from "./words.ts"

type Fields = Partial<Record<Field, unknown>>

export function repair(tool: ToolName, input: unknown): Result.Result<Edit, Refusal> {
  let action: Edit["action"] | undefined = tool === "todowrite" ? "write" : undefined
  return refusable(
    () => {
      const given = argumentsOf(input)
      if (action) return todowrite(given)
      const fields = withAction(given)
      action = fields.action
      return todo(fields)
    },
    (cause) => refused(cause, action),
  )
}

/** A field that the user typed, held to the same limits as a model's. */
export function typed(content: string): Result.Result<string, Refusal> {
  return refusable(
    () => text(content, "content") ?? refuse("The item has no text."),
    (cause) => cause,
  )
}

function todowrite({ action, merge, items: given }: Fields): Edit {
  if ((action !== undefined && actionOf(action) !== "create") || merge === true || merge === "true")
    refuse(refusals.notReplacing)
  return { action: "write", items: items(given, "todos") }
}

function todo(fields: Fields & { readonly action: Exclude<Edit["action"], "write"> }): Edit {
  const { action } = fields
  if (action === "list") return { action }
  if (action === "create" || action === "add") {
    // Other tools create one item a call, so a lone item never replaces the list.
    if (isBlank(fields.items) && (fields.content ?? fields.label ?? fields.detail))
      return { action: "add", items: [itemFrom(fields, 0)] }
    if (action === "add" && isBlank(fields.items)) refuse(refusals.noList("items"))
    const found = items(fields.items, "items")
    return { action, items: found.length === 1 ? found.map((item) => ({ ...item, ...remarks(fields) })) : found }
  }
  const index = indexes(fields.index ?? fields.label)
  const { status, note } = remarks({ ...fields, note: fields.note ?? fields.detail })
  if (action === "check") {
    if (status && status !== "completed") refuse(refusals.checkWithStatus(status))
    return { action, index, ...(note && { note }) }
  }
  const content = text(fields.content, "content")
  if (!status && !content && !note) refuse(refusals.nothingToUpdate)
  if (content && index.length > 1) refuse(refusals.rewordSeveral)
  return { action, index, ...(status && { status }), ...(content && { content }), ...(note && { note }) }
}

/** Other words for an action, a status used as one ("start", "mark_done"), or none where the fields leave no doubt. */
function withAction(fields: Fields): Fields & { readonly action: Exclude<Edit["action"], "write"> } {
  const given = fields.action
  if (given === undefined && !isBlank(fields.index) && statusFrom(fields)) return { ...fields, action: "update" }
  const word = Predicate.isString(given) ? squash(given.slice(0, 100)) : ""
  const bare = word.replace(/^(todo|task)s?(?=.)|(?<=.)(todo|task|item|list)s?$/g, "")
  const action = actionOf(word) ?? actionOf(bare)
  if (action) return { ...fields, action }
  const status = statusOf(bare.replace(/^(mark|set)(as)?/, ""))
  if (!status || bare === "new" || bare === "next") refuse(refusals.action(given))
  return status === "completed" ? { ...fields, action: "check" } : { ...fields, action: "update", status }
}

/** The arguments as a string of JSON, a bare array, or inside a wrapper. */
function argumentsOf(input: unknown): Fields {
  const value = unquote(input)
  if (Array.isArray(value) && value.length > 0) return { items: value }
  if (!Predicate.isObject(value)) refuse(refusals.notAnObject)
  const fields = fieldsOf(value)
  const inner = Object.keys(fields).length === 1 ? unquote(fields.wrapped) : undefined
  return Predicate.isObject(inner) ? fieldsOf(inner) : fields
}

/** Fields under any of their names. Unknown ones, and unused ones sent as null, "" or [], are dropped. */
function fieldsOf(object: object): Fields {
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
function unquote(value: unknown): unknown {
  if (!Predicate.isString(value)) return value
  if (value.length > MAX_ITEMS * MAX_CHARACTERS * 4) refuse(refusals.tooLarge)
  const source = value.trim().replace(FENCE, "").trim()
  if (!JSON_START.test(source)) return value
  // JSON5 forgives single quotes and trailing commas, but would swallow the backslashes of a Windows path.
  const parsed = Result.try(() => (source.includes("\\") ? JSON : Bun.JSON5).parse(source))
  return Result.isSuccess(parsed) ? unquote(parsed.success) : refuse(refusals.brokenJson)
}

function items(given: unknown, field: string): List {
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

function itemFrom(fields: Fields, position: number): Item {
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

function remarks(fields: Fields): { readonly status?: Status; readonly note?: string } {
  const status = statusFrom(fields)
  const note = text(fields.note, "note")
  return { ...(status && { status }), ...(note && { note }) }
}

function statusFrom({ status, done }: Fields): Status | undefined {
  const given = status ?? done
  if (given === undefined) return undefined
  const flag = Predicate.isString(given) ? given.toLowerCase() : given
  if (flag === true || flag === "true") return "completed"
  if (flag === false || flag === "false") return "pending"
  return statusOf(given) ?? refuse(refusals.status(given))
}

/** One number or several, as numbers or in a string. */
function indexes(given: unknown): ReadonlyArray<number> {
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

function text(value: unknown, field: string): string | undefined {
  if (isBlank(value)) return undefined
  if (!Predicate.isString(value)) refuse(refusals.notText(field))
  if (value.length > MAX_CHARACTERS * 2 || [...value].length > MAX_CHARACTERS) refuse(refusals.tooLong(field))
  return oneLine(value) === "" ? undefined : value
}

function isBlank(value: unknown): boolean {
  return Predicate.isNullish(value) || value === "" || (Array.isArray(value) && value.length === 0)
}

function refuse(message: string): never {
  throw new Refusal({ message })
}

function refusable<A>(attempt: () => A, explain: (cause: string) => string): Result.Result<A, Refusal> {
  return Result.try({
    try: attempt,
    catch: (error) => {
      if (!(error instanceof Refusal)) throw error
      return new Refusal({ message: explain(error.message) })
    },
  })
}
