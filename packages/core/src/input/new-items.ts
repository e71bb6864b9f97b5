// Repair of the calls that bring new items: `todowrite`, `create` and `add`. An edit of one item never replaces a list.
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { asOneLine } from "../list/checks.ts"
import type { Edit } from "../list/edit.ts"
import type { Status } from "../list/item.ts"
import { refusals } from "../text/refusals.ts"
import { draftsOf } from "./drafts.ts"
import { entriesOf, hasText, type RepairContext } from "./entries.ts"
import { command, type Fields, flagFrom, isBlank, statusFrom } from "./fields.ts"
import { structured } from "./json.ts"
import { refusable, refuse } from "./refusal.ts"
import { targets } from "./targets.ts"
import { namesAnItem, updatesOf } from "./updates.ts"
import { actionOf, statusOf } from "./words.ts"

export function todowrite(fields: Fields, context: RepairContext): Edit {
  const otherAction = fields.action !== undefined && actionOf(fields.action) !== "create"
  if (otherAction || wantsMerge(fields)) refuse(refusals.notReplacing)
  const entries = listIn(fields, context)
  // An entry with no text can only be about an item that is there, so such a call replaces nothing.
  if (entries.some((entry) => !hasText(entry) && namesAnItem(entry)))
    return { action: "update", updates: entries.flatMap((entry) => updatesOf(entry, context)) }
  return {
    action: "write",
    drafts: draftsOf(withEndCheck(entries, fields), context),
    namesItem: aimsAtItem(fields, entries.length),
  }
}

export function create(given: Fields, context: RepairContext, saidReplace = false): Edit {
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

export function add(given: Fields, context: RepairContext): Edit {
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
    ...(entries.length === 1 && {
      note: note ?? entry.note,
      status: status ?? done ?? entry.status,
    }),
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

export function wantsMerge({ merge }: Fields): boolean {
  return merge !== undefined && flagFrom(merge) !== false && merge !== 0 && merge !== "0"
}
