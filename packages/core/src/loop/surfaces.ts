// Whether a person is watching a session. Where the host cannot say, our own terminal interface does: it asks for the
// list of each session that it shows.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import { orReport, type Task } from "../host/faults.ts"
import { Host, type Surface } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import { Store } from "../storage/store.ts"

interface Audience {
  readonly surface: Surface
  /** The session is a subagent's, and answers to its parent. */
  readonly isChild: boolean
}

export const watchersOf = perSession((): { audience?: Audience; isShown?: true } => ({}))

export class Surfaces extends Context.Service<Surfaces>()("opencode-plugin-todo/Surfaces", {
  make: Effect.gen(function* () {
    const host = yield* Host
    const store = yield* Store
    let connected = false

    /** An interface is connected, and shows this session if one is given. */
    const noteInterface = Effect.fnUntraced(function* (session: string | undefined) {
      connected = true
      if (session) (yield* watchersOf(session)).isShown = true
    })

    /** An interface sends a new session's first prompt at once, so we wait briefly for it to say that it shows it. */
    const isShown = (session: string): Task<boolean, never> =>
      Effect.repeat(
        Effect.map(watchersOf(session), (state) => state.isShown === true),
        { until: (shown) => shown || !connected, times: 25, schedule: Schedule.spaced(20) },
      )

    const storedSurface = Effect.fnUntraced(function* (session: string | undefined) {
      if (session === undefined) return undefined
      return (yield* Effect.orElseSucceed(store.readSettings(session), () => undefined))?.surface
    })

    /** Decided once for a session, so that its system prompt never changes under a cache. */
    const audienceOf = Effect.fnUntraced(function* (session: string) {
      const state = yield* watchersOf(session)
      if (state.audience) return state.audience
      const info = yield* host.readSession(session).pipe(orReport(undefined))
      const surface =
        (host.options.surface === "auto" ? undefined : host.options.surface) ??
        (yield* storedSurface(session)) ??
        (yield* storedSurface(info?.origin?.session ?? info?.parent)) ??
        ((info?.attended ?? (yield* isShown(session))) ? "interactive" : "headless")
      const audience: Audience = { surface, isChild: info?.parent !== undefined }
      if (info) state.audience = audience
      return audience
    })

    return { audienceOf, noteInterface }
  }),
}) {
  static readonly layer = Layer.effect(Surfaces, Surfaces.make)
}
