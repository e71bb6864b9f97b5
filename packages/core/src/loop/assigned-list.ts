// A session of `opencode-todo run` gets its job as its list. The list is not linked to the plan: the session must not be
// led on to other items, and only the command ticks boxes. Nor is it one of the project's lists, since it stays as the
// model left it, whatever the checks then prove.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { editList } from "../edit/edit-list.ts"
import { turnOf } from "../host/turn.ts"
import { linkedList } from "../list/follow.ts"
import { unlinked } from "../list/linked.ts"
import { readPlan } from "../markdown/plan.ts"
import { Store } from "../storage/store.ts"

/** What comes with a run's message. Only the first message of a job that needs ticks has a checklist. */
export interface Assigned {
  readonly checklist?: string | undefined
}

export const takeAssignedList = Effect.fnUntraced(function* (session: string, assigned: Assigned | undefined) {
  Object.assign(yield* turnOf(session), { isAssigned: assigned !== undefined })
  if (!assigned) return
  yield* (yield* Store).write(session, { add: [{ kind: "subagent", anchor: undefined }] })
  const plan = Result.getOrUndefined(readPlan(assigned.checklist ?? ""))
  if (!plan) return
  const first = { list: unlinked(linkedList("", plan.items)), startsNext: true }
  yield* editList(session, { author: "plugin" }, (list) => Result.succeed(list.items.length > 0 ? { list } : first))
})
