import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { HostError } from "#core/host/host"

const PATIENCE = "4 seconds"

/** A call to the host, which can fail or never answer. `purpose` completes "OpenCode could not …". */
export function callHost<A>(purpose: string, call: () => Promise<A>): Effect.Effect<A, HostError> {
  const failure = (cause: unknown): HostError =>
    new HostError({
      message: `OpenCode could not ${purpose}: ${(Predicate.isError(cause) && cause.message) || JSON.stringify(cause)}`,
      cause,
    })
  return Effect.tryPromise({ try: call, catch: failure }).pipe(
    Effect.timeoutOrElse({
      duration: PATIENCE,
      orElse: () => Effect.fail(failure(new Error("it did not answer in time."))),
    }),
  )
}
