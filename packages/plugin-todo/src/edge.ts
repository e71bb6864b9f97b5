// The one place where Effect is run. Whatever a hook does, the host gets control back soon and gets no exception.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Schema from "effect/Schema"
import type { Decoded } from "#core/options"
import { Recent } from "#core/recent"
import { Host } from "#core/session/host"
import { type Applied, type Call, Lists } from "#core/session/lists"
import { type Core, layer, SessionRunLoop } from "#core/session/run-loop"
import { Surfaces } from "#core/session/surfaces"
import { notSaved } from "#core/text"
import { defaultPath } from "#core/todo/database"
import { Refusal } from "#core/todo/item"
import { Store } from "#core/todo/store"
import { UserEdit } from "#core/todo/user-edit"
import type { Answer } from "./protocol.ts"

const PATIENCE = 5000

export type Loop = SessionRunLoop["Service"]
export type Adapter = Omit<Host["Service"], "options">

export interface Edge {
  /** Runs a hook's work. A fault or a timeout is reported once, and gives `undefined`. */
  run<A>(work: (loop: Loop) => Effect.Effect<A, unknown, Core>): Promise<A | undefined>
  /** The same, for a hook that gives nothing back. */
  hook(work: (loop: Loop) => Effect.Effect<unknown, unknown>): Promise<void>
  /**
   * Applies a tool call as the host is about to run it, which is the only moment that calls reach us in order. Rejects
   * with the text that the model is to read.
   */
  apply(callID: string, call: Call): Promise<Applied | undefined>
  /** Hands over what `apply` made of a call, once. */
  take(session: string, callID: string): Applied | undefined
  answer(question: unknown): Promise<Answer>
  /** Reports the wrong options, once. */
  reportOptions(): void
  close(): Promise<void>
}

const decodeQuestion = Schema.decodeUnknownEffect(
  Schema.Struct({
    session: Schema.optional(Schema.String),
    undoneAt: Schema.optional(Schema.Finite),
    edit: Schema.optional(UserEdit),
  }),
)

export function connect(
  { options, problems }: Decoded,
  adapter: Adapter,
  { patience = PATIENCE, path = defaultPath() }: { readonly patience?: number; readonly path?: string } = {},
): Edge {
  const reported = new Recent<true>()
  const report = (message: string): void => {
    if (reported.has(message)) return
    reported.set(message, true)
    adapter.report(message)
  }
  const runtime = ManagedRuntime.make(
    Layer.provide(layer, [Layer.succeed(Host, { ...adapter, options, report }), Store.layer(path)]),
  )
  const applied = new Recent<Applied>()
  const running = new Set<Promise<unknown>>()
  const problem = problems.join(" ") || undefined

  const settle = <A, B>(work: Effect.Effect<A, unknown, Core>, otherwise: (error: Error) => B): Promise<A | B> => {
    const promise = runtime
      .runPromise(
        work.pipe(
          Effect.timeoutOrElse({
            duration: patience,
            orElse: () => Effect.fail(new Error("The host did not answer in time.")),
          }),
          Effect.catchCause((cause) => Effect.fail(Cause.squash(cause))),
        ),
      )
      .catch((thrown: unknown) => {
        const error = thrown instanceof Error ? thrown : new Error(JSON.stringify(thrown))
        if (!(error instanceof Refusal)) report(error.message)
        return otherwise(error)
      })
      .finally(() => running.delete(promise))
    running.add(promise)
    return promise
  }

  const reply = Effect.fnUntraced(function* (question: unknown) {
    const { session, undoneAt, edit } = yield* decodeQuestion(question)
    const lists = yield* Lists
    const surfaces = yield* Surfaces
    surfaces.watch(session)
    if (!session) return { problem }
    if (!options.hud) return {}
    if (edit) return { list: yield* lists.edit(session, edit, undoneAt) }
    // An interface may show a new session before the host has stored it.
    return { list: yield* lists.view(session, undoneAt).pipe(Effect.catchDefect(() => Effect.undefined)) }
  })

  return {
    run: (work) => settle(SessionRunLoop.use(work), () => undefined),
    hook: async (work) => void (await settle(SessionRunLoop.use(work), () => undefined)),
    apply: async (callID, call) => {
      const outcome = await settle(
        SessionRunLoop.use((loop) => loop.onCall(call)),
        (error) => error,
      )
      if (outcome instanceof Error)
        throw new Error(outcome instanceof Refusal ? outcome.message : notSaved(outcome.message))
      if (outcome) applied.set(`${call.session} ${callID}`, outcome)
      return outcome
    },
    take: (session, callID) => {
      const outcome = applied.get(`${session} ${callID}`)
      applied.delete(`${session} ${callID}`)
      return outcome
    },
    answer: async (question) => {
      const { list, problem }: Omit<Answer, "hud"> = await settle(reply(question), (error) => ({
        problem: error.message,
      }))
      return { hud: options.hud, ...(list && { list }), ...(problem && { problem }) }
    },
    reportOptions: () => problem && report(problem),
    close: async () => {
      // A command such as `opencode session delete` exits right after its event.
      await Promise.all(running)
      await runtime.dispose()
    },
  }
}
