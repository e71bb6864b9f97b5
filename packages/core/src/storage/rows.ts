// Entries as rows of the `entry` table, and back. The table is that of format 1, whose readers skip kinds that they do
// not know and read no `text` on a list, so new kinds and a list's details go there without a migration.
import * as Schema from "effect/Schema"
import type { List } from "../list/item.ts"
import { AUTHORS, type Author, type Entry, type NewAnchor, type NewEntry } from "./entry.ts"
import { applyPatch, Changes, Details, decodeWhole, encodeList, StoredItems } from "./format.ts"
import type { entries } from "./sql.ts"

export type Row = typeof entries.$inferSelect
/** A row without its items, which are most of its size. */
export type LightRow = Omit<Row, "items">

const PATCH = "-patch"
const NO_MESSAGE = ""
const AUTHOR_OF_KIND = new Map<string, Author>(
  AUTHORS.flatMap((author) => [
    [author, author],
    [author + PATCH, author],
  ]),
)

export const LIST_KINDS = [...AUTHOR_OF_KIND.keys()]
export const EDIT_KINDS = LIST_KINDS.filter((kind) => !/^(plugin|file)/.test(kind))

export function holdsList({ kind }: LightRow): boolean {
  return AUTHOR_OF_KIND.has(kind)
}

/** A patch applies to the list in the session's last list row before it. */
export function holdsPatch({ kind }: Pick<Row, "kind">): boolean {
  return kind.endsWith(PATCH)
}

/** Gives nothing for a kind that a later release wrote. */
export function toEntry(row: LightRow): Entry | undefined {
  const { id, kind, message, time, rank, text } = row
  const common = {
    id,
    sessionKey: row.session,
    written: row.created,
    anchor: message === NO_MESSAGE ? undefined : { message, time },
  }
  const author = AUTHOR_OF_KIND.get(kind)
  if (author) return { ...common, kind: "list", rank, author }
  if (kind === "aside") return { ...common, kind, rank }
  if (kind === "loaded") return { ...common, kind, fingerprint: text ?? "" }
  if (kind === "reminder" || kind === "handoff" || kind === "pass") return { ...common, kind, text: text ?? "" }
  if (kind === "told" || kind === "compacting" || kind === "summary" || kind === "subagent" || kind === "unchanged")
    return { ...common, kind }
  return undefined
}

/** `previous` is the list that a patch would apply to, if a patch may be written. */
export function toRow(entry: NewEntry, now: number, previous: List | undefined): Omit<Row, "id" | "session"> {
  const common = { ...anchorColumns(entry.anchor, now), created: now, rank: 0, text: null, items: null }
  if (entry.kind === "list") return { ...common, rank: entry.rank, ...listColumns(entry.author, entry.list, previous) }
  if (entry.kind === "aside") return { ...common, kind: entry.kind, rank: entry.rank }
  if (entry.kind === "loaded") return { ...common, kind: entry.kind, text: entry.fingerprint }
  return { ...common, kind: entry.kind, text: "text" in entry ? entry.text : null }
}

export function anchorColumns(anchor: NewAnchor, now: number): Pick<Row, "message" | "time"> {
  return anchor ? { message: anchor.message, time: anchor.time ?? now } : { message: NO_MESSAGE, time: 0 }
}

export function listColumns(kind: string, list: List, previous?: List): Pick<Row, "kind" | "text" | "items"> {
  const author = kind.replace(PATCH, "")
  const encoded = encodeList(list, previous)
  if ("patch" in encoded) {
    const { patch, ...details } = encoded
    return { kind: author + PATCH, text: jsonUnlessEmpty(details), items: JSON.stringify(patch) }
  }
  const { items, ...details } = encoded
  return { kind: author, text: jsonUnlessEmpty(details), items: JSON.stringify(items) }
}

const decodeDetails = Schema.decodeUnknownSync(Schema.fromJsonString(Details))
const decodeItems = Schema.decodeUnknownSync(Schema.fromJsonString(StoredItems))
const decodeChanges = Schema.decodeUnknownSync(Schema.fromJsonString(Changes))

/** Throws if the row is damaged. */
export function listIn(row: Pick<Row, "kind" | "text" | "items">, previous: List): List {
  const details = decodeDetails(row.text ?? "{}")
  return holdsPatch(row)
    ? applyPatch(previous, { ...details, patch: decodeChanges(row.items) })
    : decodeWhole({ ...details, items: decodeItems(row.items) })
}

function jsonUnlessEmpty(details: Details): string | null {
  return Object.keys(details).length > 0 ? JSON.stringify(details) : null
}
