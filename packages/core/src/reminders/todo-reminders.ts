// The second pass before a step: add at most one new reminder, and record it if it must be sent again.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { orReport } from "../host/faults.ts"
import { Host, type Part } from "../host/host.ts"
import type { NewEntry } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"
import { decide, isTimeToLook, type ReminderInput } from "./decide.ts"
import { UntickedWork } from "./unticked.ts"

export class TodoReminders extends Context.Service<
  TodoReminders,
  { add(session: string, situation: ReminderInput): Effect.Effect<ReadonlyArray<Part>, StoreError> }
>()("opencode-plugin-todo/TodoReminders") {
  static readonly layer = Layer.effect(
    TodoReminders,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const untickedWork = yield* UntickedWork

      const add = Effect.fnUntraced(function* (session: string, situation: ReminderInput) {
        const changed = isTimeToLook(situation)
          ? yield* untickedWork.look(session, situation.journal).pipe(orReport(host, undefined))
          : undefined
        const part = decide(situation, changed)
        if (!part) return []
        const entries: Array<NewEntry> = []
        if (situation.appendOnly) entries.push({ kind: "reminder", anchor: { message: part.message }, text: part.text })
        if (situation.news)
          entries.push({ kind: "told", anchor: { message: situation.messages.at(-1)?.id ?? part.message } })
        // Recorded before it is sent: a part that could not be replayed would rewrite history at the next step.
        if (entries.length > 0) yield* store.write(session, { add: entries })
        return [part]
      })

      return TodoReminders.of({ add })
    }),
  )
}
