// The runtime's own SQLite, in the shape that Drizzle's driver for Bun expects. Neither module serves everywhere: Kilo
// and OpenCode 1.18 run on Bun 1.3, which has no `node:sqlite`, and OpenCode 1's desktop app runs on Node.

export interface Client {
  readonly inTransaction: boolean
  run(sql: string): unknown
  prepare(sql: string): Statement
  /** Like `prepare`, but Bun keeps the statement for the next time. */
  query(sql: string): Statement
  /** Without `true`, Bun keeps the file open for as long as any prepared statement lives. */
  close(now: true): void
}

interface Statement {
  run(...parameters: Array<string | number | null>): unknown
  values(...parameters: Array<string | number | null>): ReadonlyArray<ReadonlyArray<unknown>>
}

export function openSQLite(path: string, readOnly = false): Client {
  const bun = process.getBuiltinModule("bun:sqlite") as typeof import("bun:sqlite") | undefined
  if (bun) return new bun.Database(path, { readonly: readOnly, create: !readOnly })
  const database = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path, { readOnly })
  const prepare = (sql: string): Statement => {
    const statement = database.prepare(sql)
    statement.setReturnArrays(true)
    return { run: statement.run.bind(statement), values: statement.all.bind(statement) as never }
  }
  return {
    get inTransaction() {
      return database.isTransaction
    },
    run: (sql) => database.exec(sql),
    prepare,
    query: prepare,
    close: () => database.close(),
  }
}

export function firstValue(client: Client, sql: string): unknown {
  return client.query(sql).values()[0]?.[0]
}
