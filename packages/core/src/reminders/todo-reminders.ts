// The second stage before a step: adds at most one new reminder, and stores it if it must be sent again.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Part } from "../host/host.ts"
import type { NewEntry } from "../storage/entry.ts"
import { Store, type StoreError } from "../storage/store.ts"
import { decide, type ReminderInput } from "./decide.ts"

export class TodoReminders extends Context.Service<
  TodoReminders,
  { add(session: string, input: ReminderInput): Effect.Effect<ReadonlyArray<Part>, StoreError> }
>()("opencode-plugin-todo/TodoReminders") {
  static readonly layer = Layer.effect(
    TodoReminders,
    Effect.gen(function* () {
      const store = yield* Store

      const add = Effect.fnUntraced(function* (session: string, input: ReminderInput) {
        const part = decide(input)
        if (!part) return []
        const entries: Array<NewEntry> = []
        if (input.appendOnly) entries.push({ kind: "reminder", anchor: { message: part.message }, text: part.text })
        if (input.outsideChanges)
          entries.push({ kind: "reported", anchor: { message: input.messages.at(-1)?.id ?? part.message } })
        // A reminder that was sent but not stored would be missing from the next request, and break the cache.
        if (entries.length > 0) yield* store.write(session, { add: entries })
        return [part]
      })

      return TodoReminders.of({ add })
    }),
  )
}
