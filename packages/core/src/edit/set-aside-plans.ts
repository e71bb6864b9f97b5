// A linked plan that a side list has set aside is still watched, and comes back when that list is finished.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { readFileEdits, withFileEdits } from "../files/linked-files.ts"
import { announceDoubt } from "../files/problems.ts"
import type { Task } from "../host/faults.ts"
import { enqueue } from "../host/memory.ts"
import { currentEntry } from "../journal/journal.ts"
import { currentList } from "../journal/lists.ts"
import type { List } from "../list/item.ts"
import { isOwed } from "../list/readiness.ts"
import { same } from "../list/same.ts"
import { readSetAside, returnsByItself } from "../plans/shelf.ts"
import type { NewAnchor } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { editList } from "./edit-list.ts"

/** Records an edit that is in doubt, since later on nothing could tell it from the user's. */
export const followSetAsidePlans = (session: string): Task<void> =>
  editSetAside(
    session,
    Effect.fnUntraced(function* (before) {
      const { list, isDoubted } = yield* readFileEdits(session, before)
      if (isDoubted) yield* announceDoubt(before, list)
      return isDoubted ? list : before
    }),
  )

/** A changed plan is stored with its old rank, so it takes that one's place, and the current list stays. */
export const editSetAside = Effect.fnUntraced(
  function* (session: string, change: (plan: List) => Task<List>) {
    const store = yield* Store
    const journal = yield* store.readJournal(session)
    const anchor = currentEntry(journal)?.anchor
    for (const { entry, list: before } of yield* readSetAside(journal)) {
      const list = yield* change(before)
      if (!same(list, before))
        yield* store.write(session, { add: [{ kind: "list", author: "plugin", anchor, rank: entry.rank, list }] })
    }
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
