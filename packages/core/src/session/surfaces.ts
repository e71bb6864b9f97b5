// Whether a person is watching a session. Where the host cannot say, our own terminal interface does: it asks for the
// list of each session that it shows.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import { Recent } from "../recent.ts"
import { Store } from "../todo/store.ts"
import { Host } from "./host.ts"

export type Surface = "interactive" | "headless"

export interface Standing {
  readonly surface: Surface
  readonly child: boolean
}

export class Surfaces extends Context.Service<
  Surfaces,
  {
    /** Decided once for a session, so that its system prompt never changes under a cache. */
    of(session: string): Effect.Effect<Standing>
    /** An interface is connected, and shows this session if one is given. */
    watch(session: string | undefined): void
  }
>()("opencode-plugin-todo/Surfaces") {
  static readonly layer = Layer.effect(
    Surfaces,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const decided = new Recent<Standing>()
      const watched = new Recent<true>()
      let connected = false

      /** An interface opens a new session and sends its first prompt at once, so its word may be a moment behind. */
      const shown = (session: string): Effect.Effect<boolean> =>
        Effect.repeat(
          Effect.sync(() => watched.has(session)),
          { until: (seen) => seen || !connected, times: 25, schedule: Schedule.spaced(20) },
        )

      const stored = (session: string | undefined): Effect.Effect<Surface | undefined> =>
        store
          .read((tables) => (session && tables.session(session)?.surface) || undefined)
          .pipe(Effect.orElseSucceed(() => undefined))

      const of = Effect.fnUntraced(function* (session: string): Effect.fn.Return<Standing> {
        const known = decided.get(session)
        if (known) return known
        const { parent, origin, attended } = yield* host.session(session)
        const surface =
          (host.options.surface === "auto" ? undefined : host.options.surface) ??
          (yield* stored(session)) ??
          (yield* stored(origin?.session ?? parent)) ??
          ((attended ?? (yield* shown(session))) ? "interactive" : "headless")
        const standing: Standing = { surface, child: parent !== undefined }
        decided.set(session, standing)
        return standing
      })

      const watch = (session: string | undefined): void => {
        connected = true
        if (session) watched.set(session, true)
      }

      return Surfaces.of({ of, watch })
    }),
  )
}
