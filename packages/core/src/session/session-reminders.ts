// The first pass before a step: put back, byte for byte, what this session was sent earlier.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Store, type StoreError } from "../todo/store.ts"
import type { Entry } from "../todo/tables.ts"
import { decide, type Situation } from "./decide.ts"
import { Host, lastReply, type Part, type Step } from "./host.ts"
import { latest, untold } from "./journal.ts"
import type { Surface } from "./surfaces.ts"
import { Timeline } from "./timeline.ts"

export interface Restored {
  readonly parts: ReadonlyArray<Part>
  readonly situation: Situation
}

export class SessionReminders extends Context.Service<
  SessionReminders,
  { restore(step: Step, surface: Surface): Effect.Effect<Restored, StoreError> }
>()("opencode-plugin-todo/SessionReminders") {
  static readonly layer = Layer.effect(
    SessionReminders,
    Effect.gen(function* () {
      const { options } = yield* Host
      const store = yield* Store
      const timeline = yield* Timeline
      const { mode } = options.reminder

      /**
       * The reply that showed the cost was written over a request that held an every-step part, and its reasoning or
       * cache depends on that part. Nothing of it was stored, so it is worked out again, and kept from now on.
       */
      const switchOver = (step: Step, situation: Situation, served: boolean): Effect.Effect<Situation, StoreError> =>
        store.write((tables) => {
          const reply = lastReply(step.messages)
          const later = untold(situation.journal)
          const journal = situation.journal.filter(
            (entry) => entry.message !== step.messages[reply]?.id && !later.includes(entry),
          )
          const messages = step.messages.slice(0, Math.max(reply, 0))
          const last = served && decide({ ...situation, messages, journal, list: tables.list(latest(journal)) })
          if (last) tables.add(step.session, { kind: "reminder", message: last.message, text: last.text })
          tables.update(step.session, { appendOnly: true })
          return { ...situation, appendOnly: true, journal: tables.entries(step.session) }
        })

      const restore = Effect.fnUntraced(function* (step: Step, surface: Surface) {
        const journal = yield* timeline.at(step)
        const { row, list } = yield* store.read((tables) => ({
          row: tables.session(step.session),
          list: tables.list(latest(journal)),
        }))
        // With reminders off there may still be a nudge or news of an edit, placed as `auto` would place it.
        const adaptive = mode === "auto" || mode === "off"
        const appendOnly = adaptive ? row?.appendOnly === true : mode === "append-only"
        let situation: Situation = {
          options,
          surface,
          tools: step.tools,
          messages: step.messages,
          journal,
          list,
          appendOnly,
        }
        if (adaptive && !appendOnly && (yield* rewritingCosts(step)))
          situation = yield* switchOver(step, situation, Boolean(row?.surface))
        if (!row?.surface) yield* Effect.ignore(store.write((tables) => tables.update(step.session, { surface })))
        const parts = situation.journal.filter(
          (entry): entry is Entry & Part =>
            entry.kind === "handoff" || (entry.kind === "reminder" && situation.appendOnly),
        )
        return { parts, situation }
      })

      return SessionReminders.of({ restore })
    }),
  )
}

/** About 2,000 tokens. */
const LONG_TURN_BYTES = 8000

/** Many local servers keep a cache without reporting it, so a long turn counts as if it had been cached. */
function rewritingCosts({ messages, cached, bytesAfter }: Step): Effect.Effect<boolean> {
  const answered = messages.slice(0, Math.max(lastReply(messages), 0))
  const carrier = answered.findLast((message) => message.role === "user")
  const longTurn = carrier !== undefined && bytesAfter(carrier.id) > LONG_TURN_BYTES
  return longTurn || messages.some((message) => message.reasoning) ? Effect.succeed(true) : cached
}
