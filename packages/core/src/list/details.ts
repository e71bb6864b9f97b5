// Whose details the model needs.
import type { FileItem } from "./file-item.ts"
import type { List } from "./item.ts"
import { pairBoxes } from "./linked.ts"
import { startNext } from "./progress.ts"
import { ancestors } from "./tree.ts"

export interface Details {
  /** The item's number. */
  readonly number: number
  readonly box: FileItem
}

/** Those of the items in progress, or else of the next one. An item with sub-steps is worked on through them. */
export function detailsDue(list: List, boxes: ReadonlyArray<FileItem>): ReadonlyArray<Details> {
  if (boxes.every((box) => box.details === "")) return []
  const { items } = startNext(list)
  const started = items.filter((item) => item.status === "in_progress")
  const numbers = new Set(started.flatMap((item) => [item, ...ancestors(items, item)]).map((item) => item.number))
  const pairs = pairBoxes(list, boxes)
  return boxes.flatMap((box) => {
    const number = pairs.get(box)?.number
    return number !== undefined && numbers.has(number) && box.details !== "" ? { number, box } : []
  })
}
