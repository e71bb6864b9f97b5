// Turns the entries of a call's list into drafts of new items.
import * as Predicate from "effect/Predicate"
import type { Draft } from "../list/draft.ts"
import { MAX_ITEMS, type Status } from "../list/item.ts"
import { refusals } from "../text/refusals.ts"
import { entriesOf, hasText, noteOf, otherLists, type RepairContext } from "./entries.ts"
import { command, type Fields, isBlank, statusFrom, text } from "./fields.ts"
import { refuse } from "./refusal.ts"
import { targets } from "./targets.ts"
import { priorityOf } from "./words.ts"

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
    const statusUnsaid = holder !== undefined && statusFrom(fields) === undefined
    drafts.push({
      ...draftOf(fields, position, status, context),
      ...(parent !== undefined && { parent }),
      ...(statusUnsaid && { statusUnsaid }),
    })
    for (const step of subStepsOf(fields, context)) add(step, position)
  }
  for (const entry of entries) add(entry, undefined)
  return drafts
}

function draftOf(fields: Fields, position: number, otherwise: Status | undefined, context: RepairContext): Draft {
  const named = fields.content ?? [fields.label].find(Predicate.isString)
  const content = text(named ?? fields.detail, "content") ?? refuse(refusals.emptyItem(position))
  const priority = priorityOf(fields.priority)
  const activeForm = text(fields.activeForm, "activeForm")
  const note = noteOf(fields.note ?? (named ? fields.detail : undefined), fields, context)
  const id = nameOf(fields, "id")
  const verify = command(fields.verify)
  const group = nameOf(fields, "group")
  return {
    content,
    status: statusFrom(fields) ?? otherwise ?? "pending",
    ...(priority && { priority }),
    ...(activeForm && { activeForm }),
    ...(note && { note }),
    ...(id && { id }),
    ...(group && { group }),
    ...(verify && { verify }),
    ...(!isBlank(fields.after) && { after: targets(fields.after, "after", id ? "id" : "number") }),
  }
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
