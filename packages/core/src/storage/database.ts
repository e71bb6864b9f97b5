// Opens and migrates the SQLite file. Nothing is written until we know that a newer release has not written the file.
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs"
import { dirname, join, resolve, sep } from "node:path"
import { SQLiteBunSession } from "drizzle-orm/bun-sqlite/session"
import type * as Migrator from "drizzle-orm/migrator"
import { BaseSQLiteDatabase, SQLiteSyncDialect } from "drizzle-orm/sqlite-core"
import journal from "../../migrations/meta/_journal.json" with { type: "json" }
import { loadLibrary } from "../library.ts"
import { expandHome, homeOf } from "../paths.ts"
import { insertEntries, readOldEntries, showAsFormat2 } from "./format-1.ts"
import { type Client, firstValue, openSQLite } from "./sqlite.ts"

export type Connection = BaseSQLiteDatabase<"sync", void> & { readonly $client: Client }
type NoSchema = Record<string, never>

const migrationsFolder = join(import.meta.dirname, "../../migrations")
/** Drizzle knows a format by the time at which its migration was made. */
const VERSIONS = journal.entries.map((entry) => entry.when)
const FORMAT_1 = VERSIONS[0]
const LATEST = Math.max(...VERSIONS)

const SETTINGS = [
  "journal_mode = WAL",
  "synchronous = NORMAL",
  "foreign_keys = ON",
  "secure_delete = ON",
  // Keeps the log to about a megabyte.
  "wal_autocheckpoint = 250",
  "journal_size_limit = 1048576",
]

/** `OPENCODE_TODO_DB` names the file, or a folder for it. */
export function defaultPath(env = process.env): string {
  const given = expandHome(env.OPENCODE_TODO_DB?.trim() ?? "", homeOf(env))
  const dataHome = env.XDG_DATA_HOME || join(homeOf(env), ".local", "share")
  if (!given) return join(dataHome, "opencode-plugin-todo", "todo.db")
  const isFolder = given.endsWith("/") || given.endsWith(sep) || existsSync(`${given}/`)
  return isFolder ? resolve(given, "todo.db") : resolve(given)
}

export function connect(path: string): Connection {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  // Closing any handle on a file drops the process's locks on it, so an existing file is left to SQLite alone.
  if (!existsSync(path)) closeSync(openSync(path, "a", 0o600))
  return setUp(openSQLite(path), (client) => {
    // SQLite would wait on the host's only thread. The store retries instead, between other work.
    client.run("PRAGMA busy_timeout = 0")
    const version = versionOf(client)
    for (const setting of SETTINGS) client.run(`PRAGMA ${setting}`)
    if (version < LATEST) migrate(client)
  })
}

/**
 * Opens the file for the command, which never writes it. Unlike a host, the command can afford to wait for a lock:
 * about five seconds in all, with the store's retries.
 */
export function connectReadOnly(path: string): Connection {
  return setUp(openSQLite(path, true), (client) => {
    client.run("PRAGMA busy_timeout = 100")
    client.run("PRAGMA temp_store = MEMORY")
    client.run("BEGIN")
    if (versionOf(client) === FORMAT_1) showAsFormat2(client)
    client.run("COMMIT")
  })
}

/** After a deletion, shrinks the file if a quarter of it is free, and removes the deleted text from the log. */
export function reclaim({ $client: client }: Connection): void {
  const pages = (name: string): number => Number(firstValue(client, `PRAGMA ${name}`))
  if (pages("freelist_count") * 4 > pages("page_count")) client.run("VACUUM")
  client.run("PRAGMA wal_checkpoint(TRUNCATE)")
}

/** Prepares the client and hands it to Drizzle. If that fails, the client is closed. */
function setUp(client: Client, prepare: (client: Client) => void): Connection {
  try {
    prepare(client)
  } catch (error) {
    client.close(true)
    throw error
  }
  // Drizzle's own `drizzle` function imports `bun:sqlite`, which Node lacks. Its session class works with any `Client`.
  const dialect = new SQLiteSyncDialect()
  const session = new SQLiteBunSession<NoSchema, NoSchema>(client as never, dialect, undefined)
  return Object.assign(new BaseSQLiteDatabase("sync", dialect, session, undefined), { $client: client })
}

/**
 * Migrates in one transaction, so a kill or a full disk leaves the old format whole. Drizzle's own migrator cannot be
 * used: it runs only SQL, and it reads the version before it has the lock.
 */
function migrate(client: Client): void {
  const { readMigrationFiles } = loadLibrary<typeof Migrator>("drizzle-orm/migrator")
  client.run("BEGIN IMMEDIATE")
  // Another process may have migrated while we waited for the lock.
  const version = versionOf(client)
  const oldEntries = version === FORMAT_1 ? readOldEntries(client) : []
  client.run(
    "CREATE TABLE IF NOT EXISTS __drizzle_migrations (id SERIAL PRIMARY KEY, hash text NOT NULL, created_at numeric)",
  )
  for (const { sql, hash, folderMillis } of readMigrationFiles({ migrationsFolder })) {
    if (folderMillis <= version) continue
    for (const statement of sql) client.run(statement)
    client.query("INSERT INTO __drizzle_migrations (hash, created_at) VALUES (?, ?)").run(hash, folderMillis)
  }
  insertEntries(client, oldEntries)
  client.run("COMMIT")
}

/** Returns 0 for a new file, and throws for one that a newer release has written. */
function versionOf(client: Client): number {
  if (!firstValue(client, "SELECT 1 FROM sqlite_master WHERE name = '__drizzle_migrations'")) return 0
  const version = Number(firstValue(client, "SELECT max(created_at) FROM __drizzle_migrations"))
  if (version > LATEST) throw new Error("it was written by a newer version of the plugin")
  return version
}
