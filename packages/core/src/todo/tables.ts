// The queries. A step reads its whole journal, so what was read is kept until someone changes it.
import { and, asc, eq, lte, sql } from "drizzle-orm"
import * as Schema from "effect/Schema"
import { Recent } from "../recent.ts"
import type { Connection } from "./database.ts"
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
  owned(owner: string): ReadonlyArray<string>
  /** Adds a session unless it is there. A fork starts with what its origin held at the time. */
  create(id: string, owner: string, origin?: { readonly session: string; readonly time: number }): void
  update(id: string, fields: Partial<Omit<SessionRow, "id">>): void
  remove(id: string): void
  /** In the order that they were written. */
  entries(session: string): ReadonlyArray<Entry>
  list(entry: Entry | undefined): List
  add(session: string, entry: NewEntry): void
  move(entry: Entry, to: Pick<Entry, "message" | "time">): void
  drop(entry: Entry): void
}

export interface Queries {
  transact<A>(behavior: "deferred" | "immediate", work: (tables: Tables) => A): A
  close(): void
}

const CACHED = 16
const decodeList = Schema.decodeUnknownSync(Schema.fromJsonString(List))

export function queries(db: Connection): Queries {
  const key = sql.placeholder("key")
  const { id, kind, message, time, created, rank, text } = entries
  const light = { id, kind, message, time, created, rank, text }
  const session = db.select().from(sessions).where(eq(sessions.id, key)).prepare()
  const journal = db.select(light).from(entries).where(eq(entries.session, key)).orderBy(asc(id)).prepare()
  const list = db.select({ items: entries.items }).from(entries).where(eq(id, key)).prepare()
  const field = sql.placeholder
  const insert = db
    .insert(entries)
    .values({
      session: key,
      kind: field("kind"),
      message: field("message"),
      time: field("time"),
      created: field("created"),
      rank: field("rank"),
      text: field("text"),
      items: field("items"),
    })
    .returning(light)
    .prepare()

  const journals = new Recent<ReadonlyArray<Entry>>(CACHED)
  /** An entry's list never changes, and its id is never used again. */
  const lists = new Recent<List>(CACHED)
  const change = (query: { run(): unknown }): void => {
    journals.clear()
    query.run()
  }

  const tables: Tables = {
    session: (key) => session.get({ key }),
    owned: (owner) =>
      db
        .select()
        .from(sessions)
        .where(eq(sessions.owner, owner))
        .all()
        .map((row) => row.id),
    create: (key, owner, origin) => {
      if (tables.session(key)) return
      change(db.insert(sessions).values({ owner, ...(origin && tables.session(origin.session)), id: key }))
      if (!origin) return
      const inherited = db
        .select()
        .from(entries)
        .where(and(eq(entries.session, origin.session), lte(created, origin.time)))
      for (const entry of inherited.orderBy(asc(id)).all()) insert.run({ ...entry, key })
    },
    update: (key, fields) => void db.update(sessions).set(fields).where(eq(sessions.id, key)).run(),
    remove: (key) => change(db.delete(sessions).where(eq(sessions.id, key))),
    entries: (key) => journals.remember(key, () => journal.all({ key })),
    list: (entry) => (entry ? lists.remember(`${entry.id}`, () => decodeList(list.get({ key: entry.id })?.items)) : []),
    add: (key, { kind, message, time, rank = 0, text = null, items }) => {
      const known = tables.entries(key)
      const created = Date.now()
      const row = {
        key,
        kind,
        message,
        time: time ?? created,
        created,
        rank,
        text,
        items: items ? JSON.stringify(items) : null,
      }
      journals.set(key, known.concat(insert.all(row)))
    },
    move: (entry, to) => change(db.update(entries).set(to).where(eq(id, entry.id))),
    drop: (entry) => change(db.delete(entries).where(eq(id, entry.id))),
  }

  // SQLite counts the commits of every connection but this one.
  const commits = db.$client.query<{ data_version: number }, []>("PRAGMA data_version")
  let seen: number | undefined
  const transaction = db.$client.transaction((work: (tables: Tables) => unknown) => {
    const version = commits.get()?.data_version
    if (version !== seen) journals.clear()
    seen = version
    return work(tables)
  })

  return {
    transact: <A>(behavior: "deferred" | "immediate", work: (tables: Tables) => A): A => {
      try {
        return transaction[behavior](work) as A
      } catch (error) {
        journals.clear()
        lists.clear()
        throw error
      }
    },
    close: () => db.$client.close(),
  }
}
