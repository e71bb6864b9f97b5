// The `session` table. OpenCode 2 imports OpenCode 1's sessions under the same ids, after which each host has a
// transcript of its own. So the second host to meet an id gets its own row, under the id followed by the host's name.
import { eq, type SQL, type SQLWrapper, sql } from "drizzle-orm"
import { samePath } from "../paths.ts"
import type { Connection } from "./database.ts"
import { sessions } from "./sql.ts"

/** One installation of a host, in one project. Only a session's owner can tell whether that session still exists. */
export interface Owner {
  readonly installation: string
  readonly directory: string
}

/** A session of any host and project. */
export interface StoredSession {
  readonly key: string
  readonly directory: string
}

export type SessionRow = typeof sessions.$inferSelect
export type Settings = Pick<SessionRow, "surface" | "appendOnly">

/** Every method runs inside one of the store's transactions. */
export class Sessions {
  private readonly byKey: { get(values: { key: string }): SessionRow | undefined }
  private readonly db: Connection
  private readonly owner: Owner

  constructor(db: Connection, owner: Owner) {
    this.db = db
    this.owner = owner
    this.byKey = db
      .select()
      .from(sessions)
      .where(eq(sessions.id, sql.placeholder("key")))
      .prepare()
  }

  /** This host's row for a session. Its `id` is the key of the session's entries. */
  find(session: string): SessionRow | undefined {
    const first = this.findOfAnyHost(session)
    return first?.owner.startsWith(`${this.owner.installation} `)
      ? first
      : this.byKey.get({ key: this.secondKey(session) })
  }

  findOfAnyHost(session: string): SessionRow | undefined {
    return this.byKey.get({ key: session })
  }

  /** Returns the new row's key. */
  create(session: string, settings: Settings | undefined): string {
    const id = this.findOfAnyHost(session) ? this.secondKey(session) : session
    this.db
      .insert(sessions)
      .values({ ...settings, id, owner: this.ownerIn(this.owner.directory) })
      .run()
    return id
  }

  update(key: string, settings: Partial<SessionRow>): void {
    this.db.update(sessions).set(settings).where(eq(sessions.id, key)).run()
  }

  /** The `owner` of this host's sessions in a folder. */
  ownerIn(directory: string): string {
    return `${this.owner.installation} ${directory}`
  }

  isFiledElsewhere(session: string, directory: string): boolean {
    const row = this.find(session)
    return row !== undefined && !samePath(row.owner.slice(this.ownerIn("").length), directory)
  }

  /** Also deletes the session's entries. */
  delete(key: string): void {
    this.db.delete(sessions).where(eq(sessions.id, key)).run()
  }

  owned(): ReadonlyArray<string> {
    const rows = this.db
      .select()
      .from(sessions)
      .where(eq(sessions.owner, this.ownerIn(this.owner.directory)))
      .all()
    return rows.map((row) => sessionOf(row.id))
  }

  all(): ReadonlyArray<StoredSession> {
    const rows = this.db.select().from(sessions).all()
    return rows.map((row) => ({ key: row.id, directory: directoryOf(row.owner) }))
  }

  /** A query for the keys of the project's sessions, of every host. */
  ofProject(): SQLWrapper {
    const ending = ` ${this.owner.directory}`
    // A Windows path is compared without regard to case or the kind of slash, as `pathKey` does.
    const key = (text: unknown): SQL =>
      /^ [a-z]:/i.test(ending) ? sql`lower(replace(${text}, '\\', '/'))` : sql`${text}`
    return this.db
      .select({ id: sessions.id })
      .from(sessions)
      .where(sql`substr(${key(sessions.owner)}, -length(${ending})) = ${key(ending)}`)
  }

  private secondKey(session: string): string {
    return `${session} ${this.owner.installation}`
  }
}

export function sessionOf(key: string): string {
  return key.split(" ", 1)[0] ?? key
}

/** An installation's name may hold spaces and a path of its own, so the directory is the last absolute path. */
function directoryOf(owner: string): string {
  return owner.replace(/^.* (?=\/|[a-z]:[\\/])/is, "")
}
