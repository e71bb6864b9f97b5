import { index, integer, real, sqliteTable, text } from "drizzle-orm/sqlite-core"
import type { Author, Entry } from "./entry.ts"

export const sessions = sqliteTable("session", {
  id: text("id").primaryKey(),
  /** The host installation and the project that the session belongs to, joined by a space. */
  owner: text("owner").notNull(),
  /** Whether a person watches the session. It is decided at the first step, and never changes. */
  surface: text("surface", { enum: ["interactive", "headless"] }),
  /** Whether the reminder mode `auto` has switched this session to append-only. */
  appendOnly: integer("append_only", { mode: "boolean" }).notNull().default(false),
})

/** The entries of every session's journal. `entry.ts` describes each kind, and the fields that it has. */
export const entries = sqliteTable(
  "journal",
  {
    id: integer("id").primaryKey({ autoIncrement: true }),
    session: text("session_id")
      .notNull()
      .references(() => sessions.id, { onDelete: "cascade" }),
    kind: text("kind").$type<Entry["kind"]>().notNull(),
    message: text("message_id"),
    time: real("message_time"),
    written: integer("written").notNull(),
    author: text("author").$type<Author>(),
    rank: real("rank"),
    text: text("text"),
    /** JSON, as `format.ts` defines it. */
    list: text("list"),
    /** Whether `list` holds only the changes since the session's previous list row. */
    isPatch: integer("is_patch", { mode: "boolean" }).notNull(),
  },
  (table) => [index("journal_session").on(table.session)],
)

export type SessionRow = typeof sessions.$inferSelect
export type EntryRow = typeof entries.$inferSelect
