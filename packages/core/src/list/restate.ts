// Handles a model that sends a linked plan again as a whole list. That only sets statuses, and replaces the items that
// the session added.
import * as Result from "effect/Result"
import { deleteItem } from "./arrange.ts"
import { addDrafts, type Draft } from "./draft.ts"
import { replaceItem, withFields, withModelCheck, withStatus } from "./fields.ts"
import type { Item, List } from "./item.ts"
import { isInFile } from "./linked.ts"
import { pairDrafts } from "./pair-drafts.ts"
import type { Problem } from "./problem.ts"
import { followParentRules } from "./progress.ts"
import { byNumber } from "./tree.ts"

/** Returns undefined if fewer than half of the drafts are items of the file, since the list is then other work. */
export function restate(
  list: List,
  drafts: ReadonlyArray<Draft>,
  mayReopen: boolean,
): Result.Result<List, Problem> | undefined {
  if (list.file === undefined) return undefined
  const earlier = pairDrafts(list.items, drafts)
  const restated = [...earlier.values()].filter((item) => !item || isInFile(item)).length
  if (restated === 0 || restated * 2 < drafts.length) return undefined

  const kept = new Set(earlier.values())
  const dropped = list.items.filter((item) => !isInFile(item) && !item.unwritten && !kept.has(item))
  let items = dropped.reduce(deleteItem, list.items)
  const marked = new Set<number>()
  for (const [draft, old] of earlier) {
    let item = old && byNumber(items).get(old.number)
    if (!item || isDoneInFile(item)) continue
    if (draft.status !== "pending" || mayReopen) item = withStatus(item, draft.status)
    item = withModelCheck(item, draft.verify)
    items = replaceItem(items, withFields(item, { note: draft.note ?? item.note }))
    if (item.status !== old?.status) marked.add(item.number)
  }
  return Result.gen(function* () {
    let next = { ...list, items: followParentRules(items, marked) }
    const numbers = drafts.map((draft) => earlier.get(draft)?.number)
    for (const [position, draft] of drafts.entries()) {
      if (earlier.has(draft)) continue
      const { parent, after: _, ...fields } = draft
      numbers[position] = next.nextNumber
      next = yield* addDrafts(next, [fields], { parent: byNumber(next.items).get(numbers[parent ?? -1] ?? -1) })
    }
    // An open sub-step would reopen its parent, and a replacement never unticks a box.
    const done = byNumber(list.items.filter(isDoneInFile))
    return { ...next, items: next.items.map((item) => done.get(item.number) ?? item) }
  })
}

function isDoneInFile(item: Item): boolean {
  return isInFile(item) && item.status === "completed"
}
