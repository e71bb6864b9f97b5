import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"

/** Why a command cannot go on, in a sentence or two for the user. It makes the command exit with 2. */
export class CommandError extends Schema.TaggedError<CommandError>()("CommandError", { message: Schema.String }) {}

export function refuse(message: string): Effect.Effect<never, CommandError> {
  return Effect.fail(new CommandError({ message }))
}

/** Runs a call to the system. Its error is given after `failure`, which says what could not be done. */
export function orFail<A>(failure: string, call: () => A): Effect.Effect<A, CommandError> {
  return Effect.try({
    try: call,
    catch: (error) => new CommandError({ message: `${failure}: ${(error as Error).message}` }),
  })
}
