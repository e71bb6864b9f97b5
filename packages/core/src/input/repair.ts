// Tool input as models really send it, turned into an exact edit. Each kind of slip is mended in one function. What
// could mean two things is refused, and only a literal empty array ever clears a list.
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import type { Edit } from "../list/edit.ts"
import type { Status } from "../list/item.ts"
import { same } from "../list/same.ts"
import type { Target } from "../list/target.ts"
import { refusals, refused } from "../text/refusals.ts"
import type { ToolName } from "../text/tools.ts"
import { hasText, otherLists, type RepairContext } from "./entries.ts"
import { command, type Fields, fieldsOf, isBlank, statusFrom, text } from "./fields.ts"
import { shallow, unflatten, unquote } from "./json.ts"
import { add, create, todowrite, wantsMerge } from "./new-items.ts"
import { Refusal, refusable, refuse } from "./refusal.ts"
import { targets, targetsOf } from "./targets.ts"
import { ignoreLists, namesAnItem, subjects, ticksOf, updatesOf } from "./updates.ts"
import { actionOf, squash, statusOf } from "./words.ts"

/** A call for a whole other list, which is not in the call itself. */
export type Load =
  /** `orUpdate` is what the call means if the current list has that item. */
  | { readonly action: "resume"; readonly file?: string; readonly item?: string; readonly orUpdate?: Edit }
  | { readonly action: "link"; readonly file: string }

export type Request = Edit | Load

export function isLoad(request: Request): request is Load {
  return request.action === "resume" || request.action === "link"
}

export interface Repaired {
  readonly edit: Request
  /** The names of unused fields, and the unused lines of text, that might have been items. */
  readonly ignored: ReadonlyArray<string>
  /** Sentences that were sent in place of a check's command, and are kept as notes. */
  readonly sentences?: ReadonlyArray<string>
}

export function repair(tool: ToolName, input: unknown): Result.Result<Repaired, Refusal> {
  let example: Request["action"] | undefined = tool === "todowrite" ? "write" : undefined
  const repaired = refusable((): Repaired => {
    const fields = argumentsOf(input)
    const ignored = otherLists(fields).map(([name]) => name)
    const found = { ignored, sentences: [] }
    if (tool === "todowrite") return { edit: todowrite(fields, { allowProse: false, ...found }), ...found }
    const action = actionFrom(fields)
    example = action.action === "create" && wantsMerge(fields) ? "add" : action.action
    return { edit: todo(action, fields, { allowProse: true, ...found }), ...found }
  })
  return Result.mapError(repaired, ({ message }) => new Refusal({ message: refused(message, example) }))
}

function todo({ action, status, saidReplace }: RepairedAction, fields: Fields, context: RepairContext): Request {
  switch (action) {
    case "list":
      ignoreLists(fields, context)
      return { action }
    case "resume":
      return resume(fields, context)
    case "create":
      if (isBlank(fields.items) && !hasText(fields) && fields.file !== undefined) {
        if (command(fields.verify)) context.ignored.push("verify")
        return { action: "link", file: text(fields.file, "file")?.trim() ?? refuse(refusals.noList) }
      }
      if (fields.names.file) context.ignored.push(fields.names.file)
      return create(fields, context, saidReplace)
    case "add":
      return add(fields, context)
    case "check":
      return { action, updates: subjects(fields, context).flatMap((subject) => ticksOf(subject, context)) }
    case "update":
      return { action, updates: subjects(fields, context).flatMap((subject) => updatesOf(subject, context, status)) }
    case "move":
      ignoreLists(fields, context)
      return {
        action,
        target: exactlyOne(targetsOf(fields, fields.content), "index"),
        to: exactlyOne(targets(fields.to, "to", fields.id === undefined ? "number" : "id"), "to"),
      }
  }
}

/**
 * Models also use "resume" to go on with one item. An index of 0 is ignored, since they send that when they mean none.
 */
function resume(fields: Fields, context: RepairContext): Request {
  const file = text(fields.file, "file")?.trim() || undefined
  const named = [0, "0", [0], ["0"]].some((zero) => same(zero, fields.index)) ? { ...fields, index: undefined } : fields
  if (file || !namesAnItem(named)) {
    ignoreLists(fields, context)
    return { action: "resume", ...(file && { file }) }
  }
  const orUpdate = { action: "update", updates: updatesOf(named, context, "in_progress") } as const
  const [only, other] = targetsOf(named, named.content)
  const isText = only?.text !== undefined && only.number === undefined && !other
  return isText ? { action: "resume", item: only.text, orUpdate } : orUpdate
}

function exactlyOne(found: ReadonlyArray<Target>, field: string): Target {
  return found.length === 1 && found[0] ? found[0] : refuse(refusals.oneItem(field))
}

/** The arguments as a string of JSON, a bare array, flattened into keys, or inside a wrapper. */
function argumentsOf(input: unknown): Fields {
  const value = unquote(shallow(input))
  if (Array.isArray(value) && value.length > 0) return fieldsOf({ todos: value })
  if (!Predicate.isObject(value)) refuse(refusals.notAnObject)
  const fields = fieldsOf(unflatten(value))
  const onlyWrapper = Object.keys(fields.names).length === 1 && fields.items === undefined
  const inner = onlyWrapper ? unquote(fields.wrapped) : undefined
  return Predicate.isObject(inner) ? fieldsOf(unflatten(inner)) : fields
}

export interface RepairedAction {
  readonly action: Exclude<Edit["action"], "write"> | "resume"
  /** The status that a word such as "start" or "cancel" sets. */
  readonly status?: Status
  /** The word was "replace", which models use for one item as often as for the list. */
  readonly saidReplace?: boolean
}

const NOUN = /^(todo|task)s?(?=.)|(?<=.)(todo|task|item|list)s?$/g

function actionFrom(fields: Fields): RepairedAction {
  const given = fields.action
  const namesItem = (fields.index ?? fields.id ?? fields.label) !== undefined
  if (given === undefined && namesItem && statusFrom(fields)) return { action: "update" }
  if (given === undefined && fields.file !== undefined && isBlank(fields.items)) return { action: "create" }
  const word = Predicate.isString(given) ? squash(given.slice(0, 100)) : ""
  const verb = word.replace(NOUN, "")
  const action = actionOf(word) ?? actionOf(verb)
  if (verb === "write" && fields.file !== undefined && isBlank(fields.items)) refuse(refusals.notTheWriteTool)
  if (action) return { action, saidReplace: verb === "replace" }
  const status = statusOf(verb.replace(/^(mark|set)(as)?/, ""))
  if (!status || verb === "new" || verb === "next") refuse(refusals.action(given))
  return status === "completed" ? { action: "check" } : { action: "update", status }
}
