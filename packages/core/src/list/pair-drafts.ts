// Matches the items of a model's replacement list to those of a linked list. A wrong match would put a tick into the
// user's file, so a text that only resembles a box counts only if the replacement as a whole restates the plan.
import type { Draft } from "./draft.ts"
import type { Item, Items } from "./item.ts"
import { labelOf } from "./label.ts"
import { hasSameWords, pairUnambiguous, saysTheSame, shareOwnWord } from "./likeness.ts"
import { isInFile } from "./linked.ts"
import { comparableOf } from "./plain.ts"
import { isOpen } from "./readiness.ts"
import { pairByText } from "./replace.ts"

/** A draft that could mean any of several boxes maps to undefined. */
type Pairs = ReadonlyMap<Draft, Item | undefined>

/** Matching by order needs this many boxes. With fewer, unrelated work could share a word with each by chance. */
const FEWEST_KNOWN_BY_ORDER = 3
/** Matches a code such as `T003`. A label such as "Step 3" does not count, since any list may have one. */
const CODE = /^[a-z]+-?\d/

export function pairDrafts(items: Items, drafts: ReadonlyArray<Draft>): Pairs {
  const boxes = items.filter(isInFile)
  const extended = (pairs: Pairs, fits: (box: Item, draft: Draft) => boolean): Pairs => {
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
    withRepeatsPlaced(boxes, drafts, isThePlan ? likely : certain)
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
function pairInOrder(plan: Items, boxes: Items, drafts: ReadonlyArray<Draft>, known: Pairs): Pairs | undefined {
  if (plan.length < FEWEST_KNOWN_BY_ORDER || plan.length !== drafts.length) return undefined
  const pairs = drafts.map((draft, at) => [draft, plan[at] as Item] as const)
  const fits = ([draft, box]: readonly [Draft, Item]): boolean =>
    known.has(draft) ? known.get(draft) === box : shareOwnWord(box, draft, boxes)
  return pairs.every(fits) ? new Map(pairs) : undefined
}

/** Of several open boxes with one text, a draft means the one beside its neighbour's, or else the one in progress. */
function withRepeatsPlaced(boxes: Items, drafts: ReadonlyArray<Draft>, known: Pairs): Pairs {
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
