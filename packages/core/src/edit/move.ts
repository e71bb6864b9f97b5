// A session that the host has moved to another folder, such as a worktree, takes its lists along.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { enqueue } from "../host/memory.ts"
import type { Item, List } from "../list/item.ts"
import { isOpen } from "../list/readiness.ts"
import { readSetAside } from "../plans/shelf.ts"
import { Store } from "../storage/store.ts"
import { editList } from "./edit-list.ts"

/**
 * Files a session under the folder that it now runs in. The copy of its linked file there may lack ticks that were never
 * committed, so they count as still to be written, and not as taken back.
 */
export const followMove = Effect.fnUntraced(function* (session: string, directory: string) {
  const store = yield* Store
  if (!(yield* store.isFiledElsewhere(session, directory))) return
  const unwritten = (item: Item): Item => (item.ticked && !isOpen(item) ? { ...item, ticked: false } : item)
  const moved = (list: List): List => ({ ...list, items: list.items.map(unwritten) })
  const edit = Effect.gen(function* () {
    const setAside = yield* readSetAside(yield* store.readJournal(session))
    const revisions = setAside
      .filter(({ list }) => list.items.some((item) => unwritten(item) !== item))
      .map(({ entry, list }) => ({ rank: entry.rank, list: moved(list) }))
    yield* editList(session, { author: "plugin" }, (list) => Result.succeed({ list: moved(list), revisions }))
  })
  yield* enqueue(session, edit)
  yield* store.moveSession(session, directory)
})
