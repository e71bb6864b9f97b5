// Handles failures of the host or the database, so that one failure does not stop the rest of a step.
import * as Effect from "effect/Effect"
import type { Store, StoreError } from "../storage/store.ts"
import { Host, type HostError } from "./host.ts"
import type { SessionMemory } from "./memory.ts"

export type Fault = StoreError | HostError

/** Work that may use the host, the database and the sessions' memory. */
export type Task<A, E = Fault> = Effect.Effect<A, E, Host | Store | SessionMemory>

/** Reports a fault to the user, and goes on with the fallback. */
export function orReport<B>(fallback: B) {
  return <A, R>(work: Effect.Effect<A, { readonly message: string }, R>): Effect.Effect<A | B, never, R | Host> =>
    Effect.catch(work, (fault) =>
      Host.useSync((host) => {
        host.report(fault.message)
        return fallback
      }),
    )
}

/** Runs the work again if another process wrote the journal between the work's read and its write. */
export function retryOnConflict<A, E extends { readonly _tag: string }, R>(
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E, R> {
  return Effect.retry(work, { times: 100, while: (error) => "reason" in error && error.reason === "conflict" })
}
