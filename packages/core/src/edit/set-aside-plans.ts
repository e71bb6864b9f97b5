// A linked plan that a side list has set aside is still watched, and comes back when that list is finished.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { readFileEdits, withFileEdits } from "../files/linked-files.ts"
import { announceDoubt } from "../files/problems.ts"
import { enqueue } from "../host/memory.ts"
import { currentList } from "../journal/lists.ts"
import { isOwed } from "../list/readiness.ts"
import { same } from "../list/same.ts"
import { readSetAside, returnsByItself } from "../plans/shelf.ts"
import type { NewAnchor } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { editList } from "./edit-list.ts"
import type { Revision } from "./transition.ts"

/** Stores a file edit that the model may have made, since later on it could not be told from the user's. */
export const followSetAsidePlans = Effect.fnUntraced(
  function* (session: string) {
    const journal = yield* (yield* Store).readJournal(session)
    const revisions: Array<Revision> = []
    for (const { entry, list: before } of yield* readSetAside(journal)) {
      const { list, isDoubted } = yield* readFileEdits(session, before)
      if (!isDoubted || same(list, before)) continue
      yield* announceDoubt(before, list)
      revisions.push({ rank: entry.rank, list })
    }
    if (revisions.length > 0)
      yield* editList(session, { author: "plugin" }, (list) => Result.succeed({ list, revisions }))
  },
  (work, session) => enqueue(session, work),
)

/** Between two steps, so that no call which was meant for the side list lands on the plan. */
export const returnToPlan = Effect.fnUntraced(function* (session: string, anchor: NewAnchor) {
  const journal = yield* (yield* Store).readJournal(session)
  const { items } = yield* currentList(journal)
  const plan =
    items.length > 0 && !items.some(isOwed) ? (yield* readSetAside(journal)).find(returnsByItself) : undefined
  if (!plan) return
  const list = yield* withFileEdits(session, plan.list)
  yield* editList(session, { author: "check", anchor }, () =>
    Result.succeed({ list, loaded: plan.list, startsNext: true }),
  )
})
