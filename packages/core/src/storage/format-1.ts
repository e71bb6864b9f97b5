// Converts format 1, which releases 0.1 to 0.3 wrote, to format 2. No other file knows format 1.
//
// The journal's table has a new name in format 2. An older release checks the format only when it opens the file, so
// one that is still running is stopped by the missing table before it can misread or change an entry.
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import type { List } from "../list/item.ts"
import { AUTHORS } from "./entry.ts"
import { fingerprintOf, outlineOf, parseList } from "./format.ts"
import type { Client } from "./sqlite.ts"

/** A row of format 2's `journal` table. */
type Row = ReturnType<typeof convertRow>

type OldRow = readonly [
  id: number,
  session: string,
  kind: string,
  message: string,
  time: number,
  created: number,
  rank: number,
  text: string | null,
  items: string | null,
]

const OLD_COLUMNS = "id, session_id, kind, message_id, message_time, created, rank, text, items"
const COLUMNS = "id, session_id, kind, message_id, message_time, written, author, rank, text, list, is_patch"

/**
 * Converts every item inside a JSON value. Format 1 kept an item's first check in `verify`, and others in `moreChecks`.
 */
export function upgradeItems(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(upgradeItems)
  if (!Predicate.isObject(value)) return value
  if (!("content" in value)) return Record.map(value, upgradeItems)
  const { verify, moreChecks = [], verifyBy, ...item } = value
  if (verify) item.checks = [verify, moreChecks].flat()
  if (verifyBy) item.checksBy = verifyBy
  return item
}

/** Reads format 1's `entry` table, and returns its rows in format 2. Every row keeps its id. */
export function readOldEntries(client: Client): ReadonlyArray<Row> {
  // A session that was deleted in the sqlite3 shell leaves its entries behind, and the new table would refuse them.
  const hasSession = "session_id IN (SELECT id FROM session)"
  const oldRows = client.query(`SELECT ${OLD_COLUMNS} FROM entry WHERE ${hasSession} ORDER BY id`).values()
  const rows = oldRows.map((row) => convertRow(row as OldRow))
  const journals = [...Map.groupBy(rows, (row) => row.session_id).values()]
  for (const journal of journals) separateRanks(journal)
  replaceFingerprints(journals)
  return rows
}

export function insertEntries(client: Client, rows: ReadonlyArray<Row>): void {
  const columns = COLUMNS.split(", ") as Array<keyof Row>
  const insert = client.query(`INSERT INTO journal (${COLUMNS}) VALUES (${columns.map(() => "?").join(", ")})`)
  for (const row of rows) insert.run(...columns.map((column) => row[column]))
}

/** For a reader that may not write the file: puts the converted entries into a table that only this connection sees. */
export function showAsFormat2(client: Client): void {
  client.run(`CREATE TEMP TABLE journal (${COLUMNS}, PRIMARY KEY (id))`)
  client.run("CREATE INDEX temp.journal_session ON journal (session_id)")
  insertEntries(client, readOldEntries(client))
}

/** In format 1 a list's kind was its author, followed by "-patch" for a patch. */
function convertRow([id, session, kind, message, time, created, rank, text, items]: OldRow) {
  const author = AUTHORS.find((name) => kind === name || kind === `${name}-patch`) ?? null
  const isPatch = kind.endsWith("-patch")
  return {
    id,
    session_id: session,
    kind: author ? "list" : convertKind(kind, text),
    message_id: message || null,
    message_time: message ? time : null,
    written: created,
    author,
    rank: author || kind === "aside" ? rank : null,
    text: author ? null : text,
    list: author ? convertList(text, isPatch ? "patch" : "items", items) : null,
    is_patch: Number(isPatch),
  }
}

/** A near miss was stored as a `handoff`. Only a near miss begins with the reminder's tag. */
function convertKind(kind: string, text: string | null): string {
  if (kind === "handoff" && text?.startsWith("<system-reminder")) return "near-miss"
  return kind === "told" ? "reported" : kind
}

/** A list was split over two columns. A damaged one keeps its text, and is reported when its session is next used. */
function convertList(details: string | null, key: "items" | "patch", items: string | null): string {
  try {
    return JSON.stringify(upgradeItems({ ...JSON.parse(details ?? "{}"), [key]: JSON.parse(items ?? "") }))
  } catch {
    return `${details ?? ""}${items ?? ""}`
  }
}

/**
 * In 0.1 the user's edits shared the rank of the list that they began from, and the edit on the latest message counted.
 * Now the last one written counts. The two differ after an edit during a staged undo, so such edits get rising ranks.
 */
function separateRanks(journal: ReadonlyArray<Row>): void {
  const byRank = Map.groupBy(journal, (row) => row.rank)
  for (const [rank, rows] of byRank) {
    const edits = rows.filter((row) => row.author === "user")
    const byMessage = edits.toSorted((a, b) => (a.message_time ?? 0) - (b.message_time ?? 0))
    if (rank === null || byMessage.every((row, position) => row === edits[position])) continue
    const higherRanks = [...byRank.keys()].flatMap((other) => (other !== null && other > rank ? other : []))
    const step = (Math.min(rank + 1, ...higherRanks) - rank) / (edits.length + 1)
    for (const [position, row] of byMessage.entries()) row.rank = rank + step * (position + 1)
    // If a later release set the list aside, its marker and its updates belong to the edit that counted.
    for (const row of rows) if (row.kind === "aside" || row.author === "plugin") row.rank = rank + step * edits.length
  }
}

/** A hash cannot be converted, so this finds the stored list that each old fingerprint was taken of. */
function replaceFingerprints(journals: ReadonlyArray<ReadonlyArray<Row>>): void {
  const loads = journals.flat().filter((row) => row.kind === "loaded")
  if (loads.length === 0) return
  const byOldFingerprint = Map.groupBy(loads, (row) => row.text)
  for (const journal of journals) {
    let list: List | undefined
    for (const row of journal.filter(({ kind }) => kind === "list")) {
      list = parseList(row.list, list)
      if (!list?.items.length) continue
      const old = wyhash(Buffer.from(outlineOf(list.items))).toString(36)
      for (const load of byOldFingerprint.get(old) ?? []) load.text = fingerprintOf(list)
    }
  }
}

const SECRET = [0xa0761d6478bd642fn, 0xe7037ed1a0b428dbn, 0x8ebc6af09c88c6e3n, 0x589965cc75374cc3n] as const

/** What `Bun.hash` returns for more than 16 bytes. The migration also runs on Node, which has no wyhash. */
export function wyhash(bytes: Buffer): bigint {
  const word = (at: number): bigint => bytes.readBigUInt64LE(at)
  const mix = (a: bigint, b: bigint): bigint => BigInt.asUintN(64, a * b) ^ ((a * b) >> 64n)
  const absorb = (state: bigint, at: number, secret: bigint): bigint => mix(word(at) ^ secret, word(at + 8) ^ state)
  let a = mix(SECRET[0], SECRET[1])
  let b = a
  let c = a
  let at = 0
  for (; at + 48 < bytes.length; at += 48) {
    a = absorb(a, at, SECRET[1])
    b = absorb(b, at + 16, SECRET[2])
    c = absorb(c, at + 32, SECRET[3])
  }
  for (a ^= b ^ c; at + 16 < bytes.length; at += 16) a = absorb(a, at, SECRET[1])
  const product = (word(bytes.length - 16) ^ SECRET[1]) * (word(bytes.length - 8) ^ a)
  return mix(BigInt.asUintN(64, product) ^ SECRET[0] ^ BigInt(bytes.length), (product >> 64n) ^ SECRET[1])
}
