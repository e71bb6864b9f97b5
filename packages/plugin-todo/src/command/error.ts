import * as Schema from "effect/Schema"

/** Why the command has no answer, in one line for the user. */
export class CommandError extends Schema.TaggedError<CommandError>()("CommandError", { message: Schema.String }) {}
