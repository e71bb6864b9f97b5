// The second pass before a step: add at most one new reminder, and record it if it must be sent again.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Store, type StoreError } from "../todo/store.ts"
import { decide, type Situation } from "./decide.ts"
import type { Part } from "./host.ts"

export class TodoReminders extends Context.Service<
  TodoReminders,
  { add(session: string, situation: Situation): Effect.Effect<ReadonlyArray<Part>, StoreError> }
>()("opencode-plugin-todo/TodoReminders") {
  static readonly layer = Layer.effect(
    TodoReminders,
    Effect.gen(function* () {
      const store = yield* Store

      const add = Effect.fnUntraced(function* (session: string, situation: Situation) {
        const decision = decide(situation)
        if (!decision) return []
        const { message, text, edited } = decision
        // Recorded before it is sent: a part that could not be replayed would rewrite history at the next step.
        if (situation.appendOnly || edited)
          yield* store.write((tables) => {
            if (situation.appendOnly) tables.add(session, { kind: "reminder", message, text })
            if (edited) tables.add(session, { kind: "told", message: situation.messages.at(-1)?.id ?? message })
          })
        return [{ message, text }]
      })

      return TodoReminders.of({ add })
    }),
  )
}
