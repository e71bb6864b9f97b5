// Reads and writes the `journal` table. Every step reads its session's whole journal, so journals are cached.

import { and, asc, desc, eq, gt, inArray, lte, type SQLWrapper, sql } from "drizzle-orm"
import type { List } from "../list/item.ts"
import { Recent } from "../recent.ts"
import type { Connection } from "./database.ts"
import type { Entry, Journal, JournalChanges, NewAnchor, NewEntry } from "./entry.ts"
import { encodeList, parseList } from "./format.ts"
import { entries } from "./sql.ts"

type Row = typeof entries.$inferSelect
/** A row without its list, which is most of its size. */
type LightRow = Omit<Row, "list">

const CACHED = 16
const { id, kind, message, time, written, author, rank, text, isPatch } = entries
const LIGHT = { id, session: entries.session, kind, message, time, written, author, rank, text, isPatch }

interface Cached {
  readonly rows: ReadonlyArray<LightRow>
  readonly journal: Journal
}

/** Every method runs inside one of the store's transactions. */
export class Journals {
  private readonly journals = new Recent<Cached>(CACHED)
  /** An entry's list never changes, and its id is never used again. */
  private readonly lists = new Recent<List>(CACHED)
  private readonly statements: ReturnType<typeof prepare>
  private readonly db: Connection

  constructor(db: Connection) {
    this.db = db
    this.statements = prepare(db)
  }

  /** Empties the caches. Call this when another process has written, or a transaction was rolled back. */
  forget(): void {
    this.journals.clear()
    this.lists.clear()
  }

  read(session: string): Journal {
    return this.cached(session).journal
  }

  /** Unlike the other methods, this needs no transaction. */
  cachedList(entry: number): List | undefined {
    return this.lists.get(`${entry}`)
  }

  /** Returns undefined if the entry is gone, or if it or an entry that it builds on cannot be decoded. */
  readList(session: string, entry: number): List | undefined {
    const known = this.cachedList(entry)
    if (known) return known
    const chain = this.chainTo(session, entry)
    if (chain.at(-1)?.id !== entry) return undefined
    let list: List | undefined
    for (const row of chain) list = parseList(this.statements.list.get({ id: row.id })?.list, list)
    if (list) this.lists.set(`${entry}`, list)
    return list
  }

  write(session: string, { drop = [], update = [], add = [] }: JournalChanges, now: number): void {
    if (drop.length > 0) this.drop(session, drop)
    for (const entry of update) this.update(session, entry, now)
    for (const entry of add) this.add(session, entry, now)
  }

  /** Returns the sessions that have edited a list, most recent first. Those of subagents and runs are left out. */
  byLastEdit(sessions: SQLWrapper, limit: number): ReadonlyArray<string> {
    const isDelegation = inArray(kind, ["subagent", "run"])
    const isRealEdit = inArray(author, ["model", "user", "check"])
    return this.db
      .select({ session: entries.session })
      .from(entries)
      .where(and(inArray(entries.session, sessions), inArray(kind, ["list", "unchanged", "subagent", "run"])))
      .groupBy(entries.session)
      .having(sql`not max(${isDelegation}) and sum(${eq(kind, "list")}) > sum(${eq(kind, "unchanged")})`)
      .orderBy(desc(sql`coalesce(max(${id}) filter (where ${isRealEdit}), min(${id}))`))
      .limit(limit)
      .all()
      .map((row) => row.session)
  }

  /** These sessions' entries of the kind `loaded` that were written after the one with this id. */
  loadsAfter(sessions: SQLWrapper, entry: number): Journal {
    // The plus keeps SQLite from going through each session's whole journal by its index.
    const wanted = and(gt(id, entry), eq(kind, "loaded"), inArray(sql`+${entries.session}`, sessions))
    return toJournal(this.db.select(LIGHT).from(entries).where(wanted).all())
  }

  /** Returns a session the entries of another, up to and including the one with this id. */
  copy(from: string, to: string, lastEntry: number): void {
    const columns = { kind, message, time, written, author, rank, text, list: entries.list, isPatch }
    const originals = this.db
      .select({ id: sql<number>`NULL`.as("new_id"), session: sql<string>`${to}`.as("session_id"), ...columns })
      .from(entries)
      .where(and(eq(entries.session, from), lte(id, lastEntry)))
      .orderBy(asc(id))
    this.db.insert(entries).select(originals).run()
    this.journals.delete(to)
  }

  private add(session: string, entry: NewEntry, now: number): void {
    const { rows, journal } = this.cached(session)
    const previous = entry.kind === "list" ? this.patchBase(session, entry.list) : undefined
    const added = this.statements.insert.all({ ...toRow(entry, now, previous), session })
    this.journals.set(session, { rows: rows.concat(added), journal: journal.concat(toJournal(added)) })
    if (entry.kind === "list") this.lists.set(`${added[0]?.id}`, entry.list)
  }

  private update(session: string, entry: Entry, now: number): void {
    const columns = { ...anchorColumns(entry.anchor, now), kind: entry.kind }
    this.db.update(entries).set(columns).where(eq(id, entry.id)).run()
    this.journals.delete(session)
  }

  /** A patch that builds on a dropped list is first rewritten as a whole list. If it is damaged, it is dropped too. */
  private drop(session: string, dropped: Journal): void {
    const gone = new Set(dropped.map((entry) => entry.id))
    const lists = this.cached(session).rows.filter((row) => row.kind === "list")
    for (const [position, row] of lists.entries()) {
      const orphaned = row.isPatch && !gone.has(row.id) && gone.has(lists[position - 1]?.id ?? 0)
      if (!orphaned) continue
      const list = this.readList(session, row.id)
      if (list) {
        this.db.update(entries).set(listColumns(list)).where(eq(id, row.id)).run()
        this.journals.delete(session)
      } else gone.add(row.id)
    }
    this.db
      .delete(entries)
      .where(inArray(id, [...gone]))
      .run()
    this.journals.delete(session)
  }

  /**
   * Returns the list that a new one may be stored as a patch on. A chain of patches ends once it is as long as the
   * list.
   */
  private patchBase(session: string, list: List): List | undefined {
    const chain = this.chainTo(session, Number.POSITIVE_INFINITY)
    const last = chain.at(-1)
    return last && chain.length <= list.items.length ? this.readList(session, last.id) : undefined
  }

  /** The last whole list up to an entry, and the patches that follow it. */
  private chainTo(session: string, entry: number): ReadonlyArray<LightRow> {
    const lists = this.cached(session).rows.filter((row) => row.id <= entry && row.kind === "list")
    const lastWhole = lists.findLastIndex((row) => !row.isPatch)
    return lists.slice(Math.max(lastWhole, 0))
  }

  private cached(session: string): Cached {
    return this.journals.remember(session, () => {
      const rows = this.statements.journal.all({ session })
      return { rows, journal: toJournal(rows) }
    })
  }
}

function toJournal(rows: ReadonlyArray<LightRow>): Journal {
  return rows.map(({ session, message, time, isPatch: _, ...fields }) => {
    const anchor = message === null ? undefined : { message, time }
    // The columns that a kind does not use are null, and its type hides them.
    return { ...fields, sessionKey: session, anchor } as Entry
  })
}

/** `previous` is the list that a patch would apply to, if a patch may be written. */
function toRow(entry: NewEntry, now: number, previous: List | undefined): Omit<Row, "id" | "session"> {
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

function anchorColumns(anchor: NewAnchor, now: number): Pick<Row, "message" | "time"> {
  return anchor ? { message: anchor.message, time: anchor.time ?? now } : { message: null, time: null }
}

function listColumns(list: List, previous?: List): Pick<Row, "list" | "isPatch"> {
  const stored = encodeList(list, previous)
  return { list: JSON.stringify(stored), isPatch: "patch" in stored }
}

function prepare(db: Connection) {
  const given = sql.placeholder
  const session = given("session")
  return {
    journal: db.select(LIGHT).from(entries).where(eq(entries.session, session)).orderBy(asc(id)).prepare(),
    list: db
      .select({ list: entries.list })
      .from(entries)
      .where(eq(id, given("id")))
      .prepare(),
    insert: db
      .insert(entries)
      .values({
        session,
        kind: given("kind"),
        message: given("message"),
        time: given("time"),
        written: given("written"),
        author: given("author"),
        rank: given("rank"),
        text: given("text"),
        list: given("list"),
        isPatch: given("isPatch"),
      })
      .returning(LIGHT)
      .prepare(),
  }
}
