// What the user can do within a list. Unlike the model's edits, these start nothing by themselves.
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { deleteItem, indentItem, outdentItem, shiftItem } from "./arrange.ts"
import { changesBetween } from "./changes.ts"
import { addDrafts, type Draft } from "./draft.ts"
import { updateItems, validated } from "./edit.ts"
import { replaceItem, withChecks } from "./fields.ts"
import { type Item, type Items, type List, Status } from "./item.ts"
import type { Problem } from "./problem.ts"

/** `index` is the item's number, and `was` its text as the user saw it: the model may have replaced the list since. */
const target = { index: Schema.Int, was: Schema.String }

export const ItemEdit = Schema.Union([
  /** With `toggles`, an item that has this status already becomes pending. */
  Schema.Struct({
    action: Schema.Literal("mark"),
    ...target,
    status: Status,
    note: Schema.optional(Schema.String),
    toggles: Schema.optional(Schema.Boolean),
  }),
  Schema.Struct({ action: Schema.Literal("reword"), ...target, content: Schema.String }),
  /** An empty note removes the old one. */
  Schema.Struct({ action: Schema.Literal("note"), ...target, note: Schema.String }),
  /** An empty command removes the check. */
  Schema.Struct({ action: Schema.Literal("verify"), ...target, command: Schema.String }),
  /** `up` and `down` move it past a sibling. */
  Schema.Struct({ action: Schema.Literals(["up", "down", "indent", "outdent", "delete"]), ...target }),
])
export type ItemEdit = typeof ItemEdit.Type

export function applyItemEdit(list: List, edit: ItemEdit): Result.Result<List, Problem> {
  const item = list.items.find(({ number }) => number === edit.index)
  if (item?.content !== edit.was) return Result.fail({ kind: "changedMeanwhile" })
  const after = Result.map(edited(list.items, item, edit), (items) => ({ ...list, items }))
  // A new wording is written into a linked file, and an item whose box is missing is no longer the file's.
  const isFree = edit.action === "reword" || (edit.action === "delete" && item.unaccepted?.missing)
  return isFree ? after : Result.flatMap(after, (next) => validated(list, next))
}

/** Whether this edit of the earlier list would give the present one, as it does when a key is pressed a second time. */
export function repeatsEdit(earlier: List, now: List, edit: ItemEdit): boolean {
  const repeated = applyItemEdit(earlier, edit)
  return Result.isSuccess(repeated) && changesBetween(repeated.success.items, now.items).length === 0
}

/** New items go after the one with this number and its sub-steps, or else at the end. */
export function addBelow(list: List, drafts: ReadonlyArray<Draft>, number?: number): Result.Result<List, Problem> {
  const position = list.items.findIndex((item) => item.number === number)
  const above = list.items[position]
  if (!above) return addDrafts(list, drafts)
  const before = list.items.slice(position + 1).find((item) => item.parent === above.parent)
  return addDrafts(list, drafts, { before, parent: list.items.find((item) => item.number === above.parent) })
}

function edited(items: Items, item: Item, edit: ItemEdit): Result.Result<Items, Problem> {
  switch (edit.action) {
    case "mark": {
      const status = edit.toggles && item.status === edit.status ? "pending" : edit.status
      return updateItems(items, [{ ...edit, status, target: { number: item.number } }])
    }
    case "reword":
    case "note":
      return updateItems(items, [{ ...edit, target: { number: item.number } }])
    case "verify":
      return Result.succeed(replaceItem(items, withChecks(item, [edit.command.trim()].filter(Boolean), "user")))
    case "up":
    case "down":
      return Result.succeed(shiftItem(items, item, edit.action === "up" ? -1 : 1))
    case "indent":
      return Result.succeed(indentItem(items, item))
    case "outdent":
      return Result.succeed(outdentItem(items, item))
    case "delete":
      return Result.succeed(deleteItem(items, item))
  }
}
