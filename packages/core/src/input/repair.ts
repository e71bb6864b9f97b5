// Tool input as models really send it, turned into an exact edit. Each kind of slip is mended in one function. What
// could mean two things is refused, an edit of one item never replaces a list, and only a literal `[]` clears one.
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import type { Edit, Update } from "../list/edit.ts"
import type { Status } from "../list/item.ts"
import { asOneLine } from "../list/progress.ts"
import { same } from "../list/same.ts"
import type { Target } from "../list/target.ts"
import { refusals, refused } from "../text/refusals.ts"
import type { ToolName } from "../text/tools.ts"
import { draftsOf, entriesOf, hasText, noteOf, otherLists, type RepairContext } from "./drafts.ts"
import { command, type Fields, fieldsOf, flagFrom, isBlank, statusFrom, targets, targetsOf, text } from "./fields.ts"
import { shallow, structured, unflatten, unquote } from "./json.ts"
import { Refusal, refusable, refuse } from "./refusal.ts"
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

export interface Repaired extends Pick<RepairContext, "ignored" | "sentences"> {
  readonly edit: Request
}

export function repair(tool: ToolName, input: unknown): Result.Result<Repaired, Refusal> {
  let example: Request["action"] | undefined = tool === "todowrite" ? "write" : undefined
  const repaired = refusable((): Repaired => {
    const fields = argumentsOf(input)
    const found = { ignored: otherLists(fields).map(([name]) => name), sentences: [] }
    if (tool === "todowrite") return { edit: todowrite(fields, { allowProse: false, ...found }), ...found }
    const action = actionFrom(fields)
    example = action.action === "create" && wantsMerge(fields) ? "add" : action.action
    return { edit: todo(action, fields, { allowProse: true, ...found }), ...found }
  })
  return Result.mapError(repaired, ({ message }) => new Refusal({ message: refused(message, example) }))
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

interface RepairedAction {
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

function todo({ action, status, saidReplace }: RepairedAction, fields: Fields, context: RepairContext): Request {
  switch (action) {
    case "list":
      ignoreLists(fields, context)
      return { action }
    case "resume":
      return resume(fields, context)
    case "create":
      if (isBlank(fields.items) && !hasText(fields) && fields.file !== undefined) {
        ignoreCheck(fields, context)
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

function exactlyOne(found: ReadonlyArray<Target>, field: string): Target {
  return found.length === 1 && found[0] ? found[0] : refuse(refusals.oneItem(field))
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

function todowrite(fields: Fields, context: RepairContext): Edit {
  const otherAction = fields.action !== undefined && actionOf(fields.action) !== "create"
  if (otherAction || wantsMerge(fields)) refuse(refusals.notReplacing)
  const entries = listIn(fields, context)
  // An entry with no text can only be about an item that is there, so such a call replaces nothing.
  if (entries.some((entry) => !hasText(entry) && namesAnItem(entry)))
    return { action: "update", updates: entries.flatMap((entry) => updatesOf(entry, context)) }
  const drafts = draftsOf(withEndCheck(entries, fields), context)
  return { action: "write", drafts, namesItem: aimsAtItem(fields, entries.length) }
}

function create(given: Fields, context: RepairContext, saidReplace?: boolean): Edit {
  const fields = withoutStatusList(given, context)
  const pointsAtItem = (fields.index ?? fields.id) !== undefined
  if (isBlank(fields.items) && (hasText(fields) || fields.label !== undefined)) {
    if (saidReplace && (pointsAtItem || (fields.label && fields.content)))
      return { action: "update", updates: updatesOf(fields, context) }
    // Other tools create one item a call, so a lone item never replaces the list.
    return add({ ...fields, index: undefined }, context)
  }
  if (wantsMerge(fields)) refuse(refusals.notMerging)
  const entries = withCallFields(listIn(fields, context), fields)
  const namesItem = aimsAtItem(fields, entries.length) || (saidReplace && (pointsAtItem || fields.label !== undefined))
  return { action: "create", drafts: draftsOf(entries, context, statusForAll(fields, entries)), namesItem }
}

function add(given: Fields, context: RepairContext): Edit {
  const fields = withoutStatusList(given, context)
  const entries = withCallFields(newEntries(fields, context), fields)
  if (entries.length === 0) refuse(refusals.noList)
  // A negative index is an unused one, or counts from the end.
  const [before] = targets(fields.index, "index", "number").filter(({ number = 0 }) => number >= 0)
  const [parent] = targets(fields.parent, "parent", fields.names.parent === "parent" ? "number" : "id")
  return { action: "add", drafts: draftsOf(entries, context, statusForAll(fields, entries)), before, parent }
}

/** A small model that fills every field puts a status in the list, and its item in `content`. */
function withoutStatusList(fields: Fields, { ignored }: RepairContext): Fields {
  const [first, ...rest] = [fields.items].flat()
  if (fields.content === undefined || rest.length > 0 || !statusOf(first)) return fields
  ignored.push(fields.names.items ?? "todos")
  return { ...fields, items: undefined }
}

/** A list, or one item, under any name that a model gives to either. */
function newEntries(fields: Fields, context: RepairContext): ReadonlyArray<Fields> {
  if (!isBlank(fields.items)) {
    if (fields.content !== undefined) context.ignored.push(fields.names.content ?? "content")
    return listIn(fields, context)
  }
  const lone = structured(fields.content ?? fields.label)
  if (lone) return entriesOf(lone, context)
  if (hasText(fields)) return [{ ...fields, parent: undefined, others: [] }]
  return fields.subtasks === undefined ? [] : entriesOf(fields.subtasks, context)
}

/** Applies the call's own `after` to every new item. Its note and status apply only if there is a single item. */
function withCallFields(entries: ReadonlyArray<Fields>, fields: Fields): ReadonlyArray<Fields> {
  const { after, note, status, done } = fields
  return withEndCheck(entries, fields).map((entry) => ({
    ...entry,
    after: entry.after ?? after,
    ...(entries.length === 1 && { note: note ?? entry.note, status: status ?? done ?? entry.status }),
  }))
}

/** A check that is sent beside a list is meant for the whole list, so it is added to the last item's check. */
function withEndCheck(entries: ReadonlyArray<Fields>, { verify }: Fields): ReadonlyArray<Fields> {
  const last = entries.at(-1)
  if (!last || isBlank(verify)) return entries
  const commands = [...new Set([command(last.verify), command(verify)])].filter(Predicate.isString)
  return entries.with(-1, { ...last, verify: asOneLine(commands) || verify })
}

/** "In progress" beside several new items means that work begins, which starts one of them and not all. */
function statusForAll(fields: Fields, entries: ReadonlyArray<Fields>): Status | undefined {
  const status = statusFrom(fields)
  return status === "in_progress" && entries.length > 1 ? undefined : status
}

function listIn({ items: given }: Fields, context: RepairContext): ReadonlyArray<Fields> {
  if (Array.isArray(given) && given.length === 0) return []
  const entries = entriesOf(given, context)
  return entries.length > 0 ? entries : refuse(refusals.noList)
}

/** Models fill an unused index with 0, so beside a list of several items that one names nothing. */
function aimsAtItem({ index, id }: Fields, entries: number): boolean {
  const [target] = Result.getOrElse(
    refusable(() => targets(entries <= 1 ? (index ?? id) : index, "index", "number")),
    () => [],
  )
  const number = target?.number ?? -1
  return number > 0 || (number === 0 && entries <= 1)
}

function wantsMerge({ merge }: Fields): boolean {
  return merge !== undefined && flagFrom(merge) !== false && merge !== 0 && merge !== "0"
}

/** Returns the fields for each item that a call is about: the call's own, or those of each entry in its list. */
function subjects(fields: Fields, context: RepairContext): ReadonlyArray<Fields> {
  const list = Predicate.isObject(fields.label) ? fields.label : fields.items
  if (isBlank(list) || (list === fields.items && namesAnItem(fields))) {
    ignoreLists(fields, context)
    return [fields]
  }
  const { status, note, index, id } = fields
  const entries = entriesOf(Array.isArray(list) ? list.map(numberAsIndex) : list, context)
  return entries.length === 0 ? [fields] : entries.map((entry) => ({ status, note, index, id, ...entry }))
}

function numberAsIndex(entry: unknown): unknown {
  return Predicate.isNumber(entry) || (Predicate.isString(entry) && /^\d+$/.test(entry)) ? { index: entry } : entry
}

/** `check` rewords nothing, so its `content` can only name the item. */
function ticksOf(fields: Fields, context: RepairContext): ReadonlyArray<Update> {
  const status = statusFrom(fields) ?? "completed"
  if (status !== "completed") refuse(refusals.checkWithStatus(status))
  const note = text(fields.note ?? fields.detail, "note")
  ignoreCheck(fields, context)
  return required(targetsOf(fields, fields.content)).map((target) => ({ target, status, note }))
}

/** `content` rewords the item, unless nothing else names one. `implied` is the status that the action stood for. */
function updatesOf(fields: Fields, context: RepairContext, implied?: Status): ReadonlyArray<Update> {
  const named = targetsOf(fields)
  const found = required(named.length > 0 ? named : targetsOf(fields, fields.content))
  const content = named.length > 0 ? text(fields.content, "content") : undefined
  const status = implied ?? statusFrom(fields)
  // Small models fill every field. Beside a tick, a made-up command would turn it into a claim that never closes.
  if (status === "completed") ignoreCheck(fields, context)
  const check = status === "completed" ? undefined : fields.verify
  const note = noteOf(fields.note ?? fields.detail, check, context)
  const removesCheck = check !== undefined && !(status || content || note || fields.after)
  const verify = command(check) ?? (removesCheck ? "" : undefined)
  // Beside another change, an empty `after` is only an unused field.
  const unusedAfter =
    Array.isArray(fields.after) && fields.after.length === 0 && Boolean(status || content || note || verify)
  const first = fields.id === undefined ? "number" : "id"
  const after = fields.after === undefined || unusedAfter ? undefined : targets(fields.after, "after", first)
  if (!status && !content && !note && !after && verify === undefined) refuse(refusals.nothingToUpdate)
  if (content && found.length > 1) refuse(refusals.rewordSeveral)
  return found.map((target) => ({ target, status, content, note, after, verify }))
}

function ignoreLists(fields: Fields, { ignored }: RepairContext): void {
  for (const field of ["items", "subtasks"] as const) if (fields.names[field]) ignored.push(fields.names[field])
}

function ignoreCheck({ verify }: Fields, { ignored }: RepairContext): void {
  if (command(verify)) ignored.push("verify")
}

function namesAnItem({ index, id, label, content }: Fields): boolean {
  return (index ?? id ?? label ?? content) !== undefined
}

function required<A>(found: ReadonlyArray<A>): ReadonlyArray<A> {
  return found.length > 0 ? found : refuse(refusals.index("index", undefined))
}
