// The database as a service of named operations. Each is one transaction, and holds no rule about lists.
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { List } from "../list/item.ts"
import { connect, connectReadOnly, reclaim } from "./database.ts"
import type { Entry, Journal, JournalChanges } from "./entry.ts"
import type { Owner, Settings, StoredSession } from "./sessions.ts"
import { StoreError, type Tables, Transactions } from "./transactions.ts"

/** What a fork starts with: its origin's settings, and its origin's journal up to and including an entry. */
export interface Inheritance {
  readonly origin: string
  readonly lastEntry: number
}

export class Store extends Context.Service<
  Store,
  {
    /** Gives nothing for a session that has not been created. */
    readSettings(session: string): Effect.Effect<Settings | undefined, StoreError>
    readJournal(session: string): Effect.Effect<Journal, StoreError>
    /** Gives nothing if the entry is gone or damaged. */
    readList(entry: Entry): Effect.Effect<List | undefined, StoreError>
    /** The journals of the project's root sessions that have had a list, on any host, the most recently edited first. */
    readProjectJournals(limit: number): Effect.Effect<ReadonlyArray<Journal>, StoreError>
    /** The project's entries of the kind `loaded` that were written after the one with this id. */
    readProjectLoads(after: number): Effect.Effect<Journal, StoreError>
    /** The sessions of this host and project. */
    readonly ownSessions: Effect.Effect<ReadonlyArray<string>, StoreError>
    /** The sessions of every host and project, for a reader that is no host. */
    readonly allSessions: Effect.Effect<ReadonlyArray<StoredSession>, StoreError>
    readJournalOf(session: StoredSession): Effect.Effect<Journal, StoreError>
    /** Does nothing if it is there. A session that another host knows starts with a copy of that host's data. */
    createSession(session: string, inheritance?: Inheritance): Effect.Effect<void, StoreError>
    /** Gives the journal as it is afterwards. */
    write(session: string, changes: JournalChanges, settings?: Partial<Settings>): Effect.Effect<Journal, StoreError>
    /** Whether the session has a row, and under another folder than this. */
    isFiledElsewhere(session: string, directory: string): Effect.Effect<boolean, StoreError>
    moveSession(session: string, directory: string): Effect.Effect<void, StoreError>
    deleteSession(session: string): Effect.Effect<void, StoreError>
  }
>()("opencode-plugin-todo/Store") {
  /** For the command, which never writes the database. */
  static readonly readOnly = (path: string, directory: string): Layer.Layer<Store> =>
    Store.layer(path, { installation: "command", directory }, connectReadOnly)

  static readonly layer = (path: string, owner: Owner, open = connect): Layer.Layer<Store> =>
    Layer.effect(
      Store,
      Effect.gen(function* () {
        const file = new Transactions(path, owner, open)
        yield* Effect.addFinalizer(() => Effect.sync(() => file.close()))

        const write = Effect.fnUntraced(function* (
          session: string,
          changes: JournalChanges,
          settings?: Partial<Settings>,
        ) {
          const now = yield* Clock.currentTimeMillis
          return yield* file.write(({ sessions, journals }) => {
            const key = sessions.find(session)?.id
            if (key === undefined) throw conflict("The session was deleted meanwhile.")
            const overtaken = changes.basis && newestID(journals.read(key)) > newestID(changes.basis)
            if (overtaken) throw conflict("Another process keeps changing the list.")
            journals.write(key, changes, now)
            if (settings) sessions.update(key, settings)
            return journals.read(key)
          })
        })

        const deleteSession = Effect.fn("Store.deleteSession")(function* (session: string) {
          // OpenCode 2 tells every project's plugin of a deletion, and only one of them needs the lock.
          const row = yield* file.read(({ sessions }) => sessions.find(session))
          if (!row) return
          yield* file.write(({ sessions, journals }) => {
            sessions.delete(row.id)
            journals.forget()
          })
          // Another process may be reading. The next deletion then does this for both.
          yield* Effect.ignore(file.attempt(({ db }) => reclaim(db)))
        })

        return Store.of({
          readSettings: (session) => file.read(({ sessions }) => sessions.find(session)),
          readJournal: (session) => file.read((tables) => tables.journals.read(keyOf(tables, session))),
          readList: (entry) =>
            Effect.suspend(() => {
              const cached = file.tables?.journals.cachedList(entry.id)
              return cached
                ? Effect.succeed(cached)
                : file.read(({ journals }) => journals.readList(entry.sessionKey, entry.id))
            }),
          readProjectJournals: (limit) =>
            file.read(({ sessions, journals }) =>
              journals.byLastEdit(sessions.ofProject(), limit).map((key) => journals.read(key)),
            ),
          readProjectLoads: (after) =>
            file.read(({ sessions, journals }) => journals.loadsAfter(sessions.ofProject(), after)),
          ownSessions: file.read(({ sessions }) => sessions.owned()),
          allSessions: file.read(({ sessions }) => sessions.all()),
          readJournalOf: ({ key }) => file.read(({ journals }) => journals.read(key)),
          createSession: (session, inheritance) => file.write((tables) => createSession(tables, session, inheritance)),
          write,
          isFiledElsewhere: (session, directory) =>
            file.read(({ sessions }) => sessions.isFiledElsewhere(session, directory)),
          moveSession: (session, directory) =>
            file.write((tables) =>
              tables.sessions.update(keyOf(tables, session), { owner: tables.sessions.ownerIn(directory) }),
            ),
          deleteSession,
        })
      }),
    )
}

function createSession({ sessions, journals }: Tables, session: string, inheritance: Inheritance | undefined): void {
  if (sessions.find(session)) return
  const imported = sessions.findOfAnyHost(session)
  const source = imported ?? (inheritance && sessions.find(inheritance.origin))
  const key = sessions.create(session, source)
  if (source) journals.copy(source.id, key, imported ? Number.MAX_SAFE_INTEGER : (inheritance?.lastEntry ?? 0))
}

/** No entry has the empty key, so a session with no row reads as having none. */
function keyOf({ sessions }: Tables, session: string): string {
  return sessions.find(session)?.id ?? ""
}

function newestID(journal: Journal): number {
  return journal.at(-1)?.id ?? 0
}

function conflict(message: string): StoreError {
  return new StoreError({ message, reason: "conflict" })
}
