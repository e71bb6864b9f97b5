// Repair of calls that change items which are already there.
import * as Predicate from "effect/Predicate"
import type { Update } from "../list/edit.ts"
import type { Status } from "../list/item.ts"
import { refusals } from "../text/refusals.ts"
import { entriesOf, noteOf, type RepairContext } from "./entries.ts"
import { command, type Fields, isBlank, statusFrom, text } from "./fields.ts"
import { refuse } from "./refusal.ts"
import { targets, targetsOf } from "./targets.ts"

/** `check` rewords nothing, so its `content` can only name the item. */
export function ticksOf(fields: Fields, { ignored }: RepairContext): ReadonlyArray<Update> {
  const status = statusFrom(fields) ?? "completed"
  if (status !== "completed") refuse(refusals.checkWithStatus(status))
  const note = text(fields.note ?? fields.detail, "note")
  if (command(fields.verify)) ignored.push("verify")
  return required(targetsOf(fields, fields.content)).map((target) => ({ target, status, note }))
}

/** `content` rewords the item, unless nothing else names one. `implied` is the status that the action stood for. */
export function updatesOf(fields: Fields, context: RepairContext, implied?: Status): ReadonlyArray<Update> {
  const named = targetsOf(fields)
  const found = required(named.length > 0 ? named : targetsOf(fields, fields.content))
  const content = named.length > 0 ? text(fields.content, "content") : undefined
  const status = implied ?? statusFrom(fields)
  const note = noteOf(
    fields.note ?? fields.detail,
    status === "completed" ? { ...fields, verify: undefined } : fields,
    context,
  )
  // Small models fill every field. Beside a tick, a made-up command would turn it into a claim that never closes.
  const given = command(fields.verify)
  if (given && status === "completed") context.ignored.push("verify")
  const removesCheck = fields.verify !== undefined && !(status || content || note || fields.after)
  const verify = status === "completed" ? undefined : (given ?? (removesCheck ? "" : undefined))
  // Beside another change, an empty `after` is only an unused field.
  const unusedAfter =
    Array.isArray(fields.after) && fields.after.length === 0 && Boolean(status || content || note || verify)
  const first = fields.id === undefined ? "number" : "id"
  const after = fields.after === undefined || unusedAfter ? undefined : targets(fields.after, "after", first)
  if (!status && !content && !note && !after && verify === undefined) refuse(refusals.nothingToUpdate)
  if (content && found.length > 1) refuse(refusals.rewordSeveral)
  return found.map((target) => ({ target, status, content, note, after, verify }))
}

/** Returns the fields for each item that a call is about: the call's own, or those of each entry in its list. */
export function subjects(fields: Fields, context: RepairContext): ReadonlyArray<Fields> {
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

export function ignoreLists(fields: Fields, { ignored }: RepairContext): void {
  for (const field of ["items", "subtasks"] as const) if (fields.names[field]) ignored.push(fields.names[field])
}

export function namesAnItem({ index, id, label, content }: Fields): boolean {
  return (index ?? id ?? label ?? content) !== undefined
}

function required<A>(found: ReadonlyArray<A>): ReadonlyArray<A> {
  return found.length > 0 ? found : refuse(refusals.index("index", undefined))
}
