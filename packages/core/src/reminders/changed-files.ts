// Finds the files that have changed since the list was last written, for reminders. Each scan continues from the last
// one.

import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { changedFiles, Host } from "../host/host.ts"
import { perSession, turnOf } from "../host/memory.ts"
import { currentEntry, listBeforeReply, readList } from "../journal/journal.ts"
import { activeItem } from "../list/tree.ts"
import { pathInside, samePath } from "../paths.ts"
import { filesAfterHandover, type Reply, unrecordedReplies } from "../records/records.ts"
import type { Journal, ListEntry } from "../storage/entry.ts"

/** What a turn's scans have found so far. */
interface ChangedFilesScan {
  readonly entry: number
  readonly lastReply: string | undefined
  readonly files: ReadonlyArray<string>
}

export const lastScanOf = perSession((): { scan?: ChangedFilesScan | undefined; actionsScanned?: number } => ({}), {
  // An undo may have taken back what was found.
  prompt: (state) => Object.assign(state, { scan: undefined }),
})

/** Returns the changed files, latest first, or undefined if none has changed since the last scan. */
export const scanChangedFiles = Effect.fnUntraced(function* (session: string, journal: Journal) {
  const host = yield* Host
  const state = yield* lastScanOf(session)
  const { actionCount } = yield* turnOf(session)
  const current = currentEntry(journal)
  if (!current || actionCount === (state.actionsScanned ?? 0)) return undefined
  const earlier = state.scan?.entry === current.id ? state.scan : undefined
  const transcript = yield* host.readTranscript(session, earlier?.lastReply ?? current.anchor?.message)
  const replies = unrecordedReplies(current, transcript, earlier?.lastReply)
  const handover = earlier ? undefined : yield* handoverOf(journal, current)
  const { file } = yield* readList(current)
  const fresh = replies
    .flatMap(({ id, work }: Reply) => (id === handover ? filesAfterHandover(work) : changedFiles(work)))
    .filter((path) => !file || !samePath(path, resolve(host.directory, file)))
    .map((path) => pathInside(host.directory, path) ?? path)

  const files = [...new Set([...fresh.reverse(), ...(earlier?.files ?? [])])]
  state.scan = { entry: current.id, lastReply: replies.at(-1)?.id ?? earlier?.lastReply, files }
  state.actionsScanned = actionCount
  return fresh.length > 0 ? files : undefined
})

/** The reply that wrote this list, if it made another item the active one. */
const handoverOf = Effect.fnUntraced(function* (journal: Journal, current: ListEntry) {
  const reply = current.author === "model" ? current.anchor?.message : undefined
  if (!reply) return undefined
  const before = yield* readList(listBeforeReply(journal, reply))
  const after = yield* readList(current)
  return activeItem(before.items)?.content === activeItem(after.items)?.content ? undefined : reply
})
