// A journal's lists, and how they differ from the one that the model last saw.

import * as Effect from "effect/Effect"
import { type Change, changesBetween } from "../list/changes.ts"
import { EMPTY, type List } from "../list/item.ts"
import type { Journal, ListEntry } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"
import type { OutsideChanges } from "../text/reminders.ts"
import { currentEntry, type EditSpan } from "./journal.ts"

/** Returns the empty list if there is no entry, or if the entry is damaged. */
export const readList = (entry: ListEntry | undefined): Effect.Effect<List, StoreError, Store> =>
  entry ? Store.use((store) => Effect.map(store.readList(entry), (list) => list ?? EMPTY)) : Effect.succeed(EMPTY)

export const currentList = (journal: Journal): Effect.Effect<List, StoreError, Store> => readList(currentEntry(journal))

/** What the user, the linked file and checks have done to the list. */
export interface OutsideEdits {
  /** The list as the model last saw it. */
  readonly seen: List
  /** One for each author. */
  readonly byAuthor: ReadonlyArray<OutsideChanges>
  /** The whole list was set aside, or exchanged for another. */
  readonly exchanged: boolean
}

/** Returns undefined if there are no spans. */
export const readOutsideEdits = Effect.fnUntraced(function* (
  spans: ReadonlyArray<EditSpan>,
): Effect.fn.Return<OutsideEdits | undefined, StoreError, Store> {
  if (!spans[0]) return undefined
  const seen = yield* readList(spans[0].from)
  const exchange = spans.findLast((span) => span.exchanged)
  if (exchange) {
    // If the user did not exchange the list, a set-aside plan has come back by itself.
    const by = exchange.to.author === "user" ? "user" : "return"
    return { seen, exchanged: true, byAuthor: [{ by, file: seen.file, changes: [] }] }
  }
  const changes = new Map<OutsideChanges["by"], ReadonlyArray<Change>>()
  for (const { from, to } of spans) {
    const by = to.author === "user" || to.author === "check" ? to.author : "file"
    const found = changesBetween((yield* readList(from)).items, (yield* readList(to)).items)
    changes.set(by, [...(changes.get(by) ?? []), ...found])
  }
  return { seen, exchanged: false, byAuthor: [...changes].map(([by, changes]) => ({ by, file: seen.file, changes })) }
})
