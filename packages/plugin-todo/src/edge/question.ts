// What the terminal interface may ask. It imports only the type, and so loads no library.
import * as Schema from "effect/Schema"
import { UserEdit } from "#core/list/user-edit"

/** With no session, a greeting that fetches the options. */
export const Question = Schema.Struct({
  session: Schema.optional(Schema.String),
  /** The time and id of the first message under a staged undo. OpenCode 2 shows a plugin's server side neither. */
  undoneAt: Schema.optional(Schema.Finite),
  undoneFrom: Schema.optional(Schema.String),
  edit: Schema.optional(UserEdit),
})
export type Question = typeof Question.Type
