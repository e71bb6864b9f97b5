// Looks at a database from outside, and kills a process in the middle of migrating it.
import { Database } from "bun:sqlite"
import { CHECKOUT } from "#harness/host/sandbox"

/** A host may hold the database's lock for a moment, so this connection waits for it. */
export function openDatabase(path, options) {
  const database = new Database(path, options)
  database.run("PRAGMA busy_timeout = 30000")
  return database
}

/** Every row of every table, by the table's name. */
export function contentsOf(path) {
  using database = openDatabase(path)
  const tables = database.query("SELECT name FROM sqlite_master WHERE type = 'table'").values().flat()
  return Object.fromEntries(tables.map((name) => [name, database.query(`SELECT * FROM ${name}`).all()]))
}

/**
 * The process dies as it is about to run the statement that begins with this text. Its cache is so small that what it
 * has changed by then is on the disk. Returns the signal that ended it.
 */
export async function migrateUntil(statement, path) {
  const script = `
    import { Database } from "bun:sqlite"
    import { connect } from "#core/storage/database"
    const { run } = Database.prototype
    Database.prototype.run = function (sql) {
      if (sql.startsWith("BEGIN")) run.call(this, "PRAGMA cache_size = 1")
      if (sql.trim().startsWith(${JSON.stringify(statement)})) process.kill(process.pid, "SIGKILL")
      return run.call(this, sql)
    }
    connect(${JSON.stringify(path)})`
  const child = Bun.spawn([process.execPath, "-e", script], { cwd: CHECKOUT })
  await child.exited
  return child.signalCode
}
