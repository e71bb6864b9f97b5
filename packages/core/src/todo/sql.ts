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

/** A session's journal. Each entry hangs from a message, and lasts as long as that message does. */
export const entries = sqliteTable(
  "entry",
  {
    id: integer("id").primaryKey({ autoIncrement: true }),
    session: text("session_id")
      .notNull()
      .references(() => sessions.id, { onDelete: "cascade" }),
    /**
     * `model` and `user` are the list after their edit, `reminder` and `handoff` are text sent with the message, and
     * `told` marks the request that reported a user's edit.
     */
    kind: text("kind", { enum: ["model", "user", "reminder", "handoff", "told"] }).notNull(),
    /** Empty for an edit made before the first reply. */
    message: text("message_id").notNull(),
    /** When the message was created: the one thing that a fork's copy shares with it. `created` until it is looked up. */
    time: integer("message_time").notNull(),
    created: integer("created").notNull(),
    /** Orders the lists, before `id`. An edit made during an undo ranks below the lists that a redo brings back. */
    rank: integer("rank").notNull().default(0),
    text: text("text"),
    items: text("items"),
  },
  (table) => [index("entry_session").on(table.session)],
)
