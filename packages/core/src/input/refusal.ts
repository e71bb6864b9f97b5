import * as Result from "effect/Result"
import * as Schema from "effect/Schema"

/** A call or an edit that was turned down. The list is unchanged. */
export class Refusal extends Schema.TaggedError<Refusal>()("Refusal", { message: Schema.String }) {}

/** Repair functions throw a refusal, which keeps them flat. `refusable` turns the exception into a result. */
export function refuse(message: string): never {
  throw new Refusal({ message })
}

export function refusable<A>(attempt: () => A): Result.Result<A, Refusal> {
  return Result.try({
    try: attempt,
    catch: (error) => {
      if (error instanceof Refusal) return error
      throw error
    },
  })
}
