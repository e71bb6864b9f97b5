// Reads and writes the tables of one open connection. Every step reads its session's whole journal and its current
// list, so both are cached. Sessions are named here by the keys of their rows.
import { and, desc, eq, getTableColumns, gt, inArray, lte, type SQLWrapper, sql } from "drizzle-orm"
import * as Record from "effect/Record"
import type { List } from "../list/item.ts"
import { Recent } from "../recent.ts"
import type { Connection } from "./database.ts"
import type { Entry, Journal, JournalChanges, NewAnchor, NewEntry } from "./entry.ts"
import { encodeList, parseList } from "./format.ts"
import { type EntryRow, entries, type SessionRow, sessions } from "./sql.ts"
import { firstValue } from "./sqlite.ts"

const CACHED = 16

const { id, session, ...CONTENT } = getTableColumns(entries)
/** A journal is read without its lists, which are most of its size. */
const { list: _, ...WITHOUT_LIST } = getTableColumns(entries)

/** Call every method but `cachedList` inside `transact`. */
export class Tables {
  readonly db: Connection
  private readonly statements: ReturnType<typeof prepare>
  private readonly journals = new Recent<Journal>(CACHED)
  /** An entry's list never changes, and its id is never used again. */
  private readonly lists = new Recent<List>(CACHED)
  /** SQLite changes this number when another connection commits, which makes the caches stale. */
  private dataVersion: unknown

  constructor(db: Connection) {
    this.db = db
    this.statements = prepare(db)
  }

  transact<A>(behavior: "DEFERRED" | "IMMEDIATE", work: (tables: Tables) => A): A {
    const client = this.db.$client
    client.query(`BEGIN ${behavior}`).run()
    try {
      const version = firstValue(client, "PRAGMA data_version")
      if (version !== this.dataVersion) this.clearCaches()
      this.dataVersion = version
      const result = work(this)
      client.query("COMMIT").run()
      return result
    } catch (error) {
      if (client.inTransaction) client.run("ROLLBACK")
      this.clearCaches()
      throw error
    }
  }

  readSession(key: string): SessionRow | undefined {
    return this.statements.session.get({ key })
  }

  updateSession(key: string, columns: Partial<SessionRow>): void {
    this.db.update(sessions).set(columns).where(eq(sessions.id, key)).run()
  }

  /** Also deletes the session's entries. */
  deleteSession(key: string): void {
    this.db.delete(sessions).where(eq(sessions.id, key)).run()
    this.clearCaches()
  }

  readJournal(key: string): Journal {
    return this.journals.remember(key, () => this.statements.journal.all({ key }).map(toEntry))
  }

  cachedList(entry: Entry): List | undefined {
    return this.lists.get(`${entry.id}`)
  }

  /** Returns undefined if the entry is gone, or if it or an entry that it builds on cannot be decoded. */
  readList(entry: Entry): List | undefined {
    const known = this.cachedList(entry)
    if (known) return known
    const chain = this.chainTo(entry.sessionKey, entry.id)
    if (chain.at(-1)?.id !== entry.id) return undefined
    let list: List | undefined
    for (const link of chain) list = parseList(this.statements.list.get({ id: link.id })?.list, list)
    if (list) this.lists.set(`${entry.id}`, list)
    return list
  }

  /** The journals of those sessions that have edited a list, most recent first. Subagents and runs are left out. */
  journalsByLastEdit(keys: SQLWrapper, limit: number): ReadonlyArray<Journal> {
    const { kind, author } = entries
    const isDelegation = inArray(kind, ["subagent", "run"])
    const isRealEdit = inArray(author, ["model", "user", "check"])
    return this.db
      .select({ key: session })
      .from(entries)
      .where(and(inArray(session, keys), inArray(kind, ["list", "unchanged", "subagent", "run"])))
      .groupBy(session)
      .having(sql`not max(${isDelegation}) and sum(${eq(kind, "list")}) > sum(${eq(kind, "unchanged")})`)
      .orderBy(desc(sql`coalesce(max(${id}) filter (where ${isRealEdit}), min(${id}))`))
      .limit(limit)
      .all()
      .map(({ key }) => this.readJournal(key))
  }

  /** These sessions' entries of the kind `loaded` that were written after the one with this id. */
  loadsAfter(keys: SQLWrapper, entryID: number): Journal {
    // The plus keeps SQLite from going through each session's whole journal by its index.
    const wanted = and(gt(id, entryID), eq(entries.kind, "loaded"), inArray(sql`+${session}`, keys))
    return this.db.select(WITHOUT_LIST).from(entries).where(wanted).all().map(toEntry)
  }

  /** Gives a session the entries of another, up to and including the one with this id. */
  copyJournal(from: string, to: string, lastEntry = Number.MAX_SAFE_INTEGER): void {
    const originals = this.db
      .select({ id: sql<number>`NULL`.as("new_id"), session: sql<string>`${to}`.as("session_id"), ...CONTENT })
      .from(entries)
      .where(and(eq(session, from), lte(id, lastEntry)))
      .orderBy(id)
    this.db.insert(entries).select(originals).run()
    this.journals.delete(to)
  }

  /** Returns the journal as it is afterwards. */
  writeJournal(key: string, { drop = [], update = [], add = [] }: JournalChanges, now: number): Journal {
    if (drop.length > 0) this.drop(key, drop)
    for (const entry of update) this.update(entry, { ...anchorColumns(entry.anchor, now), kind: entry.kind })
    if (drop.length + update.length > 0) this.journals.delete(key)
    for (const entry of add) this.add(key, entry, now)
    return this.readJournal(key)
  }

  private add(key: string, entry: NewEntry, now: number): void {
    const journal = this.readJournal(key)
    const previous = entry.kind === "list" ? this.patchBase(key, entry.list) : undefined
    const added = toEntry(this.statements.insert.get({ ...toColumns(entry, now, previous), key }))
    this.journals.set(key, journal.concat(added))
    if (entry.kind === "list") this.lists.set(`${added.id}`, entry.list)
  }

  private update(entry: Entry, columns: Partial<EntryRow>): void {
    this.db.update(entries).set(columns).where(eq(id, entry.id)).run()
  }

  /** A patch that builds on a dropped list is first rewritten as a whole list. If it is damaged, it is dropped too. */
  private drop(key: string, dropped: Journal): void {
    const gone = new Set(dropped.map((entry) => entry.id))
    const lists = this.readJournal(key).filter((entry) => entry.kind === "list")
    for (const [position, entry] of lists.entries()) {
      const isOrphaned = entry.isPatch && !gone.has(entry.id) && gone.has(lists[position - 1]?.id ?? 0)
      if (!isOrphaned) continue
      const list = this.readList(entry)
      if (list) this.update(entry, listColumns(list))
      else gone.add(entry.id)
    }
    const isGone = inArray(id, [...gone])
    this.db.delete(entries).where(isGone).run()
  }

  /** The list that a new one may be stored as a patch on. A chain of patches ends once it is as long as the list. */
  private patchBase(key: string, list: List): List | undefined {
    const chain = this.chainTo(key, Number.POSITIVE_INFINITY)
    const last = chain.at(-1)
    return last && chain.length <= list.items.length ? this.readList(last) : undefined
  }

  /** The last whole list up to an entry, and the patches that follow it. */
  private chainTo(key: string, entryID: number): Journal {
    const lists = this.readJournal(key).filter((entry) => entry.id <= entryID && entry.kind === "list")
    const lastWhole = lists.findLastIndex((entry) => !entry.isPatch)
    return lists.slice(Math.max(lastWhole, 0))
  }

  private clearCaches(): void {
    this.journals.clear()
    this.lists.clear()
  }
}

/** The statements that a step runs, so that Drizzle need not build them each time. */
function prepare(db: Connection) {
  const key = sql.placeholder("key")
  const hasID = eq(id, sql.placeholder("id"))
  const values = { ...Record.map(CONTENT, (_, name) => sql.placeholder(name)), session: key }
  return {
    session: db.select().from(sessions).where(eq(sessions.id, key)).prepare(),
    journal: db.select(WITHOUT_LIST).from(entries).where(eq(session, key)).orderBy(id).prepare(),
    list: db.select({ list: entries.list }).from(entries).where(hasID).prepare(),
    insert: db.insert(entries).values(values).returning(WITHOUT_LIST).prepare(),
  }
}

/** The columns that a kind does not use are null, and its type hides them. */
function toEntry({ session: sessionKey, message, time, ...columns }: Omit<EntryRow, "list">): Entry {
  return { ...columns, sessionKey, anchor: message === null ? undefined : { message, time } } as Entry
}

/** `previous` is the list that a patch would apply to, if a patch may be written. */
function toColumns(entry: NewEntry, now: number, previous: List | undefined): Omit<EntryRow, "id" | "session"> {
  return {
    ...anchorColumns(entry.anchor, now),
    kind: entry.kind,
    written: now,
    author: "author" in entry ? entry.author : null,
    rank: "rank" in entry ? entry.rank : null,
    text: "text" in entry ? entry.text : null,
    ...(entry.kind === "list" ? listColumns(entry.list, previous) : { list: null, isPatch: false }),
  }
}

function anchorColumns(anchor: NewAnchor, now: number): Pick<EntryRow, "message" | "time"> {
  return anchor ? { message: anchor.message, time: anchor.time ?? now } : { message: null, time: null }
}

function listColumns(list: List, previous?: List): Pick<EntryRow, "list" | "isPatch"> {
  const stored = encodeList(list, previous)
  return { list: JSON.stringify(stored), isPatch: "patch" in stored }
}
