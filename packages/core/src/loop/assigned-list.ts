// A session of `opencode-todo run` gets its list in its first message, which reaches it wherever the host's server runs.
// The list is not linked to the plan: the session must not be led on to other items, and only the command ticks boxes.
// Nor is it one of the project's, since it stays as the model left it, whatever the checks then prove.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { editList } from "../edit/edit-list.ts"
import { turnOf } from "../host/turn.ts"
import { linkedList } from "../list/follow.ts"
import { unlinked } from "../list/linked.ts"
import { readPlan } from "../markdown/plan.ts"
import { Store } from "../storage/store.ts"
import { checklistIn, isFromRun } from "../text/run.ts"

export const takeAssignedList = Effect.fnUntraced(function* (session: string, message: string) {
  Object.assign(yield* turnOf(session), { isAssigned: isFromRun(message) })
  const checklist = checklistIn(message)
  const plan = checklist && Result.getOrUndefined(readPlan(checklist))
  if (!plan) return
  yield* (yield* Store).write(session, { add: [{ kind: "subagent", anchor: undefined }] })
  const assigned = { list: unlinked(linkedList("", plan.items)), startsNext: true }
  yield* editList(session, { author: "plugin" }, (list) => Result.succeed(list.items.length > 0 ? { list } : assigned))
})
