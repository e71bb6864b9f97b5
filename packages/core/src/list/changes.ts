// The difference between two states of a list, item by item.

import { checksOfItem } from "./fields.ts"
import type { Item, Items } from "./item.ts"
import { isClaimed } from "./progress.ts"
import { same } from "./same.ts"
import { byNumber } from "./tree.ts"

export interface Change {
  readonly kind: "added" | "removed" | "reworded" | "marked" | "noted" | "checkChanged" | "moved"
  /** As it is afterwards, or as it was when it was removed. */
  readonly item: Item
}

export function changesBetween(before: Items, after: Items): ReadonlyArray<Change> {
  const earlier = byNumber(before)
  const later = byNumber(after)
  const moved = movedNumbers(
    before.filter((item) => later.has(item.number)),
    after.filter((item) => earlier.has(item.number)),
  )
  const kindsOf = (item: Item, old: Item | undefined): ReadonlyArray<Change["kind"] | false> =>
    old
      ? [
          item.content !== old.content && "reworded",
          item.status !== old.status && "marked",
          item.note !== old.note && "noted",
          (!same(checksOfItem(item), checksOfItem(old)) || (isClaimed(item) && !same(item.awaits, old.awaits))) &&
            "checkChanged",
          (item.parent !== old.parent || moved.has(item.number)) && "moved",
        ]
      : ["added", item.status !== "pending" && "marked"]
  return [
    ...after.flatMap((item) => kindsOf(item, earlier.get(item.number)).flatMap((kind) => (kind ? { kind, item } : []))),
    ...before.flatMap((item): ReadonlyArray<Change> => (later.has(item.number) ? [] : [{ kind: "removed", item }])),
  ]
}

/**
 * Whether the model's changes would undo or land on the user's. A note and a status do not get in each other's way, but
 * an item that the user added or reworded is not the one that the model had in mind.
 */
export function clashes(byUser: ReadonlyArray<Change>, byModel: ReadonlyArray<Change>): boolean {
  const touched = Map.groupBy(byModel, ({ item }) => item.number)
  return byUser.some(({ kind, item }) =>
    touched.get(item.number)?.some((other) => other.kind === kind || kind === "added" || kind === "reworded"),
  )
}

/** Returns the numbers of the items that now come before an item that they used to follow. */
function movedNumbers(before: Items, after: Items): ReadonlySet<number> {
  const positions = new Map(before.map((item, position) => [item.number, position]))
  const moved = new Set<number>()
  let earliestBelow = Number.POSITIVE_INFINITY
  for (const { number } of after.toReversed()) {
    const position = positions.get(number) ?? 0
    if (position > earliestBelow) moved.add(number)
    else earliestBelow = position
  }
  return moved
}
