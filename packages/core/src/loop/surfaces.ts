// Whether a person is watching a session. Where the host cannot say, our own terminal interface does: it asks for the
// list of each session that it shows.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import { orReport } from "../host/faults.ts"
import { Host } from "../host/host.ts"
import { SessionStates } from "../host/state.ts"
import { Store } from "../storage/store.ts"

export type Surface = "interactive" | "headless"

export interface Audience {
  readonly surface: Surface
  /** The session is a subagent's, and answers to its parent. */
  readonly isChild: boolean
}

export class Surfaces extends Context.Service<
  Surfaces,
  {
    /** Decided once for a session, so that its system prompt never changes under a cache. */
    audienceOf(session: string): Effect.Effect<Audience>
    /** An interface is connected, and shows this session if one is given. */
    noteInterface(session: string | undefined): void
  }
>()("opencode-plugin-todo/Surfaces") {
  static readonly layer = Layer.effect(
    Surfaces,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const states = yield* SessionStates
      let connected = false

      /** An interface opens a new session and sends its first prompt at once, so its word may be a moment behind. */
      const isShown = (session: string): Effect.Effect<boolean> =>
        Effect.repeat(
          Effect.sync(() => states.of(session).shown),
          { until: (shown) => shown || !connected, times: 25, schedule: Schedule.spaced(20) },
        )

      const storedSurface = Effect.fnUntraced(function* (session: string | undefined) {
        if (session === undefined) return undefined
        return (yield* Effect.orElseSucceed(store.readSettings(session), () => undefined))?.surface
      })

      const audienceOf = Effect.fnUntraced(function* (session: string): Effect.fn.Return<Audience> {
        const state = states.of(session)
        if (state.audience) return state.audience
        const info = yield* host.readSession(session).pipe(orReport(host, undefined))
        const surface =
          (host.options.surface === "auto" ? undefined : host.options.surface) ??
          (yield* storedSurface(session)) ??
          (yield* storedSurface(info?.origin?.session ?? info?.parent)) ??
          ((info?.attended ?? (yield* isShown(session))) ? "interactive" : "headless")
        const audience: Audience = { surface, isChild: info?.parent !== undefined }
        if (info) state.audience = audience
        return audience
      })

      const noteInterface = (session: string | undefined): void => {
        connected = true
        if (session) states.of(session).shown = true
      }

      return Surfaces.of({ audienceOf, noteInterface })
    }),
  )
}
