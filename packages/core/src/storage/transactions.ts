// Runs each piece of work as one synchronous transaction, so that no other process sees it half done.
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type { Connection } from "./database.ts"
import { Journals } from "./journals.ts"
import { type Owner, Sessions } from "./sessions.ts"
import { firstValue } from "./sqlite.ts"

export class StoreError extends Schema.TaggedError<StoreError>()("StoreError", {
  message: Schema.String,
  /** `locked`: another process is writing. `conflict`: it changed what we had read. Both may succeed if retried. */
  reason: Schema.Literals(["locked", "conflict", "unusable"]),
}) {}

export interface Tables {
  readonly db: Connection
  readonly sessions: Sessions
  readonly journals: Journals
}

/** About half a second in all. */
const WHILE_LOCKED = {
  while: (error: StoreError) => error.reason === "locked",
  times: 50,
  schedule: Schedule.jittered(Schedule.spaced(10)),
}

/** The file is opened at first use, and again after a failure, so that a mended one needs no restart. */
export class Transactions {
  /** Present while the file is open. */
  tables: Tables | undefined
  private dataVersion: unknown
  private readonly path: string
  private readonly owner: Owner
  private readonly connect: (path: string) => Connection

  constructor(path: string, owner: Owner, connect: (path: string) => Connection) {
    this.path = path
    this.owner = owner
    this.connect = connect
  }

  read<A>(work: (tables: Tables) => A): Effect.Effect<A, StoreError> {
    return this.attempt((tables) => this.transact("DEFERRED", tables, work))
  }

  write<A>(work: (tables: Tables) => A): Effect.Effect<A, StoreError> {
    return this.attempt((tables) => this.transact("IMMEDIATE", tables, work))
  }

  /** Runs work without a transaction. It opens the file if need be, and retries while the file is locked. */
  attempt<A>(work: (tables: Tables) => A): Effect.Effect<A, StoreError> {
    return Effect.try({
      try: () => work(this.tables ?? this.open()),
      catch: (thrown) => {
        const error = thrown instanceof StoreError ? thrown : this.explain(thrown)
        if (error.reason === "unusable") this.close()
        return error
      },
    }).pipe(Effect.retry(WHILE_LOCKED))
  }

  close(): void {
    this.tables?.db.$client.close(true)
    this.tables = undefined
  }

  private open(): Tables {
    const db = this.connect(this.path)
    try {
      this.tables = { db, sessions: new Sessions(db, this.owner), journals: new Journals(db) }
      return this.tables
    } catch (error) {
      db.$client.close(true)
      throw error
    }
  }

  private transact<A>(behavior: "DEFERRED" | "IMMEDIATE", tables: Tables, work: (tables: Tables) => A): A {
    const client = tables.db.$client
    client.query(`BEGIN ${behavior}`).run()
    try {
      // This number changes when another connection commits, which makes our caches stale.
      const version = firstValue(client, "PRAGMA data_version")
      if (version !== this.dataVersion) tables.journals.forget()
      this.dataVersion = version
      const result = work(tables)
      client.query("COMMIT").run()
      return result
    } catch (error) {
      if (client.inTransaction) client.run("ROLLBACK")
      tables.journals.forget()
      throw error
    }
  }

  private explain(thrown: unknown): StoreError {
    const root = thrown instanceof Error && thrown.cause instanceof Error ? thrown.cause : thrown
    const cause = root instanceof Error ? root.message : String(root)
    return new StoreError({
      message: `The todo database ${this.path} cannot be used: ${cause}.`,
      reason: cause.includes("database is locked") ? "locked" : "unusable",
    })
  }
}
