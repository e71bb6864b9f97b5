// Finds the item that a call names, also where the model has copied a whole line of ours in place of the item's text. A
// name that fits two items is refused, never guessed.
import * as Result from "effect/Result"
import { checksOfItem } from "./fields.ts"
import type { Item, Items, Problem } from "./item.ts"
import { comparable, comparableOf } from "./plain.ts"
import { isInFile } from "./tree.ts"
import { labelOf } from "./wording.ts"

/** The ways in which a call named one item. At least one is given. */
export interface Target {
  readonly number?: number | undefined
  /** The model's own id for the item, which counts before the number. */
  readonly id?: string | undefined
  /** What may be the label of a box in the linked file, which counts after the id and before the number. */
  readonly label?: string | undefined
  /** The item's text, its label or its beginning, which counts before all of these. */
  readonly text?: string | undefined
  /** What may be the item's text or its label. It counts only if it fits exactly one. */
  readonly hint?: string | undefined
}

export function findItem(items: Items, target: Target): Result.Result<Item, Problem> {
  const { number, id, label, text, hint } = target
  const pointedAt = itemsPointedAt(items, target)
  if (text === undefined) {
    const hinted = hint === undefined ? [] : itemsHintedAt(items, hint)
    if (hinted.length === 1) return onlyOne(hinted, "")
    if (pointedAt.length === 0 && number !== undefined && mayMeanOurNumber(items, target))
      return Result.fail({ kind: "noSuchNumber", number })
    return onlyOne(pointedAt, id ?? label ?? `${number}`)
  }
  const named = itemsNamed(items, text)
  const agreed = named.filter((item) => pointedAt.includes(item))
  if (agreed.length > 0) return onlyOne(agreed, text)
  if (named.length !== 1 && pointedAt[0] && pointedAt[0].id !== text)
    return Result.fail({ kind: "numberAndTextDisagree", number: pointedAt[0].number, name: text })
  return onlyOne(named.length > 0 ? named : items.filter((item) => item.id === text), text)
}

/**
 * Like `findItem`, for a field such as `blockedBy` in which models also write remarks. Words that name no item are
 * ignored.
 */
export function findUnlessRemark(items: Items, target: Target): Result.Result<Item | undefined, Problem> {
  const found = findItem(items, target)
  const isRemark = Result.isFailure(found) && found.failure.kind === "noSuchName" && target.number === undefined
  return isRemark ? Result.succeed(undefined) : found
}

function itemsPointedAt(items: Items, target: Target): Items {
  const { id, number, label } = target
  const withID = id === undefined ? [] : items.filter((item) => item.id === id)
  const named = withID.length > 0 || label === undefined ? withID : itemsLabelled(items, label)
  if (named.length > 0 || !mayMeanOurNumber(items, target)) return named
  if (Number.isInteger(number)) return items.filter((item) => item.number === number)
  // A fraction can only be a label. JSON does not tell 2.1 from 2.10, so it fits both.
  return items.filter((item) => Number(labelOf(item.content)?.number) === number)
}

/**
 * The boxes of a linked file that have this label. A bare number also fits a word that the file uses more than once, so
 * "3" is `T003` among its kind, but never a lone "S3 upload".
 */
function itemsLabelled(items: Items, name: string): Items {
  const wanted = labelOf(name)
  if (wanted?.rest !== "") return []
  const labels = items.map((item) => (isInFile(item) ? labelOf(item.content) : undefined))
  const isSeries = (word: string): boolean => labels.filter((label) => label?.word === word).length > 1
  return items.filter((_, position) => {
    const label = labels[position]
    return label?.number === wanted.number && (label.word === wanted.word || (!wanted.word && isSeries(label.word)))
  })
}

/** In a file with labels, "#2" or "002" always means a label, even if that box has gone. It never means our item 2. */
function mayMeanOurNumber(items: Items, { id, number, label = `${number}` }: Target): boolean {
  const isFilesLabel = label !== `${number}` && items.some((item) => isInFile(item) && labelOf(item.content))
  return !isFilesLabel && !continuesIDs(items, id)
}

/** A model that numbered its items 1, 2, 3 and then added two without an id means its own 4, which is not ours. */
function continuesIDs(items: Items, id: string | undefined): boolean {
  if (id === undefined) return false
  const ids = items.map((item) => Number(item.id)).filter(Number.isInteger)
  return ids.length > 0 && Number(id) > Math.max(...ids)
}

/** A number fits the item whose own text is labelled with it, as in "2. Add the route". */
function itemsHintedAt(items: Items, hint: string): Items {
  const label = /^#?(\d+)$/.exec(hint.trim())?.[1]
  if (label === undefined) return itemsWithText(items, hint)
  return items.filter((item) => /^#?(\d+)[.):]?( |$)/.exec(comparableOf(item))?.[1] === label)
}

export function itemsWithText(items: Items, text: string): Items {
  const wanted = comparable(text)
  return items.filter((item) => comparableOf(item) === wanted)
}

const CUT = /(…|\.{3})$/

function itemsNamed(items: Items, text: string): Items {
  const whole = itemsWithText(items, text)
  const own = withoutOurMarks(items, text)
  const beginning = own.replace(CUT, "")
  if (whole.length > 0 || beginning === "") return whole
  const exact = [itemsWithText(items, beginning), itemsLabelled(items, beginning)].find((found) => found.length > 0)
  const begun = exact ?? items.filter((item) => comparableOf(item).startsWith(beginning))
  return exact || CUT.test(own) ? begun : begun.filter((item) => isWordBoundary(comparableOf(item), beginning.length))
}

/** "Task 1" does not begin "Task 10" or "Task 1.1". */
function isWordBoundary(text: string, index: number): boolean {
  return new Intl.Segmenter("en", { granularity: "word" }).segment(text).containing(index)?.index === index
}

function onlyOne(found: Items, name: string): Result.Result<Item, Problem> {
  if (found.length > 1) return Result.fail({ kind: "ambiguousName", name, numbers: found.map((item) => item.number) })
  return found[0] ? Result.succeed(found[0]) : Result.fail({ kind: "noSuchName", name })
}

const NUMBER_AND_STATUS = /^\d+ \[\w+\] /

/** Strips what we added when we showed an item to the model: its number and status in front, and its check behind. */
function withoutOurMarks(items: Items, line: string): string {
  const text = comparable(line).replace(NUMBER_AND_STATUS, "")
  const checked = text.endsWith(")") && items.find((item) => isWithItsCheck(item, text))
  return checked ? comparableOf(checked) : text
}

/**
 * Whether the text is the item's text followed by its own check. Quotes are ignored, as models swap them for backticks.
 */
function isWithItsCheck(item: Item, text: string): boolean {
  if (!item.checks || !text.startsWith(`${comparableOf(item)} (`)) return false
  const unquoted = (words: string): string => comparable(words).replaceAll("'", "")
  return unquoted(text).endsWith(`: ${unquoted(checksOfItem(item).join(" and "))})`)
}

/** If a draft is a copy of an item's line, whole or cut short, gives that draft the item's own text. */
export function withOwnTexts<Draft extends { readonly content: string }>(
  items: Items,
  drafts: ReadonlyArray<Draft>,
): ReadonlyArray<Draft> {
  return drafts.map((draft) => {
    const text = withoutOurMarks(items, draft.content)
    const wasCut = text.length > 1 && text.endsWith("…")
    if (!wasCut && text === comparableOf(draft)) return draft
    const [only, other] = items.filter((item) =>
      wasCut ? comparableOf(item).startsWith(text.slice(0, -1)) : comparableOf(item) === text,
    )
    return only && !other ? { ...draft, content: only.content } : draft
  })
}
