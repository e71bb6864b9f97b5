// Keeps each session's journal true to its transcript. Undo, fork and compaction are read off the transcript instead
// of being followed as events, so a missed event or a killed host changes nothing.
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import { type Fault, orReport, retryOnConflict } from "../host/faults.ts"
import { Host, type Message, type Step, type Transcript } from "../host/host.ts"
import { SessionStates } from "../host/state.ts"
import type { Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"
import { checkpointAt, messagesConfirmList, onlyGrew } from "./checkpoint.ts"
import { lastInherited } from "./fork.ts"
import { currentEntry } from "./journal.ts"
import { Lists } from "./lists.ts"
import { reconcile, unrecordedLists } from "./reconcile.ts"

export interface Synced {
  readonly journal: Journal
  readonly transcript: Transcript
}

export interface SyncedStep {
  readonly journal: Journal
  /** The step's messages, without those that another plugin added to the request. */
  readonly messages: ReadonlyArray<Message>
  /** False if the transcript could not be read, and an undo may have changed the list. */
  readonly listIsCertain: boolean
}

export class Timeline extends Context.Service<
  Timeline,
  {
    /** Gives a session its row and, if it is a fork, its origin's journal. */
    adopt(session: string): Effect.Effect<void, Fault>
    /** Reads the whole transcript and reconciles the journal with it. */
    sync(session: string): Effect.Effect<Synced, Fault>
    /** The journal, after a sync if there has been none or its list is damaged. */
    syncIfInDoubt(session: string): Effect.Effect<Journal, Fault>
    /** The journal for a step, after a sync if the step's own messages leave a doubt. */
    syncForStep(step: Step): Effect.Effect<SyncedStep, StoreError>
    /** Notes that a summary is about to hide the messages of every entry so far. */
    markCompaction(session: string, lastMessage: string): Effect.Effect<void, StoreError>
  }
>()("opencode-plugin-todo/Timeline") {
  static readonly layer = Layer.effect(
    Timeline,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const states = yield* SessionStates
      const lists = yield* Lists

      const isDamaged = (journal: Journal): Effect.Effect<boolean, StoreError> => {
        const current = currentEntry(journal)
        return current ? Effect.map(store.readList(current), (list) => !list) : Effect.succeed(false)
      }

      const adopt = Effect.fnUntraced(function* (session: string): Effect.fn.Return<void, Fault> {
        if (yield* store.readSettings(session)) return
        const { origin, parent } = yield* host.readSession(session)
        if (!origin) {
          yield* store.createSession(session)
          if (parent !== undefined) yield* store.write(session, { add: [{ kind: "subagent", anchor: undefined }] })
          return
        }
        // The sync looks up the times that copies are matched by. If the origin is gone, the transcript must do.
        yield* Effect.ignore(sync(origin.session))
        const inherited = yield* store.readJournal(origin.session)
        const lastEntry = lastInherited(inherited, origin.time, yield* Clock.currentTimeMillis)
        yield* store.createSession(session, { origin: origin.session, lastEntry })
        yield* host.markAsOrigin(session).pipe(orReport(host, undefined))
      })

      /** Leaves out the current list for as long as it cannot be decoded, so that the transcript's takes its place. */
      const withoutDamagedLists = Effect.fnUntraced(function* (journal: Journal) {
        let sound = journal
        while (yield* isDamaged(sound)) {
          const damaged = currentEntry(sound)
          sound = sound.filter((entry) => entry !== damaged)
          host.report("A stored todo list was damaged, and was rebuilt from the conversation.")
        }
        return sound
      })

      const sync: (session: string) => Effect.Effect<Synced, Fault> = Effect.fn("Timeline.sync")(function* (
        session: string,
      ) {
        yield* adopt(session)
        // Read first: an entry written meanwhile may hang from a message that this transcript does not have yet.
        const basis = yield* store.readJournal(session)
        const transcript = yield* host.readTranscript(session)
        const { update, journal: followed } = reconcile(basis, transcript)
        const kept = yield* withoutDamagedLists(followed)
        const keptIDs = new Set(kept.map((entry) => entry.id))
        const drop = basis.filter((entry) => !keptIDs.has(entry.id))
        const add = unrecordedLists(kept, transcript)

        const state = states.of(session)
        if (drop.length + add.length > 0) state.lastSnapshot = undefined
        const written =
          drop.length + update.length + add.length === 0
            ? Result.succeed(kept)
            : yield* Effect.result(store.write(session, { drop, update, add, ...(add.length > 0 && { basis }) }))
        state.synced = Result.isSuccess(written)
        if (Result.isFailure(written)) {
          if (written.failure.reason === "conflict") return yield* written.failure
          // A database that can only be read still knows what was sent, and a request without that may be rejected.
          host.report(written.failure.message)
          return { journal: kept, transcript }
        }
        const listChanged = currentEntry(written.success)?.id !== currentEntry(basis)?.id
        if (listChanged) yield* lists.publish(session, written.success)
        return { journal: written.success, transcript }
      }, retryOnConflict)

      const syncIfInDoubt = Effect.fnUntraced(function* (session: string) {
        const journal = yield* store.readJournal(session)
        const trusted = states.of(session).synced && !(yield* isDamaged(journal))
        return trusted ? journal : (yield* sync(session)).journal
      })

      const syncForStep = Effect.fnUntraced(function* ({ session, purpose, ...step }: Step) {
        const state = states.of(session)
        const { checkpoint, promptsSinceStep } = state
        let journal = yield* store.readJournal(session)
        let messages = storedOnly(step.messages, state.unstoredMessages)
        const grew = checkpoint !== undefined && onlyGrew(checkpoint, journal, messages, promptsSinceStep)
        // A compaction is about to hide these messages, so now is the last chance to look them up.
        const trusted = purpose === "step" && state.synced && grew && !(yield* isDamaged(journal))
        if (!grew || purpose === "compaction") state.lastSnapshot = undefined

        if (!trusted) {
          state.synced = false
          const synced = yield* sync(session).pipe(orReport(host, undefined))
          if (!synced) return { journal, messages, listIsCertain: messagesConfirmList(journal, messages) }
          const stored = new Set(synced.transcript.map((message) => message.id))
          state.unstoredMessages = new Set(step.messages.map((message) => message.id)).difference(stored)
          messages = storedOnly(step.messages, state.unstoredMessages)
          journal = synced.journal
        }

        if (purpose === "step")
          Object.assign(state, { checkpoint: checkpointAt(journal, messages), promptsSinceStep: 0 })
        return { journal, messages, listIsCertain: true }
      })

      const markCompaction = Effect.fnUntraced(function* (session: string, message: string) {
        states.of(session).synced = false
        yield* store.write(session, { add: [{ kind: "compacting", anchor: { message } }] })
      })

      return Timeline.of({ adopt, sync, syncIfInDoubt, syncForStep, markCompaction })
    }),
  )
}

function storedOnly(messages: ReadonlyArray<Message>, unstored: ReadonlySet<string>): ReadonlyArray<Message> {
  return unstored.size === 0 ? messages : messages.filter((message) => !unstored.has(message.id))
}
