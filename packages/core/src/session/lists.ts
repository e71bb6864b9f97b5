// Reading and editing a session's list, for the model and for the user.
import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import * as text from "../text.ts"
import { apply, clashes, type Edit } from "../todo/edit.ts"
import { type List, Refusal, type ToolName } from "../todo/item.ts"
import { repair } from "../todo/repair.ts"
import { type Snapshot, snapshot } from "../todo/snapshot.ts"
import { Store, type StoreError } from "../todo/store.ts"
import { applyUserEdit, type UserEdit } from "../todo/user-edit.ts"
import { Host } from "./host.ts"
import { before, latest, nextRank, untold } from "./journal.ts"
import { Timeline } from "./timeline.ts"

export interface Call {
  readonly session: string
  /** The assistant message that made the call. Call ids are no key: some providers repeat them. */
  readonly message: string
  readonly tool: ToolName
  readonly input: unknown
}

export interface Applied {
  readonly edit: Edit
  readonly list: List
  /** The result for the model, and the metadata to store with it. */
  readonly output: string
  readonly metadata: Snapshot
}

export class Lists extends Context.Service<
  Lists,
  {
    /** Applies a tool call. A session's calls apply in the order in which they arrive here. */
    call(call: Call): Effect.Effect<Applied, Refusal | StoreError>
    /** The list as the last step and its calls left it. */
    current(session: string): Effect.Effect<List, StoreError>
    /** The list as the user should see it; `undoneAt` is the time of the first message under a staged undo. */
    view(session: string, undoneAt?: number): Effect.Effect<List, StoreError>
    edit(session: string, edit: UserEdit, undoneAt?: number): Effect.Effect<List, Refusal | StoreError>
  }
>()("opencode-plugin-todo/Lists") {
  static readonly layer = Layer.effect(
    Lists,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const timeline = yield* Timeline
      const inOrder = queues()

      const read = (session: string, undoneAt?: number): Effect.Effect<List, StoreError> =>
        store.read((tables) => tables.list(latest(before(tables.entries(session), undoneAt))))

      const call = Effect.fnUntraced(function* ({ session, message, tool, input }: Call) {
        const edit = yield* Effect.fromResult(repair(tool, input))
        yield* timeline.ready(session)
        const outcome = yield* store.write((tables) => {
          const journal = tables.entries(session)
          const last = latest(journal)
          const old = tables.list(last)
          const [news] = untold(journal)
          const seen = news && tables.list(latest(journal.filter((entry) => entry.id < news.id)))
          if (seen && clashes(seen, old, edit)) return Result.fail(new Refusal({ message: text.overtaken(old) }))
          const next = apply(old, edit)
          if (Result.isFailure(next))
            return Result.fail(new Refusal({ message: text.refused(next.failure.message, edit.action) }))
          if (last?.kind === "model" && last.message === message) tables.drop(last)
          tables.add(session, { kind: "model", message, rank: nextRank(journal), items: next.success })
          const output = text.result(old, next.success, edit.action === "list")
          return Result.succeed({ edit, list: next.success, output, metadata: snapshot(next.success) })
        })
        const applied = yield* Effect.fromResult(outcome)
        yield* host.publish(session, applied.list)
        return applied
      })

      const edit = Effect.fnUntraced(function* (session: string, edit: UserEdit, undoneAt?: number) {
        const history = yield* timeline.sync(session)
        yield* host.claim(session)
        const reply = history.findLast(
          (message) => message.role !== "user" && message.time < (undoneAt ?? Number.POSITIVE_INFINITY),
        )
        const outcome = yield* store.write((tables) => {
          const last = latest(before(tables.entries(session), undoneAt))
          const next = applyUserEdit(tables.list(last), edit)
          const anchor = reply
            ? { message: reply.id, time: reply.time }
            : { message: last?.message ?? "", time: last?.time ?? 0 }
          if (Result.isSuccess(next))
            tables.add(session, { kind: "user", ...anchor, rank: last?.rank ?? 0, items: next.success })
          return next
        })
        const list = yield* Effect.fromResult(outcome)
        yield* host.publish(session, list)
        return list
      })

      return Lists.of({
        call: (request) => inOrder(request.session, call(request)),
        current: (session) => Effect.andThen(timeline.ready(session), read(session)),
        view: (session, undoneAt) => Effect.andThen(timeline.sync(session), read(session, undoneAt)),
        edit: (session, change, undoneAt) => inOrder(session, edit(session, change, undoneAt)),
      })
    }),
  )
}

/** First come, first served for each key. A semaphore would let a newcomer overtake a waiter. */
function queues(): <A, E>(key: string, work: Effect.Effect<A, E>) => Effect.Effect<A, E> {
  const tails = new Map<string, Deferred.Deferred<void>>()
  return (key, work) =>
    Effect.suspend(() => {
      const ahead = tails.get(key)
      const done = Deferred.makeUnsafe<void>()
      tails.set(key, done)
      const leave = Effect.suspend(() => {
        if (tails.get(key) === done) tails.delete(key)
        return Deferred.succeed(done, undefined)
      })
      return Effect.ensuring(ahead ? Effect.andThen(Deferred.await(ahead), work) : work, leave)
    })
}
