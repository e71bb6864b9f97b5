// A step is put together from parts, and a fault costs only the part that it happened in.
import * as Effect from "effect/Effect"
import type { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"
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

/** Work that reads the journal and then writes it starts again if another process wrote in between. */
export function retryOnConflict<A, E extends { readonly _tag: string }, R>(
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E, R> {
  return Effect.retry(work, { times: 20, while: (error) => "reason" in error && error.reason === "conflict" })
}
