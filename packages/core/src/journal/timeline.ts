// Keeps each session's journal in line with its transcript, which we call a sync. Undo, fork and compaction are worked
// out from the transcript and not from events, so a missed event or a killed host leaves no wrong list.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { orReport, retryOnConflict, type Task } from "../host/faults.ts"
import { Host, type Message, type Step, type Transcript } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import type { Journal } from "../storage/entry.ts"
import { Store, type StoreError } from "../storage/store.ts"
import { currentEntry } from "./journal.ts"
import { lastInherited, reconcile, unrecordedLists } from "./reconcile.ts"

/** How far the conversation and the journal had come at a session's last step. */
interface Checkpoint {
  readonly messages: number
  readonly lastMessage: string | undefined
  readonly lastEntry: number
}

interface SyncState {
  /** Whether the journal is known to match the transcript. */
  synced: boolean
  checkpoint?: Checkpoint
  promptsSinceStep: number
  /** Messages that another plugin adds to requests, and that the transcript does not have. */
  unstored: ReadonlySet<string>
  rewrites: number
}

export const syncStateOf = perSession(
  (): SyncState => ({ synced: false, promptsSinceStep: 0, unstored: new Set(), rewrites: 0 }),
  {
    prompt: (state) => state.promptsSinceStep++,
    // A call that we had applied may have been cut off before the host stored it.
    halt: (state) => Object.assign(state, { synced: false }),
  },
)

/** Counts how often an undo, a compaction or a failed call has changed earlier messages of the conversation. */
export const countRewrites = (session: string): Task<number, never> =>
  Effect.map(syncStateOf(session), (state) => state.rewrites)

/** Makes the next use of the journal sync first, for when the transcript may change without a step. */
export const markUnsynced = (session: string): Task<void, never> =>
  Effect.map(syncStateOf(session), (state) => void Object.assign(state, { synced: false }))

/** Gives a session its row and, if it is a fork, its origin's journal. */
export const adopt = Effect.fnUntraced(function* (session: string) {
  const host = yield* Host
  const store = yield* Store
  if (yield* store.readSettings(session)) return
  yield* markUnsynced(session)
  const { origin, parent } = yield* host.readSession(session)
  if (!origin) {
    yield* store.createSession(session)
    if (parent !== undefined) yield* store.write(session, { add: [{ kind: "subagent", anchor: undefined }] })
    return
  }
  // Syncing the origin fills in the message times by which the fork's copies are matched. If the origin is gone, the
  // fork's list is rebuilt from its transcript.
  yield* Effect.ignore(sync(origin.session))
  const inherited = yield* store.readJournal(origin.session)
  const lastEntry = lastInherited(inherited, origin.time, yield* Clock.currentTimeMillis)
  yield* store.createSession(session, { origin: origin.session, lastEntry })
  yield* host.markAsOrigin(session).pipe(orReport(undefined))
})

/** Reads the whole transcript and reconciles the journal with it. */
export const sync: (session: string) => Task<{ readonly journal: Journal; readonly transcript: Transcript }> =
  Effect.fn("Timeline.sync")(function* (session: string) {
    const host = yield* Host
    const store = yield* Store
    const state = yield* syncStateOf(session)
    yield* adopt(session)
    // Read the journal first. An entry that is newer than the transcript would look as if its message was undone.
    const basis = yield* store.readJournal(session)
    const transcript = yield* host.readTranscript(session)
    let { update, journal: kept } = reconcile(basis, transcript)
    // Drop a list that cannot be decoded. `unrecordedLists` then restores it from the transcript.
    while (yield* isDamaged(kept)) {
      const damaged = currentEntry(kept)
      kept = kept.filter((entry) => entry !== damaged)
      host.report("A stored todo list was damaged, and was rebuilt from the conversation.")
    }
    const keptIDs = new Set(kept.map((entry) => entry.id))
    const drop = basis.filter((entry) => !keptIDs.has(entry.id))
    const add = unrecordedLists(kept, transcript)

    if (drop.length + add.length > 0) state.rewrites++
    const written =
      drop.length + update.length + add.length === 0
        ? Result.succeed(kept)
        : yield* Effect.result(store.write(session, { drop, update, add, ...(add.length > 0 && { basis }) }))
    state.synced = Result.isSuccess(written)
    if (Result.isSuccess(written)) return { journal: written.success, transcript }
    if (written.failure.reason === "conflict") return yield* written.failure
    // Go on with what we could read: the provider may reject a request that lacks the earlier reminders.
    host.report(written.failure.message)
    return { journal: kept, transcript }
  }, retryOnConflict)

/** The journal, after a sync if it cannot be trusted as it is. */
export const syncIfInDoubt = Effect.fnUntraced(function* (session: string) {
  const journal = yield* (yield* Store).readJournal(session)
  return (yield* isTrusted(session, journal)) ? journal : (yield* sync(session)).journal
})

export interface SyncedStep {
  readonly journal: Journal
  /** The step's messages, without those that another plugin added to the request. */
  readonly messages: ReadonlyArray<Message>
  /** False if the transcript could not be read, and an undo may have changed the list. */
  readonly listIsCertain: boolean
}

/** Returns the journal for a step. A sync is slow, so it is done only if the step's messages leave a doubt. */
export const syncForStep = Effect.fnUntraced(function* ({ session, purpose, ...step }: Step) {
  const state = yield* syncStateOf(session)
  const stored = (): ReadonlyArray<Message> =>
    state.unstored.size === 0 ? step.messages : step.messages.filter(({ id }) => !state.unstored.has(id))
  let journal = yield* (yield* Store).readJournal(session)
  let messages = stored()
  const grew = state.checkpoint !== undefined && onlyGrew(state.checkpoint, journal, messages, state.promptsSinceStep)
  if (!grew || purpose === "compaction") state.rewrites++

  // A compaction is about to hide these messages, so now is the last chance to look them up.
  if (purpose !== "step" || !grew || !(yield* isTrusted(session, journal))) {
    state.synced = false
    const synced = yield* sync(session).pipe(orReport(undefined))
    if (!synced) return { journal, messages, listIsCertain: messagesConfirmList(journal, messages) }
    state.unstored = new Set(step.messages.map(({ id }) => id)).difference(
      new Set(synced.transcript.map(({ id }) => id)),
    )
    messages = stored()
    journal = synced.journal
  }
  if (purpose === "step") Object.assign(state, { checkpoint: checkpointAt(journal, messages), promptsSinceStep: 0 })
  return { journal, messages, listIsCertain: true }
})

export function checkpointAt(journal: Journal, messages: ReadonlyArray<Message>): Checkpoint {
  return { messages: messages.length, lastMessage: messages.at(-1)?.id, lastEntry: journal.at(-1)?.id ?? 0 }
}

/** Whether the conversation has only grown since the checkpoint, and the journal has grown to match. */
export function onlyGrew(
  since: Checkpoint,
  journal: Journal,
  messages: ReadonlyArray<Message>,
  promptsSeen: number,
): boolean {
  if (messages[since.messages - 1]?.id !== since.lastMessage) return false
  const newMessages = messages.slice(since.messages)
  const newEntries = journal.slice(journal.findLastIndex((entry) => entry.id <= since.lastEntry) + 1)
  const modelLists = newEntries.filter((entry) => entry.kind === "list" && entry.author === "model")
  const listed = new Set(modelLists.map((entry) => entry.anchor?.message))
  const called = new Set(newMessages.filter((message) => message.hasTodoCall).map((message) => message.id))

  const listsMatchCalls = listed.size === called.size && called.isSubsetOf(listed)
  const entriesHaveMessages = newEntries.every(
    ({ anchor }) => !anchor || messages.findLast((message) => message.id === anchor.message),
  )
  // A user message that no prompt announced may be one that another plugin added to this request alone.
  const promptsWereSeen = newMessages.filter((message) => message.role === "user").length <= promptsSeen
  return listsMatchCalls && entriesHaveMessages && promptsWereSeen
}

/** Whether the step's own messages show that the current list is right, for when the transcript cannot be read. */
function messagesConfirmList(journal: Journal, messages: ReadonlyArray<Message>): boolean {
  const anchor = currentEntry(journal)?.anchor
  const position = messages.findLastIndex((message) => message.id === anchor?.message)
  return (!anchor || position >= 0) && !messages.slice(position + 1).some((message) => message.hasTodoCall)
}

/** Notes that a summary is about to hide the messages of every entry so far. */
export const markCompaction = Effect.fnUntraced(function* (session: string, lastMessage: string) {
  yield* markUnsynced(session)
  yield* (yield* Store).write(session, { add: [{ kind: "compacting", anchor: { message: lastMessage } }] })
})

/** Whether the journal can be used without a sync. If a synced session has no row, the database was replaced. */
const isTrusted = Effect.fnUntraced(function* (session: string, journal: Journal) {
  if (!(yield* syncStateOf(session)).synced) return false
  return journal.length > 0 ? !(yield* isDamaged(journal)) : (yield* (yield* Store).readSettings(session)) !== undefined
})

function isDamaged(journal: Journal): Task<boolean, StoreError> {
  const current = currentEntry(journal)
  return current ? Store.use((store) => Effect.map(store.readList(current), (list) => !list)) : Effect.succeed(false)
}
