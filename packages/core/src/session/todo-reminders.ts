// The second pass before a step: add at most one new reminder, and record it if it must be sent again.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { isOpen } from "../list/readiness.ts"
import type { NewEntry } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"
import { decide, isMidTurn, type Situation } from "./decide.ts"
import { orReport } from "./faults.ts"
import { Host, type Part } from "./host.ts"
import { isTimeToLook, lastSight } from "./pace.ts"
import { Records } from "./records.ts"
import { SessionStates } from "./state.ts"

export class TodoReminders extends Context.Service<
  TodoReminders,
  { add(session: string, situation: Situation): Effect.Effect<ReadonlyArray<Part>, StoreError> }
>()("opencode-plugin-todo/TodoReminders") {
  static readonly layer = Layer.effect(
    TodoReminders,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const states = yield* SessionStates
      const records = yield* Records

      /** Only the transcript tells, so it is read once in `staleAfter` steps, and not if they have only read. */
      const lookForChanges = Effect.fnUntraced(function* (session: string, situation: Situation) {
        const { options, messages, journal, list } = situation
        const state = states.of(session)
        const restates = options.reminder.mode !== "off" && list.items.some(isOpen)
        const sight = state.mayHaveChangedFiles && restates && isMidTurn(situation) && lastSight(messages, journal)
        if (!sight || !isTimeToLook(options, sight)) return undefined
        state.mayHaveChangedFiles = false
        // A todo call's own step may go on to change files.
        const unseen = messages.slice(sight.kind === "call" ? sight.position : sight.position + 1)
        return yield* records.untickedWork(session, journal, unseen).pipe(orReport(host, undefined))
      })

      const add = Effect.fnUntraced(function* (session: string, situation: Situation) {
        const part = decide(situation, yield* lookForChanges(session, situation))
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
