// The second pass before a step: add at most one new reminder, and record it if it must be sent again.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { NewEntry } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"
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
        const part = decide(situation)
        if (!part) return []
        const records: Array<NewEntry> = []
        if (situation.appendOnly) records.push({ kind: "reminder", anchor: { message: part.message }, text: part.text })
        if (situation.news)
          records.push({ kind: "told", anchor: { message: situation.messages.at(-1)?.id ?? part.message } })
        // Recorded before it is sent: a part that could not be replayed would rewrite history at the next step.
        if (records.length > 0) yield* store.write(session, { add: records })
        return [part]
      })

      return TodoReminders.of({ add })
    }),
  )
}
