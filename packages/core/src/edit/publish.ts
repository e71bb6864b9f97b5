// Shows a session's list to the user's interfaces.

import * as Effect from "effect/Effect"
import type { Task } from "../host/faults.ts"
import { Host } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import type { View } from "../host/view.ts"
import { currentEntry } from "../journal/journal.ts"
import { readList } from "../journal/lists.ts"
import { withoutUndone } from "../journal/undo.ts"
import { readResumable, readSetAside, toOffer } from "../plans/shelf.ts"
import type { Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"

const stateOf = perSession((): { publishedEntry?: number | undefined } => ({}))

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

/** Publishes the journal's list, unless it is the one that was published last. */
export const publishJournal = Effect.fnUntraced(
  function* (session: string, journal: Journal) {
    const [host, state] = [yield* Host, yield* stateOf(session)]
    if (state.publishedEntry === currentEntry(journal)?.id) return
    const view = yield* readView(journal)
    state.publishedEntry = view.entry
    host.publish(session, view)
  },
  (work) => Effect.ignore(work),
)

export const publish = (session: string, undone?: ReadonlySet<number>): Task<void, never> =>
  Store.use((store) => store.readJournal(session)).pipe(
    Effect.flatMap((journal) => publishJournal(session, withoutUndone(journal, undone))),
    Effect.ignore,
  )
