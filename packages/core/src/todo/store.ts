// The database as a service. Work is one synchronous transaction, so processes never see each other half done.
import { and, asc, eq, lte, sql } from "drizzle-orm"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { type Connection, connect } from "./database.ts"
import { List } from "./item.ts"
import { entries, sessions } from "./sql.ts"

export type SessionRow = typeof sessions.$inferSelect
/** An entry without its list, which is read only when it is wanted. */
export type Entry = Omit<typeof entries.$inferSelect, "session" | "items">

export interface NewEntry extends Pick<Entry, "kind" | "message">, Partial<Pick<Entry, "time" | "rank" | "text">> {
  readonly items?: List
}

export interface Tables {
  session(id: string): SessionRow | undefined
  /** Adds a session unless it is there. A fork starts with what its origin held at the time. */
  create(id: string, origin?: { readonly session: string; readonly time: number }): void
  update(id: string, fields: Partial<Omit<SessionRow, "id">>): void
  remove(id: string): void
  /** In the order that they were written. */
  entries(session: string): ReadonlyArray<Entry>
  list(entry: Entry | undefined): List
  add(session: string, entry: NewEntry): void
  move(entry: Entry, to: Pick<Entry, "message" | "time">): void
  drop(entry: Entry): void
}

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
        let open: { readonly connection: Connection; readonly tables: Tables } | undefined
        const close = (): void => {
          open?.connection.$client.close()
          open = undefined
        }
        yield* Effect.addFinalizer(() => Effect.sync(close))

        const transact =
          (behavior: "deferred" | "immediate") =>
          <A>(work: (tables: Tables) => A): Effect.Effect<A, StoreError> =>
            Effect.try({
              try: () => {
                open ??= prepare(connect(path))
                const { connection, tables } = open
                return connection.transaction(() => work(tables), { behavior })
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

const decodeList = Schema.decodeUnknownSync(Schema.fromJsonString(List))

function prepare(db: Connection): { readonly connection: Connection; readonly tables: Tables } {
  const key = sql.placeholder("key")
  const { id, kind, message, time, created, rank, text } = entries
  const session = db.select().from(sessions).where(eq(sessions.id, key)).prepare()
  const journal = db
    .select({ id, kind, message, time, created, rank, text })
    .from(entries)
    .where(eq(entries.session, key))
    .orderBy(asc(id))
    .prepare()
  const list = db.select({ items: entries.items }).from(entries).where(eq(id, key)).prepare()

  const tables: Tables = {
    session: (key) => session.get({ key }),
    create: (key, origin) => {
      if (tables.session(key)) return
      db.insert(sessions)
        .values({ ...(origin && tables.session(origin.session)), id: key })
        .run()
      if (!origin) return
      const inherited = db
        .select()
        .from(entries)
        .where(and(eq(entries.session, origin.session), lte(created, origin.time)))
        .orderBy(asc(id))
        .all()
      for (const entry of inherited)
        db.insert(entries)
          .values({ ...entry, id: undefined, session: key })
          .run()
    },
    update: (key, fields) => void db.update(sessions).set(fields).where(eq(sessions.id, key)).run(),
    remove: (key) => void db.delete(sessions).where(eq(sessions.id, key)).run(),
    entries: (key) => journal.all({ key }),
    list: (entry) => (entry ? decodeList(list.get({ key: entry.id })?.items) : []),
    add: (session, entry) => {
      const now = Date.now()
      db.insert(entries)
        .values({
          ...entry,
          session,
          time: entry.time ?? now,
          created: now,
          items: entry.items && JSON.stringify(entry.items),
        })
        .run()
    },
    move: (entry, to) =>
      void db.update(entries).set({ message: to.message, time: to.time }).where(eq(id, entry.id)).run(),
    drop: (entry) => void db.delete(entries).where(eq(id, entry.id)).run(),
  }
  return { connection: db, tables }
}

function explain(path: string, error: unknown): StoreError {
  const root = error instanceof Error && error.cause instanceof Error ? error.cause : error
  const reason = root instanceof Error ? root.message : String(root)
  return new StoreError({
    message: `The todo database ${path} cannot be used: ${reason}.`,
    locked: reason.includes("database is locked"),
  })
}
