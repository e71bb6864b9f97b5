// Shows a session's list to the user's interfaces.

import * as Effect from "effect/Effect"
import { skippedIn } from "../files/last-plan.ts"
import type { Task } from "../host/faults.ts"
import { Host } from "../host/host.ts"
import { perSession, type SessionMemory } from "../host/memory.ts"
import type { View } from "../host/view.ts"
import { currentEntry } from "../journal/journal.ts"
import { readList } from "../journal/lists.ts"
import { withoutUndone } from "../journal/undo.ts"
import { same } from "../list/same.ts"
import { readResumable, readSetAside, toOffer } from "../plans/shelf.ts"
import type { Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"

const stateOf = perSession((): { published?: View } => ({}))

/** With `searchProject`, an empty list also comes with what the project has to resume. */
export const readView = Effect.fnUntraced(function* (
  journal: Journal,
  searchProject = false,
): Effect.fn.Return<View, StoreError, Store> {
  const entry = currentEntry(journal)
  const { items, file } = yield* readList(entry)
  const [first] = yield* searchProject && items.length === 0 ? readResumable(journal) : readSetAside(journal)
  return {
    list: items,
    ...(file && { file }),
    ...(entry && { entry: entry.id }),
    ...(first && { resumable: toOffer(first) }),
  }
})

export const withSkipped = Effect.fnUntraced(function* (
  session: string,
  { skipped: _, ...view }: View,
): Effect.fn.Return<View, never, SessionMemory> {
  const skipped = yield* skippedIn(session, view.file)
  return skipped.length > 0 ? { ...view, skipped } : view
})

/** Publishes the journal's list, unless it is the one that was published last. */
export const publishJournal = Effect.fnUntraced(
  function* (session: string, journal: Journal) {
    const [host, state] = [yield* Host, yield* stateOf(session)]
    const { published = { list: [] } } = state
    const isSameEntry = published.entry === currentEntry(journal)?.id
    const view = yield* withSkipped(session, isSameEntry ? published : yield* readView(journal))
    if (isSameEntry && same(view.skipped, published.skipped)) return
    state.published = view
    host.publish(session, view)
  },
  (work) => Effect.ignore(work),
)

export const publish = (session: string, undone?: ReadonlySet<number>): Task<void, never> =>
  Store.use((store) => store.readJournal(session)).pipe(
    Effect.flatMap((journal) => publishJournal(session, withoutUndone(journal, undone))),
    Effect.ignore,
  )
