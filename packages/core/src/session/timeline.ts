// Keeps each session's journal true to its transcript. Undo, fork and compaction are read off the transcript instead
// of being followed as events, so a missed event or a killed host changes nothing.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import { Recent } from "../recent.ts"
import { Store, type StoreError } from "../todo/store.ts"
import { Host, type Past, type Step } from "./host.ts"
import {
  type Checkpoint,
  type Journal,
  latest,
  nextRank,
  type Reconciled,
  reconcile,
  reconciled,
  undisturbed,
  unrecorded,
} from "./journal.ts"

type Comparison = Reconciled & { readonly known: Journal; readonly history: ReadonlyArray<Past> }

export class Timeline extends Context.Service<
  Timeline,
  {
    /** Gives a session its row and, if it is a fork, its origin's journal. */
    adopt(session: string): Effect.Effect<void, StoreError>
    /** Reads the whole transcript and reconciles the journal with it. */
    sync(session: string): Effect.Effect<ReadonlyArray<Past>, StoreError>
    /** The journal for a step. The transcript is read only if the step's own messages leave a doubt. */
    at(step: Step): Effect.Effect<Journal, StoreError>
    /** Syncs a session whose last step could not. */
    ready(session: string): Effect.Effect<void, StoreError>
  }
>()("opencode-plugin-todo/Timeline") {
  static readonly layer = Layer.effect(
    Timeline,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const checked = new Recent<Checkpoint>()

      const adopt = Effect.fnUntraced(function* (session: string): Effect.fn.Return<void, StoreError> {
        if (yield* store.read((tables) => tables.session(session))) return
        const { origin } = yield* host.session(session)
        // Syncing looks up the times that copies are matched by. The origin may be gone, and the transcript must do.
        if (origin) yield* Effect.ignoreCause(sync(origin.session))
        yield* store.write((tables) => tables.create(session, host.owner, origin))
        if (origin) yield* host.claim(session)
      })

      const compare = Effect.fnUntraced(function* (session: string): Effect.fn.Return<Comparison, StoreError> {
        yield* adopt(session)
        // Read first: an entry written meanwhile may hang from a message that this history does not have yet.
        const known = yield* store.read((tables) => tables.entries(session))
        const history = yield* host.history(session)
        return { known, history, ...reconcile(known, history) }
      })

      const record = (
        session: string,
        { known, history, dropped, moved }: Comparison,
      ): Effect.Effect<void, StoreError> => {
        if (dropped.length + moved.length + unrecorded(known, history).length === 0) return Effect.void
        return store.write((tables) => {
          for (const entry of dropped) tables.drop(entry)
          for (const { entry, to } of moved) tables.move(entry, { message: to.id, time: to.time })
          const journal = tables.entries(session)
          const rank = nextRank(journal)
          for (const [offset, { message, items }] of unrecorded(journal, history).entries())
            tables.add(session, { kind: "model", message: message.id, time: message.time, rank: rank + offset, items })
        })
      }

      const sync = Effect.fnUntraced(function* (session: string) {
        const comparison = yield* compare(session)
        yield* record(session, comparison)
        return comparison.history
      })

      const at = Effect.fnUntraced(function* (step: Step) {
        const last = checked.get(step.session)
        checked.delete(step.session)
        const read = store.read((tables) => tables.entries(step.session))
        let journal = yield* read
        // Compaction is about to hide these messages, so now is the last chance to look them up.
        if (step.side || !last || !undisturbed(journal, step.messages, last)) {
          const comparison = yield* compare(step.session)
          const recorded = yield* Effect.result(record(step.session, comparison))
          // A database that can only be read still knows what was sent, and a request without that may be rejected.
          if (Result.isFailure(recorded)) {
            host.report(recorded.failure.message)
            return reconciled(comparison.known, comparison)
          }
          const shown = latest(journal)?.id
          journal = yield* read
          const current = latest(journal)
          if (current?.id !== shown)
            yield* host.publish(step.session, yield* store.read((tables) => tables.list(current)))
        }
        if (!step.side) checked.set(step.session, { message: step.messages.at(-1)?.id, entry: journal.at(-1)?.id ?? 0 })
        return journal
      })

      const ready = (session: string): Effect.Effect<void, StoreError> =>
        Effect.suspend(() => (checked.has(session) ? Effect.void : Effect.asVoid(sync(session))))

      return Timeline.of({ adopt, sync, at, ready })
    }),
  )
}
