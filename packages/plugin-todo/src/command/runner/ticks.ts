// The model's word that a box is done. It gives that in its session's list, which the plugin has stored.
import * as Effect from "effect/Effect"
import { currentList } from "#core/journal/lists"
import { isClaimed } from "#core/list/checks"
import type { FileItem } from "#core/list/file-item"
import type { Item, Items } from "#core/list/item"
import { comparableOf } from "#core/list/plain"
import { descendants } from "#core/list/tree"
import { sessionOf } from "#core/storage/sessions"
import { Store } from "#core/storage/store"
import { type Boxes, lineage } from "../plan/plan.ts"
import { readOnlyStore } from "../store.ts"

/** A list that cannot be read holds no tick. */
export function listOfSession(id: string | undefined): Effect.Effect<Items> {
  const read = Effect.gen(function* () {
    const store = yield* Store
    const session = (yield* store.allSessions).find(({ key }) => sessionOf(key) === id)
    return session ? (yield* currentList(yield* store.readJournalOf(session))).items : []
  })
  return read.pipe(
    Effect.provide(readOnlyStore()),
    Effect.orElseSucceed(() => []),
  )
}

/**
 * The open boxes of a job that its list has as done. A claim counts, since we run its checks. A box that the model
 * replaced by steps of its own is done when they all are. One that it dropped is not, and nor is the box above.
 */
export function tickedInList(boxes: Boxes, items: Items): Boxes {
  const texts = new Set(boxes.map(comparableOf))
  const isAssigned = (item: Item): boolean => texts.has(comparableOf(item))
  const isDropped = (item: Item): boolean => isAssigned(item) && ["cancelled", "blocked"].includes(item.status)
  const isTicked = (item: Item): boolean =>
    (item.status === "completed" || isClaimed(item)) && !descendants(items, item).some(isDropped)
  const ownSteps = items.filter((item) => !isAssigned(item))
  const byText = Map.groupBy(items, comparableOf)
  return boxes.filter((box) => {
    const steps = byText.get(comparableOf(box)) ?? ownSteps
    return !box.ticked && steps.length > 0 && steps.every(isTicked)
  })
}

export function blockedNotes(items: Items): ReadonlyArray<string> {
  return items.flatMap(({ status, note }) => (status === "blocked" && note ? [`The model says: ${note}`] : []))
}

/** Those of the open boxes that are not done. One is done with a box above it, or with the last of its open sub-steps. */
export function uncovered(plan: Boxes, open: Boxes, isDone: (box: FileItem) => boolean): Boxes {
  const parents = new Set(open.flatMap((box) => lineage(plan, box).slice(1)))
  return open.filter((box) => !parents.has(box) && !lineage(plan, box).some(isDone))
}
