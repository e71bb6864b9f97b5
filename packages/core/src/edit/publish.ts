// Shows a session's list to the user's interfaces.
import * as Effect from "effect/Effect"
import { warningsAbout } from "../files/linked-files.ts"
import { Host } from "../host/host.ts"
import { perSession, type SessionMemory } from "../host/memory.ts"
import type { View } from "../host/view.ts"
import { currentEntry, readList } from "../journal/journal.ts"
import { same } from "../list/same.ts"
import { readSetAside, type SavedList, toOffer } from "../plans/saved-lists.ts"
import type { Journal } from "../storage/entry.ts"
import type { Store, StoreError } from "../storage/store.ts"

export const lastPublishedOf = perSession((): { published?: View } => ({}))

/** Builds what an interface shows: the current list, and an offer to resume the first of the saved lists. */
export const readView = Effect.fnUntraced(function* (
  journal: Journal,
  [first]: ReadonlyArray<SavedList>,
): Effect.fn.Return<View, StoreError, Store> {
  const entry = currentEntry(journal)
  const { items, file } = yield* readList(entry)
  return {
    list: items,
    ...(file && { file }),
    ...(entry && { entry: entry.id }),
    ...(first && { resumable: toOffer(first) }),
  }
})

/** Adds what was last found wrong with the linked file. */
export const withFileWarnings = Effect.fnUntraced(function* (
  session: string,
  { skipped: _skipped, fileProblem: _problem, ...view }: View,
): Effect.fn.Return<View, never, SessionMemory> {
  const { skipped, problem } = yield* warningsAbout(session, view.file)
  return { ...view, ...(skipped.length > 0 && { skipped }), ...(problem && { fileProblem: problem.text }) }
})

/** Publishes the journal's list, unless it is the one that was published last. */
export const publish = Effect.fnUntraced(
  function* (session: string, journal: Journal) {
    const host = yield* Host
    const state = yield* lastPublishedOf(session)
    const { published = { list: [] } } = state
    const isSameEntry = published.entry === currentEntry(journal)?.id
    const stored = isSameEntry ? published : yield* readView(journal, yield* readSetAside(journal))
    const view = yield* withFileWarnings(session, stored)
    if (isSameEntry && same(view.skipped, published.skipped) && view.fileProblem === published.fileProblem) return
    state.published = view
    host.publish(session, view)
  },
  (work) => Effect.ignore(work),
)
