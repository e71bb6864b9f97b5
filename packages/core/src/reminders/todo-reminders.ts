// The second stage before a step: adds at most one new reminder, and stores it if it must be sent again.

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { orReport, type Task } from "../host/faults.ts"
import type { Part } from "../host/host.ts"
import type { NewEntry } from "../storage/entry.ts"
import { Store, type StoreError } from "../storage/store.ts"
import { scanChangedFiles } from "./changed-files.ts"
import { decide, isTimeToScan, type ReminderInput } from "./decide.ts"

export class TodoReminders extends Context.Service<
  TodoReminders,
  { add(session: string, input: ReminderInput): Task<ReadonlyArray<Part>, StoreError> }
>()("opencode-plugin-todo/TodoReminders") {
  static readonly layer = Layer.effect(
    TodoReminders,
    Effect.gen(function* () {
      const store = yield* Store

      const add = Effect.fnUntraced(function* (session: string, input: ReminderInput) {
        const changed = isTimeToScan(input)
          ? yield* scanChangedFiles(session, input.journal).pipe(orReport(undefined))
          : undefined
        const part = decide(input, changed)
        if (!part) return []
        const entries: Array<NewEntry> = []
        if (input.appendOnly) entries.push({ kind: "reminder", anchor: { message: part.message }, text: part.text })
        if (input.outsideChanges)
          entries.push({ kind: "reported", anchor: { message: input.messages.at(-1)?.id ?? part.message } })
        // Store it before sending it. If it were sent but not stored, the next request would change what the model has
        // seen.
        if (entries.length > 0) yield* store.write(session, { add: entries })
        return [part]
      })

      return TodoReminders.of({ add })
    }),
  )
}
