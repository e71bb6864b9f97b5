// What an interface may ask. Interfaces import only the type, which loads no library.
import * as Schema from "effect/Schema"
import { UserEdit } from "./edit.ts"

/** Every question is answered with the list. With no session it is a greeting, which also fetches the options. */
export const Question = Schema.Struct({
  session: Schema.optional(Schema.String),
  /** The time and id of the first message under a staged undo. OpenCode 2 shows a plugin's server side neither. */
  undoneAt: Schema.optional(Schema.Finite),
  undoneFrom: Schema.optional(Schema.String),
  edit: Schema.optional(UserEdit),
  /** Also asks for the lists that can be resumed, or for the project's checklists. */
  find: Schema.optional(Schema.Literals(["offers", "checklists"])),
  exportTo: Schema.optional(Schema.Struct({ file: Schema.String, overwrite: Schema.Boolean })),
})
export type Question = typeof Question.Type
