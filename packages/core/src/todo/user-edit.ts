// What the user can do to a list. Unlike the model's edits, these start nothing.
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { append, change } from "./edit.ts"
import { type List, Refusal, Status } from "./item.ts"
import { typed } from "./repair.ts"

/** `was` is the item's text as the user saw it: the model may have replaced the list since. */
const target = { index: Schema.Int, was: Schema.String }

export const UserEdit = Schema.Union([
  Schema.Struct({ action: Schema.Literal("mark"), ...target, status: Status }),
  Schema.Struct({ action: Schema.Literal("reword"), ...target, content: Schema.String }),
  Schema.Struct({ action: Schema.Literal("add"), content: Schema.String }),
  Schema.Struct({ action: Schema.Literal("clear") }),
])
export type UserEdit = typeof UserEdit.Type

export function applyUserEdit(list: List, edit: UserEdit): Result.Result<List, Refusal> {
  if (edit.action === "clear") return Result.succeed([])
  if (edit.action === "add")
    return Result.flatMap(typed(edit.content), (content) => append(list, [{ content, status: "pending" }]))
  if (list[edit.index]?.content !== edit.was)
    return Result.fail(new Refusal({ message: "The list changed meanwhile, so nothing was edited." }))
  if (edit.action === "mark") return change(list, [edit.index], { status: edit.status })
  return Result.flatMap(typed(edit.content), (content) => change(list, [edit.index], { content }))
}
