// Changes to where items stand. An item takes its sub-steps along, and no number changes.
import * as Result from "effect/Result"
import { withAfter, withFields } from "./fields.ts"
import type { Item, Items } from "./item.ts"
import type { Problem } from "./problem.ts"
import { followParentRules } from "./progress.ts"
import { isOpen } from "./readiness.ts"
import { descendants, inTreeOrder } from "./tree.ts"

/** The item takes the place of another, which makes way. With no other, it goes to the end. */
export function moveItem(items: Items, item: Item, place: Item | undefined): Result.Result<Items, Problem> {
  if (place && descendants(items, item).includes(place))
    return Result.fail({ kind: "movedIntoItself", number: item.number })
  return Result.succeed(putAt(items, item, place ? items.indexOf(place) : items.length, place?.parent))
}

/** Its sub-steps stay, one level up, and nothing waits for it any longer. */
export function deleteItem(items: Items, deleted: Item): Items {
  return items
    .filter((item) => item !== deleted)
    .map((item) => (item.parent === deleted.number ? withFields(item, { parent: deleted.parent }) : item))
    .map((item) => {
      const after = item.after?.filter((number) => number !== deleted.number)
      return after ? withAfter(item, after) : item
    })
}

function putAt(items: Items, item: Item, position: number, parent: number | undefined): Items {
  const others = items.filter((other) => other !== item)
  const arranged = inTreeOrder(others.toSpliced(position, 0, withFields(item, { parent })))
  const mayReopenParent = isOpen(item) && parent !== item.parent
  return mayReopenParent ? followParentRules(arranged, new Set([item.number])) : arranged
}
