// Moves and deletes items. A moved item takes its sub-steps along, and keeps its number.
import * as Result from "effect/Result"
import { withAfter, withFields } from "./fields.ts"
import type { Item, Items } from "./item.ts"
import type { Problem } from "./problem.ts"
import { followParentRules } from "./progress.ts"
import { isOpen } from "./readiness.ts"
import { ancestors, descendants, inTreeOrder } from "./tree.ts"

/** Moves the item to the position of `place`, or to the end if there is none. */
export function moveItem(items: Items, item: Item, place: Item | undefined): Result.Result<Items, Problem> {
  if (place && descendants(items, item).includes(place))
    return Result.fail({ kind: "movedIntoItself", number: item.number })
  return Result.succeed(putAt(items, item, place ? items.indexOf(place) : items.length, place?.parent))
}

/** Moves the item past the sibling above or below it, if there is one. */
export function shiftItem(items: Items, item: Item, direction: -1 | 1): Items {
  const sibling = siblingOf(items, item, direction)
  return sibling ? putAt(items, item, items.indexOf(sibling), item.parent) : items
}

/** Makes the item the last sub-step of the sibling above it. */
export function indentItem(items: Items, item: Item): Items {
  const sibling = siblingOf(items, item, -1)
  return sibling ? putAt(items, item, items.indexOf(item), sibling.number) : items
}

/** Makes the item the next sibling of its parent. */
export function outdentItem(items: Items, item: Item): Items {
  const [parent] = ancestors(items, item)
  return parent ? putAt(items, item, items.indexOf(item), parent.parent) : items
}

/** Deletes the item. Its sub-steps move up one level, and other items stop waiting for it. */
export function deleteItem(items: Items, { number }: Item): Items {
  const deleted = items.find((item) => item.number === number)
  if (!deleted) return items
  return items
    .filter((item) => item !== deleted)
    .map((item) => (item.parent === number ? withFields(item, { parent: deleted.parent }) : item))
    .map((item) => {
      const after = item.after?.filter((other) => other !== number)
      return after ? withAfter(item, after) : item
    })
}

function siblingOf(items: Items, item: Item, direction: -1 | 1): Item | undefined {
  const siblings = items.filter((other) => other.parent === item.parent)
  return siblings[siblings.indexOf(item) + direction]
}

function putAt(items: Items, item: Item, position: number, parent: number | undefined): Items {
  const others = items.filter((other) => other !== item)
  const arranged = inTreeOrder(others.toSpliced(position, 0, withFields(item, { parent })))
  const mayReopenParent = isOpen(item) && parent !== item.parent
  return mayReopenParent ? followParentRules(arranged, new Set([item.number])) : arranged
}
