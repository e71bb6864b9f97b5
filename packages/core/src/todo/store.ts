// The database as a service. Work is one synchronous transaction, so processes never see each other half done.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { connect } from "./database.ts"
import { type Queries, queries, type Tables } from "./tables.ts"

export class StoreError extends Schema.TaggedError<StoreError>()("StoreError", {
  message: Schema.String,
  locked: Schema.Boolean,
}) {}

export class Store extends Context.Service<
  Store,
  {
    read<A>(work: (tables: Tables) => A): Effect.Effect<A, StoreError>
    write<A>(work: (tables: Tables) => A): Effect.Effect<A, StoreError>
  }
>()("opencode-plugin-todo/Store") {
  /** The file is opened at first use, and again after a failure, so that a mended one needs no restart. */
  static readonly layer = (path: string): Layer.Layer<Store> =>
    Layer.effect(
      Store,
      Effect.gen(function* () {
        let open: Queries | undefined
        const close = (): void => {
          open?.close()
          open = undefined
        }
        yield* Effect.addFinalizer(() => Effect.sync(close))

        const transact =
          (behavior: "deferred" | "immediate") =>
          <A>(work: (tables: Tables) => A): Effect.Effect<A, StoreError> =>
            Effect.try({
              try: () => {
                open ??= queries(connect(path))
                return open.transact(behavior, work)
              },
              catch: (error) => {
                const failure = explain(path, error)
                if (!failure.locked) close()
                return failure
              },
            }).pipe(Effect.retry(WHILE_LOCKED))

        return Store.of({ read: transact("deferred"), write: transact("immediate") })
      }),
    )
}

/** About a second in all, with SQLite's own waits. */
const WHILE_LOCKED = { while: (error: StoreError) => error.locked, times: 25, schedule: Schedule.spaced(20) }

function explain(path: string, error: unknown): StoreError {
  const root = error instanceof Error && error.cause instanceof Error ? error.cause : error
  const reason = root instanceof Error ? root.message : String(root)
  return new StoreError({
    message: `The todo database ${path} cannot be used: ${reason}.`,
    locked: reason.includes("database is locked"),
  })
}
