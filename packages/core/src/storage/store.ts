// The database as a service of named operations. Each is one synchronous transaction, so that no other process sees it
// half done. None of them holds a rule about lists.
//
// A session's row has a key, which is usually the session's id. But OpenCode 2 imports OpenCode 1's sessions under the
// same ids, after which each host has a transcript of its own. So the second host to meet an id gets its own row, whose
// key is the id followed by the host's name.
import { eq, type SQL, type SQLWrapper, sql } from "drizzle-orm"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { samePath } from "../paths.ts"
import { type Connection, connect, connectReadOnly, reclaim } from "./database.ts"
import type { Entry, Journal, JournalChanges } from "./entry.ts"
import { type SessionRow, sessions } from "./sql.ts"
import { Tables } from "./tables.ts"

export class StoreError extends Schema.TaggedError<StoreError>()("StoreError", {
  message: Schema.String,
  /** `locked`: another process is writing. `conflict`: it changed what we had read. Both may succeed if retried. */
  reason: Schema.Literals(["locked", "conflict", "unusable"]),
}) {}

/** One installation of a host, in one project. Only a session's owner can tell whether that session still exists. */
export interface Owner {
  readonly installation: string
  readonly directory: string
}

/** A session of any host and project. */
export interface StoredSession {
  readonly key: string
  readonly directory: string
}

type Settings = Pick<SessionRow, "surface" | "appendOnly">

export class Store extends Context.Service<Store, ReturnType<typeof operationsOn>>()("opencode-plugin-todo/Store") {
  static readonly layer = (path: string, owner: Owner, open = connect): Layer.Layer<Store> =>
    Layer.effect(
      Store,
      Effect.map(transactionsOn(path, open), (file) => operationsOn(file, owner)),
    )

  /** A store that only reads, for the command. It reads an older format too, without migrating the file. */
  static readonly readOnly = (path: string, directory: string): Layer.Layer<Store> =>
    Store.layer(path, { installation: "command", directory }, connectReadOnly)
}

function operationsOn({ read, write, attempt, cachedList }: Transactions, { installation, directory }: Owner) {
  const ownerIn = (folder: string): string => `${installation} ${folder}`
  const secondKey = (session: string): string => `${session} ${installation}`
  /** This host's row for a session. */
  const find = (tables: Tables, session: string): SessionRow | undefined => {
    const first = tables.readSession(session)
    return first?.owner.startsWith(ownerIn("")) ? first : tables.readSession(secondKey(session))
  }
  /** No entry has the empty key, so a session with no row reads as having none. */
  const keyOf = (tables: Tables, session: string): string => find(tables, session)?.id ?? ""

  return {
    /** Returns undefined for a session that has not been created. */
    readSettings: (session: string) => read((tables): Settings | undefined => find(tables, session)),

    readJournal: (session: string) => read((tables) => tables.readJournal(keyOf(tables, session))),

    readJournalOf: ({ key }: StoredSession) => read((tables) => tables.readJournal(key)),

    /** Returns undefined if the entry is gone or damaged. */
    readList: (entry: Entry) =>
      Effect.suspend(() => {
        const cached = cachedList(entry)
        return cached ? Effect.succeed(cached) : read((tables) => tables.readList(entry))
      }),

    /** The journals of the project's root sessions that have had a list, on any host, the last edited first. */
    readProjectJournals: (limit: number) =>
      read((tables) => tables.journalsByLastEdit(keysOfProject(tables.db, directory), limit)),

    /** The project's entries of the kind `loaded` that were written after the one with this id. */
    readProjectLoads: (after: number) =>
      read((tables) => tables.loadsAfter(keysOfProject(tables.db, directory), after)),

    /** The sessions of this host and project. */
    ownSessions: read(({ db }): ReadonlyArray<string> => {
      const isOwn = eq(sessions.owner, ownerIn(directory))
      const rows = db.select().from(sessions).where(isOwn).all()
      return rows.map((row) => sessionOf(row.id))
    }),

    /** The sessions of every host and project, for a reader that is no host. */
    allSessions: read(({ db }): ReadonlyArray<StoredSession> => {
      const rows = db.select().from(sessions).all()
      return rows.map((row) => ({ key: row.id, directory: directoryOf(row.owner) }))
    }),

    /** Whether the session has a row, and under another folder than this. */
    isFiledElsewhere: (session: string, folder: string) =>
      read((tables) => {
        const row = find(tables, session)
        return row !== undefined && !samePath(row.owner.slice(ownerIn("").length), folder)
      }),

    /**
     * Does nothing if the session is there. One that another host knows starts with a copy of that host's data. A fork
     * starts with its origin's settings, and with its origin's journal up to and including `lastEntry`.
     */
    createSession: (session: string, fork?: { readonly origin: string; readonly lastEntry: number }) =>
      write((tables) => {
        if (find(tables, session)) return
        const imported = tables.readSession(session)
        const source = imported ?? (fork && find(tables, fork.origin))
        const row = { ...source, id: imported ? secondKey(session) : session, owner: ownerIn(directory) }
        tables.db.insert(sessions).values(row).run()
        if (source) tables.copyJournal(source.id, row.id, imported ? undefined : fork?.lastEntry)
      }),

    /** Returns the journal as it is afterwards. */
    write: Effect.fnUntraced(function* (session: string, changes: JournalChanges, settings?: Partial<Settings>) {
      const now = yield* Clock.currentTimeMillis
      return yield* write((tables) => {
        const key = keyOf(tables, session)
        if (!key) throw conflict("The session was deleted meanwhile.")
        const overtaken = changes.basis && newestID(tables.readJournal(key)) > newestID(changes.basis)
        if (overtaken) throw conflict("Another process keeps changing the list.")
        if (settings) tables.updateSession(key, settings)
        return tables.writeJournal(key, changes, now)
      })
    }),

    moveSession: (session: string, folder: string) =>
      write((tables) => tables.updateSession(keyOf(tables, session), { owner: ownerIn(folder) })),

    deleteSession: Effect.fn("Store.deleteSession")(function* (session: string) {
      // OpenCode 2 tells every project's plugin of a deletion, and only one of them needs the lock.
      const key = yield* read((tables) => keyOf(tables, session))
      if (!key) return
      yield* write((tables) => tables.deleteSession(key))
      // This fails if another process is reading. The next deletion then reclaims the space of both.
      yield* Effect.ignore(attempt(({ db }) => reclaim(db)))
    }),
  }
}

export function sessionOf(key: string): string {
  return key.split(" ", 1)[0] ?? key
}

/** An installation's name may hold spaces and a path of its own, so the directory is the last absolute path. */
function directoryOf(owner: string): string {
  return owner.replace(/^.* (?=\/|[a-z]:[\\/])/is, "")
}

/** A query for the keys of a project's sessions, of every host. */
function keysOfProject(db: Connection, directory: string): SQLWrapper {
  const ending = ` ${directory}`
  // A Windows path is compared without regard to case or the kind of slash, as `pathKey` does.
  const key = (text: unknown): SQL =>
    /^[a-z]:/i.test(directory) ? sql`lower(replace(${text}, '\\', '/'))` : sql`${text}`
  return db
    .select({ id: sessions.id })
    .from(sessions)
    .where(sql`substr(${key(sessions.owner)}, -length(${ending})) = ${key(ending)}`)
}

function newestID(journal: Journal): number {
  return journal.at(-1)?.id ?? 0
}

function conflict(message: string): StoreError {
  return new StoreError({ message, reason: "conflict" })
}

/** About half a second in all. */
const WHILE_LOCKED = {
  while: (error: StoreError) => error.reason === "locked",
  times: 50,
  schedule: Schedule.jittered(Schedule.spaced(10)),
}

type Transactions = Effect.Success<ReturnType<typeof transactionsOn>>

/** The file is opened at first use, and again after a failure, so that a mended one needs no restart. */
const transactionsOn = Effect.fnUntraced(function* (path: string, open: typeof connect) {
  let db: Connection | undefined
  let tables: Tables | undefined
  const close = (): void => {
    db?.$client.close(true)
    db = undefined
    tables = undefined
  }
  yield* Effect.addFinalizer(() => Effect.sync(close))

  /** Runs work without a transaction, and retries it while the file is locked. */
  const attempt = <A>(work: (tables: Tables) => A): Effect.Effect<A, StoreError> =>
    Effect.try({
      try: () => {
        db ??= open(path)
        tables ??= new Tables(db)
        return work(tables)
      },
      catch: (thrown) => {
        const error = thrown instanceof StoreError ? thrown : explain(thrown, path)
        if (error.reason === "unusable") close()
        return error
      },
    }).pipe(Effect.retry(WHILE_LOCKED))

  return {
    attempt,
    read: <A>(work: (tables: Tables) => A) => attempt((tables) => tables.transact("DEFERRED", work)),
    write: <A>(work: (tables: Tables) => A) => attempt((tables) => tables.transact("IMMEDIATE", work)),
    cachedList: (entry: Entry) => tables?.cachedList(entry),
  }
})

function explain(thrown: unknown, path: string): StoreError {
  const root = thrown instanceof Error && thrown.cause instanceof Error ? thrown.cause : thrown
  const cause = root instanceof Error ? root.message : String(root)
  return new StoreError({
    message: `The todo database ${path} cannot be used: ${cause}.`,
    reason: cause.includes("database is locked") ? "locked" : "unusable",
  })
}
