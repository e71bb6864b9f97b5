// A whole list that a model sends with `todowrite` or `create`. If it restates the linked plan, it updates the plan's
// items. Otherwise it replaces the list, and a new item inherits from the old one with the same text.
import * as Result from "effect/Result"
import { addDrafts, type Draft, numberDrafts, type Repeats } from "./draft.ts"
import { checksOfItem, deleteItem, withAfter, withChecks, withFields, withModelCheck, withStatus } from "./fields.ts"
import { EMPTY, type Item, type Items, type List, type Problem, type Status } from "./item.ts"
import { withoutBox } from "./linked.ts"
import { comparableOf } from "./plain.ts"
import { followParentRules } from "./progress.ts"
import { byNumber, inTreeOrder, isInFile, isOpen } from "./tree.ts"
import { hasSameWords, labelOf, pairByText, pairUnambiguous, saysTheSame, shareOwnWord } from "./wording.ts"

/**
 * The new list is numbered from 0. With `create`, a kept item keeps only its check and its record. With `write`, it
 * also keeps the fields that `todowrite` cannot express.
 */
export function replaceList(
  list: List,
  drafts: ReadonlyArray<Draft>,
  action: "write" | "create",
): Result.Result<List, Problem> {
  const updates = withUnsaidStatus(list.items, drafts)
  const restated = restate(list, updates, action === "write")
  if (restated) return restated
  return Result.map(numberDrafts(EMPTY, action === "write" ? updates : drafts), (written) => {
    const earlier = pairByText(list.items, written)
    const checked = written.map((item) => withCheckAndRecord(item, earlier.get(item)))
    const items = action === "write" ? withEarlierFields(list.items, checked) : checked
    const marked = written.filter((item) => action === "create" || item.status !== earlier.get(item)?.status)
    return { items: followParentRules(items, new Set(marked.map((item) => item.number))), nextNumber: items.length }
  })
}

/** Gives a repeated sub-step that was sent without a status the status that it already has. */
function withUnsaidStatus(before: Items, drafts: ReadonlyArray<Draft>): ReadonlyArray<Draft> {
  const earlier = pairByText(before, drafts)
  return drafts.map((draft) =>
    draft.statusUnsaid ? { ...draft, status: earlier.get(draft)?.status ?? draft.status } : draft,
  )
}

function withCheckAndRecord(item: Item, old: Item | undefined): Item {
  if (!old) return item
  const kept = withModelCheck(withStatus(old, item.status), item.checks?.[0])
  const { checks, checksBy, awaits, verified, record, optional } = kept
  return withFields(item, { checks, checksBy, awaits, verified, record, optional })
}

/** Fills in each kept item's note, group, id, nesting and `after`, where the call gave none. */
function withEarlierFields(before: Items, written: Items): Items {
  const earlier = pairByText(before, written)
  const successors = new Map([...earlier].map(([item, old]) => [old.number, item]))
  const idsGiven = written.some((item) => item.id !== undefined)
  const items = written.map((item) => {
    const old = earlier.get(item)
    if (!old) return item
    const parent = successors.get(old.parent ?? -1)
    const after = (old.after ?? []).flatMap((number) => successors.get(number)?.number ?? [])
    return withFields(withAfter(item, item.after ?? after), {
      note: item.note ?? withStatus(old, item.status).note,
      group: item.group ?? old.group,
      id: idsGiven ? item.id : old.id,
      // A parent that the call itself nested somewhere could now be below this item.
      parent: item.parent ?? (parent?.parent === undefined ? parent?.number : undefined),
    })
  })
  return inTreeOrder(items)
}

/**
 * The model may not drop a check that the user set. Every new item with the same text inherits it, and an open item
 * with such a check that was left out is appended.
 */
export function keepUserChecks(before: Items, list: List): { readonly list: List; readonly kept: Items } {
  const guarded = before.filter((item) => item.checksBy === "user")
  if (guarded.length === 0) return { list, kept: [] }
  const byText = new Map(guarded.map((item) => [comparableOf(item), item]))
  const earlier = pairByText(before, list.items)
  const items = list.items.map((item) => {
    const old = earlier.get(item) ?? byText.get(comparableOf(item))
    return old?.checksBy === "user" ? withChecks(item, checksOfItem(old), "user") : item
  })
  const unplaced = { id: undefined, parent: undefined, after: undefined }
  const kept = leftOut(before, items)
    .filter((item) => guarded.includes(item))
    .map((item, position) => withFields(withoutBox(item), { ...unplaced, number: list.nextNumber + position }))
  return { list: { ...list, items: [...items, ...kept], nextNumber: list.nextNumber + kept.length }, kept }
}

/** The open items that a replacement did not keep. */
export function leftOut(before: Items, after: Items): Items {
  const kept = new Set(pairByText(before, after).values())
  return before.filter((item) => isOpen(item) && !kept.has(item))
}

/**
 * Applies a list that repeats the linked plan. That sets statuses, notes and checks, and replaces the items that the
 * session added. Returns undefined if fewer than half of the drafts are items of the file, since it is then other work.
 */
export function restate(
  list: List,
  drafts: ReadonlyArray<Draft>,
  mayReopen: boolean,
): Result.Result<List, Problem> | undefined {
  if (list.file === undefined) return undefined
  const repeats = pairWithPlan(list.items, drafts)
  const restated = [...repeats.values()].filter((item) => !item || isInFile(item)).length
  if (restated === 0 || restated * 2 < drafts.length) return undefined

  const done = byNumber(list.items.filter((item) => isInFile(item) && item.status === "completed"))
  const statuses = new Map<number, Status>()
  for (const [{ status }, item] of repeats)
    if (item && !done.has(item.number) && status !== item.status && (status !== "pending" || mayReopen))
      statuses.set(item.number, status)
  const kept = new Set(repeats.values())
  const dropped = list.items.filter((item) => !isInFile(item) && !item.unwritten && !kept.has(item))
  const remaining = dropped.reduce(deleteItem, list.items)
  const marked = remaining.map((item) => withStatus(item, statuses.get(item.number) ?? item.status))
  const items = followParentRules(marked, new Set(statuses.keys()))
  // Drop `after`, since its numbers are positions in the model's list, and not the numbers of the plan's items.
  const unordered = drafts.map((draft) => (repeats.has(draft) ? draft : { ...draft, after: undefined }))
  return Result.map(addDrafts({ ...list, items }, unordered, { repeats }), (next) => ({
    ...next,
    // An open sub-step would reopen its parent, and a replacement never unticks a box.
    items: next.items.map((item) => done.get(item.number) ?? item),
  }))
}

/** Matching by order needs this many boxes. With fewer, unrelated work could share a word with each by chance. */
const FEWEST_KNOWN_BY_ORDER = 3
/** Matches a code such as `T003`. A label such as "Step 3" does not count, since any list may have one. */
const CODE = /^[a-z]+-?\d/

/**
 * Matches drafts to the items of a linked list. A wrong match would put a tick into the user's file, so a text that
 * only resembles a box counts only if the drafts as a whole restate the plan.
 */
function pairWithPlan(items: Items, drafts: ReadonlyArray<Draft>): Repeats {
  const boxes = items.filter(isInFile)
  const extended = (pairs: Repeats, fits: (box: Item, draft: Draft) => boolean): Repeats => {
    const taken = new Set(pairs.values())
    const free = boxes.filter((box) => !taken.has(box))
    const unpaired = drafts.filter((draft) => !pairs.has(draft))
    return new Map([...pairs, ...pairUnambiguous(free, unpaired, fits)])
  }
  const byWords = extended(pairByText(items, drafts), hasSameWords)
  const certain = extended(byWords, byCode(boxes, drafts))
  const likely = extended(certain, saysTheSame)
  const named = [...likely.values()].filter((item) => item && isInFile(item)).length
  const isThePlan = named * 2 > drafts.length && named >= Math.min(2, boxes.filter(isOpen).length)
  return (
    pairInOrder(boxes, boxes, drafts, likely) ??
    pairInOrder(boxes.filter(isOpen), boxes, drafts, likely) ??
    withEqualTextsPlaced(boxes, drafts, isThePlan ? likely : certain)
  )
}

/** Whether a draft begins with a box's code, of a kind that the file uses more than once. */
function byCode(boxes: Items, drafts: ReadonlyArray<Draft>): (box: Item, draft: Draft) => boolean {
  const coded = [...boxes, ...drafts].filter((text) => CODE.test(comparableOf(text)))
  const codes = new Map(coded.map((text) => [text, labelOf(text.content)]))
  const kinds = Map.groupBy(boxes, (box) => codes.get(box)?.word)
  return (box, draft) => {
    const own = codes.get(box)
    const sent = codes.get(draft)
    return !!own && own.word === sent?.word && own.number === sent.number && kinds.get(own.word)?.length !== 1
  }
}

/**
 * If there is one draft for each box of `plan`, pairs them in order. Each pair must share a word that no other box has.
 */
function pairInOrder(plan: Items, boxes: Items, drafts: ReadonlyArray<Draft>, known: Repeats): Repeats | undefined {
  if (plan.length < FEWEST_KNOWN_BY_ORDER || plan.length !== drafts.length) return undefined
  const pairs = drafts.map((draft, at) => [draft, plan[at] as Item] as const)
  const fits = ([draft, box]: readonly [Draft, Item]): boolean =>
    known.has(draft) ? known.get(draft) === box : shareOwnWord(box, draft, boxes)
  return pairs.every(fits) ? new Map(pairs) : undefined
}

/** Of several open boxes with one text, a draft means the one beside its neighbour's, or else the one in progress. */
function withEqualTextsPlaced(boxes: Items, drafts: ReadonlyArray<Draft>, known: Repeats): Repeats {
  const open = Map.groupBy(boxes.filter(isOpen), comparableOf)
  const sent = Map.groupBy(drafts, comparableOf)
  const isUnclear = (draft: Draft): boolean =>
    (open.get(comparableOf(draft))?.length ?? 0) > (sent.get(comparableOf(draft))?.length ?? 0)
  const pairs = new Map([...known, ...drafts.filter(isUnclear).map((draft) => [draft, undefined] as const)])
  const positionOf = (draft: Draft | undefined): number => boxes.findIndex((box) => draft && box === pairs.get(draft))
  const choose = (equal: Items, above: number, below: number): Item | undefined => {
    if (above >= 0) return equal.find((box) => boxes.indexOf(box) > above)
    if (below >= 0) return equal.findLast((box) => boxes.indexOf(box) < below)
    return equal.find((box) => box.status === "in_progress")
  }
  for (const [at, draft] of drafts.entries()) {
    if (!isUnclear(draft)) continue
    const equal = open.get(comparableOf(draft)) ?? []
    pairs.set(draft, choose(equal, positionOf(drafts[at - 1]), positionOf(drafts[at + 1])))
  }
  return pairs
}
