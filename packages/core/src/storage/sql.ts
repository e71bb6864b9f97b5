import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core"

export const sessions = sqliteTable("session", {
  id: text("id").primaryKey(),
  /** The host installation and project that the session lives in: who can tell whether it still exists. */
  owner: text("owner").notNull(),
  /** Decided at the first step, for good. */
  surface: text("surface", { enum: ["interactive", "headless"] }),
  /** Whether `auto` has switched. */
  appendOnly: integer("append_only", { mode: "boolean" }).notNull().default(false),
})

/** A session's journal. `entry.ts` says what an entry is, and `rows.ts` how each kind fills these columns. */
export const entries = sqliteTable(
  "entry",
  {
    id: integer("id").primaryKey({ autoIncrement: true }),
    session: text("session_id")
      .notNull()
      .references(() => sessions.id, { onDelete: "cascade" }),
    kind: text("kind").notNull(),
    message: text("message_id").notNull(),
    time: integer("message_time").notNull(),
    created: integer("created").notNull(),
    rank: integer("rank").notNull().default(0),
    text: text("text"),
    items: text("items"),
  },
  (table) => [index("entry_session").on(table.session)],
)
