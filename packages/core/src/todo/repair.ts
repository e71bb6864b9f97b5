// Tool input as models really send it, turned into an exact edit. Each kind of slip is mended in one function. What
// could mean two things is refused, and only a literal empty array ever clears a list.
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { refusals, refused } from "../text.ts"
import type { Edit } from "./edit.ts"
import { type Item, type List, MAX_CHARACTERS, MAX_ITEMS, Refusal, type Status, type ToolName } from "./item.ts"
import { parseMarkdown } from "./markdown.ts"
import { oneLine } from "./plain.ts"
import { actionOf, FIELDS, type Field, priorityOf, squash, statusOf } from "./words.ts"

type Fields = Partial<Record<Field, unknown>>

export function repair(tool: ToolName, input: unknown): Result.Result<Edit, Refusal> {
  let action: Edit["action"] | undefined = tool === "todowrite" ? "write" : undefined
  return refusable(
    () => {
      const given = argumentsOf(input)
      if (action) return { action: "write", items: items(given.items, "todos") }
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

function todo(fields: Fields & { readonly action: Exclude<Edit["action"], "write"> }): Edit {
  const { action } = fields
  if (action === "list") return { action }
  if (action === "create" || action === "add") {
    if (isBlank(fields.items) && fields.content !== undefined) return { action, items: [itemFrom(fields, 0)] }
    if (action === "add" && isBlank(fields.items)) refuse(refusals.noList("items"))
    return { action, items: items(fields.items, "items") }
  }
  const index = indexes(fields.index ?? [fields.content].find(Predicate.isNumber))
  const status = statusFrom(fields)
  const note = text(fields.note, "note")
  if (action === "check") {
    if (status && status !== "completed") refuse(refusals.checkWithStatus(status))
    return { action, index, ...(note && { note }) }
  }
  const content = Predicate.isNumber(fields.content) ? undefined : text(fields.content, "content")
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

/** Fields under any of their names. Unknown ones, and unused ones sent as null or "", are dropped. */
function fieldsOf(object: object): Fields {
  const given = new Map(
    Object.entries(object).flatMap(([key, value]) => (value === null || value === "" ? [] : [[squash(key), value]])),
  )
  return Object.fromEntries(
    Object.entries(FIELDS).flatMap(([field, names]) => {
      const name = names.split(" ").find((name) => given.has(name))
      return name ? [[field, given.get(name)]] : []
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
  if (found.length > MAX_ITEMS) refuse(refusals.tooMany(found.length))
  return found.flatMap(spread).map((entry, position) => {
    if (Predicate.isString(entry)) return itemFrom({ content: entry }, position)
    return itemFrom(Predicate.isObject(entry) ? fieldsOf(entry) : {}, position)
  })
}

/** A list sent as JSON, Markdown, one item, an object with numbered keys, or inside another object. */
function entries(given: unknown, field: string, depth = 0): ReadonlyArray<unknown> {
  const value = unquote(given)
  if (Array.isArray(value)) return value
  if (Predicate.isString(value)) {
    const lines = /^\s*(null|none|undefined)\s*$/i.test(value) ? [] : parseMarkdown(value)
    // One bare line is too little to replace a whole list on.
    return field === "todos" && lines.length === 1 && !lines[0]?.marker ? [] : lines
  }
  if (!Predicate.isObject(value) || depth > 2) return []
  if (Object.keys(value).every((key) => /^\d+$/.test(key))) return Object.values(value)
  const fields = fieldsOf(value)
  if (fields.items !== undefined || Array.isArray(fields.content))
    return entries(fields.items ?? fields.content, field, depth + 1)
  return [value]
}

/** An entry that is itself JSON, a ticked line or a bulleted list. Any other text is an item as it stands. */
function spread(entry: unknown): ReadonlyArray<unknown> {
  if (!Predicate.isString(entry) || entry.length > MAX_CHARACTERS * 4) return [entry]
  const inner = Result.getOrUndefined(Result.try(() => unquote(entry)))
  if (Predicate.isObject(inner) && Object.hasOwn(inner, "content")) return [inner]
  const lines = parseMarkdown(entry)
  const listed =
    lines.length > 1 ? lines.every((line) => line.marker) : lines[0]?.marker === "box" && !/[\r\n]/.test(entry)
  return listed ? lines : [entry]
}

function itemFrom(fields: Fields, position: number): Item {
  const content = text(fields.content, "content") ?? refuse(refusals.emptyItem(position))
  const priority = priorityOf(fields.priority)
  const activeForm = text(fields.activeForm, "activeForm")
  const note = text(fields.note, "note")
  return {
    content,
    status: statusFrom(fields) ?? "pending",
    ...(priority && { priority }),
    ...(activeForm && { activeForm }),
    ...(note && { note }),
  }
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
  return value === undefined || (Array.isArray(value) && value.length === 0)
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
