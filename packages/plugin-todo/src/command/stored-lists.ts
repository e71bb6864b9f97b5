// Finds the stored todo lists that the command reports on, and brings each up to date with its linked file. The database
// is only read.
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { readLinked } from "#core/files/linked-files"
import { currentEntry, isDelegated, lastRealEdit } from "#core/journal/journal"
import { followFile } from "#core/list/follow"
import type { Skipped } from "#core/list/item"
import { pathKey, realPath, samePath } from "#core/paths"
import { readSavedLists, resumable, type SavedList } from "#core/plans/saved-lists"
import { defaultPath } from "#core/storage/database"
import type { Journal } from "#core/storage/entry"
import { Store, type StoredSession, StoreError, sessionOf } from "#core/storage/store"
import { explainFile } from "#core/text/files"
import { type CommandError, refuse } from "#runner/error"

export interface FoundList extends SavedList {
  readonly session: string
  readonly directory: string
  /** Why the linked file could not be read. */
  readonly warning?: string
  readonly skipped?: ReadonlyArray<Skipped>
}

export interface Latest {
  readonly found: FoundList
  /** The session's other lists that were set aside with work open, and have not been taken up again. */
  readonly unfinished: ReadonlyArray<FoundList>
}

interface Session extends StoredSession {
  readonly journal: Journal
}

/** Returns the lists of the session `id` or, without one, of the current folder's project. The latest comes first. */
export const readAll = Effect.fnUntraced(function* (id: string | undefined) {
  const { latest, older, loads } = yield* chooseSessions(id)
  const lists = (yield* Effect.forEach([latest, ...older], (session) => listsOf(session, loads))).flat()
  return lists.length > 0 ? lists : yield* refuseEmpty(latest)
}, withStore)

/** If the latest session has emptied its list, an older session's is no answer: it is about other work. */
export const readLatest = Effect.fnUntraced(function* (id: string | undefined) {
  const { latest, loads } = yield* chooseSessions(id)
  yield* refuseDamaged(latest)
  const lists = yield* listsOf(latest, loads)
  const found = lists.find(({ isSetAside }) => !isSetAside) ?? lists.find(({ wasResumed }) => !wasResumed) ?? lists[0]
  if (!found) return yield* refuseEmpty(latest)
  const stillOpen = new Set(resumable(lists))
  return { found, unfinished: lists.filter((other) => other !== found && stillOpen.has(other)) } satisfies Latest
}, withStore)

function withStore<A, E>(read: Effect.Effect<A, E, Store>): Effect.Effect<A, E | CommandError | StoreError> {
  const path = defaultPath()
  if (!existsSync(path)) return refuse(`There is no todo list: the database ${path} does not exist.`)
  return Effect.provide(read, Store.readOnly(path, process.cwd()))
}

/** Returns the sessions that were asked for, by their last edit. `loads` say which lists the project has resumed. */
const chooseSessions = Effect.fnUntraced(function* (id: string | undefined) {
  const store = yield* Store
  const all = yield* store.allSessions
  const named = all.find(({ key }) => sessionOf(key) === id)
  if (id !== undefined && !named) return yield* refuse(`No session ${id} is known.`)

  const { directory, sessions } = findProject(named?.directory ?? process.cwd(), all)
  const project = yield* Effect.forEach(sessions, (session) =>
    Effect.map(store.readJournalOf(session), (journal): Session => ({ ...session, journal })),
  )
  const lastEdit = ({ journal }: Session): number => lastRealEdit(journal)?.id ?? 0
  const [latest, ...older] = project
    .filter(({ key, journal }) => (named ? sessionOf(key) === id : !isDelegated(journal)))
    .filter((session) => lastEdit(session) > 0)
    .sort((a, b) => lastEdit(b) - lastEdit(a))
  if (!latest) return yield* refuse(`There is no todo list ${named ? `in session ${id}` : `for ${directory}`}.`)
  const loads = project.flatMap(({ journal }) => journal.filter(({ kind }) => kind === "loaded"))
  return { latest, older, loads }
})

const listsOf = Effect.fnUntraced(function* ({ key, directory, journal }: Session, loads: Journal) {
  const saved = yield* readSavedLists([journal], loads)
  return saved.map((one) => withFileAsItIs({ ...one, session: sessionOf(key), directory }))
})

function withFileAsItIs(found: FoundList): FoundList {
  const { list, directory } = found
  if (list.file === undefined) return found
  const checklist = readLinked(directory, list.file)
  if (Result.isSuccess(checklist))
    return { ...found, list: followFile(list, checklist.success.items), skipped: checklist.success.skipped }
  return { ...found, warning: `${explainFile(list.file, checklist.failure)} Its list is given as it was last seen.` }
}

/** `readSavedLists` passes over a damaged list, which would let `status` call unfinished work done. */
const refuseDamaged = Effect.fnUntraced(function* ({ key, journal }: Session) {
  const store = yield* Store
  const ranks = new Set(journal.flatMap((entry) => (entry.kind === "aside" ? [entry.rank] : [])))
  const setAside = journal.filter((entry) => entry.kind === "list" && ranks.has(entry.rank))
  for (const entry of [currentEntry(journal), ...setAside])
    if (entry && !(yield* store.readList(entry)))
      return yield* new StoreError({
        message: `A stored list of session ${sessionOf(key)} is damaged.`,
        reason: "unusable",
      })
})

function refuseEmpty({ key }: Session): Effect.Effect<never, CommandError> {
  return refuse(`The list of session ${sessionOf(key)} is empty.`)
}

interface Project {
  readonly directory: string
  readonly sessions: ReadonlyArray<StoredSession>
}

/**
 * Returns the nearest folder, at or above this one, that OpenCode was started in. Either may have been reached through
 * a symbolic link.
 */
export function findProject(folder: string, all: ReadonlyArray<StoredSession>): Project {
  const byRealPath = Map.groupBy(all, (session) => pathKey(realPath(session.directory)))
  const directory = foldersToSearch(realPath(folder)).find((candidate) => byRealPath.has(pathKey(candidate))) ?? folder
  return { directory, sessions: byRealPath.get(pathKey(directory)) ?? [] }
}

/** What lies above a repository is another project. So are the home and root folders, which lie above nearly all. */
function foldersToSearch(folder: string): ReadonlyArray<string> {
  const parent = dirname(folder)
  const isLast = existsSync(join(folder, ".git")) || samePath(parent, realPath(homedir())) || parent === dirname(parent)
  return isLast ? [folder] : [folder, ...foldersToSearch(parent)]
}
