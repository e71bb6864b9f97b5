import * as Schema from "effect/Schema"

export const MAX_ITEMS = 500
export const MAX_CHARACTERS = 2000

export const ToolName = Schema.Literals(["todowrite", "todo"])
export type ToolName = typeof ToolName.Type

/** Asked of every call in every request, which is too often for a decoder that builds an error for each "no". */
export const isToolName = (name: string): name is ToolName => name === "todowrite" || name === "todo"

export const Status = Schema.Literals(["pending", "in_progress", "blocked", "completed", "cancelled"])
export type Status = typeof Status.Type

export const Priority = Schema.Literals(["high", "medium", "low"])
export type Priority = typeof Priority.Type

/** Text is kept as it was written. Whatever shows it makes it harmless first: see `plain.ts`. */
export const Item = Schema.Struct({
  content: Schema.String,
  status: Status,
  priority: Schema.optionalKey(Priority),
  activeForm: Schema.optionalKey(Schema.String),
  note: Schema.optionalKey(Schema.String),
})
export type Item = typeof Item.Type

export const List = Schema.Array(Item)
export type List = typeof List.Type

/** A call or an edit that was turned down. The list is unchanged. */
export class Refusal extends Schema.TaggedError<Refusal>()("Refusal", { message: Schema.String }) {}
