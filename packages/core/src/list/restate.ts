// A replacement of a linked list that is about the same work. It sets statuses, and replaces only what the session added.
import * as Result from "effect/Result"
import { deleteItem } from "./arrange.ts"
import { addDrafts, type Draft } from "./draft.ts"
import { replaceItem, withCheck, withFields, withStatus } from "./fields.ts"
import type { Item, Items, List } from "./item.ts"
import { pairUnambiguous, saysTheSame, shareOwnWord } from "./likeness.ts"
import { isInFile } from "./linked.ts"
import { comparableOf } from "./plain.ts"
import type { Problem } from "./problem.ts"
import { followParentRules } from "./progress.ts"
import { isOpen } from "./readiness.ts"
import { pairByText } from "./replace.ts"
import { byNumber } from "./tree.ts"

/** Gives nothing for a replacement of which less than half is the file's items. */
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
    if (draft.verify && !item.verifyBy) item = withCheck(item, draft.verify, undefined)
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

/** The item that each draft stands for. One that could be any of several is in the map with none. */
function pairDrafts(items: Items, drafts: ReadonlyArray<Draft>): ReadonlyMap<Draft, Item | undefined> {
  const pairs = new Map<Draft, Item | undefined>(pairByText(items, drafts))
  const boxes = items.filter(isInFile)
  const taken = new Set(pairs.values())
  const [free, unpaired] = [boxes.filter((box) => !taken.has(box)), drafts.filter((draft) => !pairs.has(draft))]
  for (const [draft, box] of pairUnambiguous(free, unpaired, saysTheSame)) pairs.set(draft, box)

  // As many as the plan has, in its order: then a word that only one box has is enough to know it by.
  for (const plan of [boxes, boxes.filter(isOpen)]) {
    const fits = (box: Item, at: number): boolean => {
      const draft = drafts[at] as Draft
      return pairs.has(draft) ? pairs.get(draft) === box : shareOwnWord(box, draft, boxes)
    }
    if (plan.length > 1 && plan.length === drafts.length && plan.every(fits))
      return new Map(drafts.map((draft, at) => [draft, plan[at]]))
  }
  return withRepeatsPlaced(boxes, drafts, pairs)
}

/** Of several open boxes with one text, a draft means the one beside its neighbour's, or else the one in progress. */
function withRepeatsPlaced(
  boxes: Items,
  drafts: ReadonlyArray<Draft>,
  pairs: Map<Draft, Item | undefined>,
): ReadonlyMap<Draft, Item | undefined> {
  const [open, sent] = [Map.groupBy(boxes.filter(isOpen), comparableOf), Map.groupBy(drafts, comparableOf)]
  const isUnclear = (draft: Draft): boolean =>
    (open.get(comparableOf(draft))?.length ?? 0) > (sent.get(comparableOf(draft))?.length ?? 0)
  for (const draft of drafts.filter(isUnclear)) pairs.set(draft, undefined)
  const positionOf = (draft: Draft | undefined): number => boxes.findIndex((box) => draft && box === pairs.get(draft))
  for (const [at, draft] of drafts.entries()) {
    if (!isUnclear(draft)) continue
    const same = open.get(comparableOf(draft)) ?? []
    const [above, below] = [positionOf(drafts[at - 1]), positionOf(drafts[at + 1])]
    if (above >= 0)
      pairs.set(
        draft,
        same.find((box) => boxes.indexOf(box) > above),
      )
    else if (below >= 0)
      pairs.set(
        draft,
        same.findLast((box) => boxes.indexOf(box) < below),
      )
    else
      pairs.set(
        draft,
        same.find((box) => box.status === "in_progress"),
      )
  }
  return pairs
}
