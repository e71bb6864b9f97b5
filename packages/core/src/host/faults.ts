// A step is put together from parts, and a fault costs only the part that it happened in.
import * as Effect from "effect/Effect"
import type { StoreError } from "../storage/transactions.ts"
import type { Host, HostError } from "./host.ts"

export type Fault = StoreError | HostError

/** Reports a fault to the user, and goes on with the fallback. */
export function orReport<B>(host: Host["Service"], fallback: B) {
  return <A>(work: Effect.Effect<A, Fault>): Effect.Effect<A | B> =>
    Effect.catch(work, (fault) =>
      Effect.sync(() => {
        host.report(fault.message)
        return fallback
      }),
    )
}

/** Work that reads the journal and then writes it starts again if another process wrote in between. */
export function retryOnConflict<A, E extends { readonly _tag: string }>(
  work: Effect.Effect<A, E>,
): Effect.Effect<A, E> {
  return Effect.retry(work, { times: 20, while: (error) => "reason" in error && error.reason === "conflict" })
}
