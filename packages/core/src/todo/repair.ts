// Tool input as models really send it, turned into an exact edit. Each kind of slip is mended in one function. What
// could mean two things is refused, and only a literal empty array ever clears a list.
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { refusals, refused } from "../text.ts"
import type { Edit } from "./edit.ts"
import { Refusal, type ToolName } from "./item.ts"
import { type Fields, fieldsOf, indexes, isBlank, refuse, remarks, statusFrom, text, unquote } from "./repair-fields.ts"
import { itemFrom, items } from "./repair-items.ts"
import { actionOf, squash, statusOf } from "./words.ts"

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

function refusable<A>(attempt: () => A, explain: (cause: string) => string): Result.Result<A, Refusal> {
  return Result.try({
    try: attempt,
    catch: (error) => {
      if (!(error instanceof Refusal)) throw error
      return new Refusal({ message: explain(error.message) })
    },
  })
}
