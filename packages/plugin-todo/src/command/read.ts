// Finds the lists that the command reports on, and brings each up to date with its linked file.

import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { readLinked } from "#core/files/linked-files"
import { currentEntry, isDelegated, lastRealEdit } from "#core/journal/journal"
import type { Skipped } from "#core/list/file-item"
import { followFile } from "#core/list/follow"
import { isOwed } from "#core/list/readiness"
import { readSavedLists, resumable, type SavedList } from "#core/plans/shelf"
import type { Journal } from "#core/storage/entry"
import { type StoredSession, sessionOf } from "#core/storage/sessions"
import { Store } from "#core/storage/store"
import type { StoreError } from "#core/storage/transactions"
import { explainFile } from "#core/text/files"
import { CommandError } from "#runner/error"
import { findProject } from "./project.ts"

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

interface Source extends StoredSession {
  readonly journal: Journal
}

type Reading<A> = Effect.fn.Return<A, CommandError | StoreError, Store>

export function countOpen(lists: ReadonlyArray<FoundList>): number {
  return lists.flatMap(({ list }) => list.items.filter(isOwed)).length
}

/** The lists of the folder's project, or of one session, the latest first. */
export const readAll = Effect.fnUntraced(function* (folder: string, id?: string): Reading<ReadonlyArray<FoundList>> {
  const { chosen, project } = yield* readSources(folder, id)
  const lists = yield* readLists(chosen, project)
  if (lists.length === 0) return yield* emptied(chosen[0])
  return lists
})

/** If the latest session has emptied its list, an older session's is no answer: it is about other work. */
export const readLatest = Effect.fnUntraced(function* (folder: string, id?: string): Reading<Latest> {
  const { chosen, project } = yield* readSources(folder, id)
  const [latest] = chosen
  yield* refuseDamaged(latest)
  const lists = yield* readLists([latest], project)
  const found = lists.find(({ isSetAside }) => !isSetAside) ?? lists.find(({ wasResumed }) => !wasResumed) ?? lists[0]
  if (!found) return yield* emptied(latest)
  const stillOpen = new Set(resumable(lists))
  return { found, unfinished: lists.filter((other) => other !== found && stillOpen.has(other)) }
})

/** The sessions that were asked for, the most recently edited first, and all those of their project. */
const readSources = Effect.fnUntraced(function* (
  folder: string,
  id: string | undefined,
): Reading<{ readonly chosen: readonly [Source, ...Array<Source>]; readonly project: ReadonlyArray<Source> }> {
  const store = yield* Store
  const all = yield* store.allSessions
  const named = all.find(({ key }) => sessionOf(key) === id)
  if (id !== undefined && !named) return yield* new CommandError({ message: `No session ${id} is known.` })

  const { directory, sessions } = findProject(named?.directory ?? folder, all)
  const project = yield* Effect.forEach(sessions, (session) =>
    Effect.map(store.readJournalOf(session), (journal): Source => ({ ...session, journal })),
  )
  const lastEdit = ({ journal }: Source): number => lastRealEdit(journal)?.id ?? 0
  const [latest, ...older] = project
    .filter(({ key, journal }) => (named ? sessionOf(key) === id : !isDelegated(journal)))
    .filter((source) => lastEdit(source) > 0)
    .sort((a, b) => lastEdit(b) - lastEdit(a))
  if (latest) return { chosen: [latest, ...older], project }
  return yield* new CommandError({
    message: `There is no todo list ${named ? `in session ${id}` : `for ${directory}`}.`,
  })
})

const readLists = Effect.fnUntraced(function* (
  chosen: ReadonlyArray<Source>,
  project: ReadonlyArray<Source>,
): Reading<ReadonlyArray<FoundList>> {
  // All that matters of the other sessions is which lists they have resumed.
  const loads = project.flatMap(({ journal }) => journal.filter(({ kind }) => kind === "loaded"))
  const lists: Array<FoundList> = []
  for (const { key, directory, journal } of chosen)
    for (const saved of yield* readSavedLists([journal], loads))
      lists.push(withFileAsItIs({ ...saved, session: sessionOf(key), directory }))
  return lists
})

/** `readSavedLists` passes over a damaged list, which would let `status` call unfinished work done. */
const refuseDamaged = Effect.fnUntraced(function* ({ key, journal }: Source): Reading<void> {
  const store = yield* Store
  const ranks = new Set(journal.flatMap((entry) => (entry.kind === "aside" ? [entry.rank] : [])))
  const setAside = journal.filter((entry) => entry.kind === "list" && ranks.has(entry.rank))
  for (const entry of [currentEntry(journal), ...setAside])
    if (entry && !(yield* store.readList(entry)))
      return yield* new CommandError({ message: `A stored list of session ${sessionOf(key)} is damaged.` })
})

function withFileAsItIs(found: FoundList): FoundList {
  const { list, directory } = found
  if (list.file === undefined) return found
  const checklist = readLinked(directory, list.file)
  if (Result.isSuccess(checklist))
    return { ...found, list: followFile(list, checklist.success.items), skipped: checklist.success.skipped }
  return { ...found, warning: `${explainFile(list.file, checklist.failure)} Its list is given as it was last seen.` }
}

function emptied({ key }: Source): CommandError {
  return new CommandError({ message: `The list of session ${sessionOf(key)} is empty.` })
}
