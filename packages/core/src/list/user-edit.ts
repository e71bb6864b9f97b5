// What the user can do to a list. Unlike the model's edits, these start nothing.
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { addDrafts } from "./draft.ts"
import { updateItems } from "./edit.ts"
import { type List, Status } from "./item.ts"
import type { Problem } from "./problem.ts"

/** `was` is the item's text as the user saw it: the model may have replaced the list since. */
const target = { index: Schema.Int, was: Schema.String }

export const UserEdit = Schema.Union([
  Schema.Struct({ action: Schema.Literal("mark"), ...target, status: Status }),
  Schema.Struct({ action: Schema.Literal("reword"), ...target, content: Schema.String }),
  Schema.Struct({ action: Schema.Literal("add"), content: Schema.String }),
  Schema.Struct({ action: Schema.Literal("clear") }),
])
export type UserEdit = typeof UserEdit.Type

export function applyUserEdit(list: List, edit: UserEdit): Result.Result<List, Problem> {
  if (edit.action === "clear") return Result.succeed({ items: [], nextNumber: list.nextNumber })
  if (edit.action === "add") return addDrafts(list, [{ content: edit.content, status: "pending" }])
  const item = list.items.find(({ number }) => number === edit.index)
  if (item?.content !== edit.was) return Result.fail({ kind: "changedMeanwhile" })
  return Result.map(updateItems(list.items, [{ ...edit, target: { number: item.number } }]), (items) => ({
    ...list,
    items,
  }))
}
