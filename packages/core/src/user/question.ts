// What an interface may ask. Interfaces import only the type, which loads no library.
import * as Schema from "effect/Schema"
import { UserEdit } from "./edit.ts"

/** As "provider/model#variant". With none, the host chooses. */
const model = Schema.optional(Schema.String)

/** What the user wants of the plan's runs. Core does not know the runner, so the plugin carries these out. */
export const RunRequest = Schema.Union([
  /** With no goal, the plan that exists is given the checks that it lacks. */
  Schema.Struct({ action: Schema.Literal("plan"), goal: Schema.String, model }),
  /** Asks what a run would do, and starts nothing. */
  Schema.Struct({ action: Schema.Literal("preview") }),
  /** `commands` are those that the user has seen and agreed to. */
  Schema.Struct({ action: Schema.Literal("start"), file: Schema.String, commands: Schema.Array(Schema.String), model }),
  Schema.Struct({ action: Schema.Literal("stop") }),
  /** `question` is the one that the user saw, since the run may have asked another meanwhile. */
  Schema.Struct({ action: Schema.Literal("answer"), text: Schema.String, question: Schema.optional(Schema.String) }),
])
export type RunRequest = typeof RunRequest.Type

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
  run: Schema.optional(RunRequest),
})
export type Question = typeof Question.Type
