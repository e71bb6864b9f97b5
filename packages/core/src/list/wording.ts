// Recognises an item by its text. From the surest way to the loosest: the same text, the same label, or similar words.
import type { Item, Items } from "./item.ts"
import { comparable, comparableOf } from "./plain.ts"
import { activeItem, isOpen } from "./tree.ts"

interface Worded {
  readonly content: string
}

/**
 * Maps each new item to the old item with the same text. Repeated texts are paired in order. If a text comes fewer
 * times than before, as when a model lists only what is left, the open items are preferred.
 */
export function pairByText<New extends Worded>(before: Items, after: ReadonlyArray<New>): ReadonlyMap<New, Item> {
  const earlier = Map.groupBy(before, comparableOf)
  const pairs = new Map<New, Item>()
  for (const [text, repeated] of Map.groupBy(after, comparableOf)) {
    const old = earlier.get(text) ?? []
    const passedOver = old.filter((item) => !isOpen(item)).slice(0, Math.max(0, old.length - repeated.length))
    const candidates = old.filter((item) => !passedOver.includes(item))
    for (const [position, item] of repeated.entries()) if (candidates[position]) pairs.set(item, candidates[position])
  }
  return pairs
}

/** Pairs a new entry with an old one if they fit each other, and neither fits any other. */
export function pairUnambiguous<Old, New>(
  before: ReadonlyArray<Old>,
  after: ReadonlyArray<New>,
  fits: (old: Old, later: New) => boolean,
): ReadonlyArray<readonly [New, Old]> {
  const matches = after.map((later) => ({ later, found: before.filter((old) => fits(old, later)) }))
  const wanted = Map.groupBy(
    matches.flatMap(({ found }) => found),
    (old) => old,
  )
  return matches.flatMap(({ later, found: [only, other] }) =>
    only && !other && wanted.get(only)?.length === 1 ? [[later, only] as const] : [],
  )
}

/** What a plan puts before a task: `2.1`, `#2`, `T003`, `TASK-02`, `Step 3`. */
export interface Label {
  /** In lower case, and empty for a bare number. */
  readonly word: string
  /** Without leading zeros, such as "3", "2.1" or "15a". */
  readonly number: string
  /** The text after the label. */
  readonly rest: string
}

/** Only these words may have a space before their number. Otherwise "Add 3 tests" would have a label. */
const SPACED_WORD = "(?:sub-?)?(?:step|task)|phase|part|stage|story|item|milestone"
const LABEL = new RegExp(
  String.raw`^\[?(?:(${SPACED_WORD}) #?|([a-z]{1,8})-?|#)?(\d+(?:[.-]\d+)*[a-z]?)(?:[.:)\]]{0,2}(?: |$)|[:：、])`,
)
const LONGEST_LABEL = 60

export function labelOf(text: string): Label | undefined {
  const plain = comparable(text.slice(0, LONGEST_LABEL))
  const [whole, spaced, joined, number = ""] = LABEL.exec(plain) ?? []
  if (!whole) return undefined
  return { word: spaced ?? joined ?? "", number: number.replace(/\b0+(?=\d)/g, ""), rest: plain.slice(whole.length) }
}

/** Removes the label. The text must have been through `comparable`. */
export function withoutLabel(text: string): string {
  return text.replace(LABEL, "")
}

/** The texts differ only in filler, plurals and the word for adding, or in a label that just one of them has. */
export function hasSameWords(earlier: Worded, later: Worded): boolean {
  const old = wordsOf(earlier)
  const words = wordsOf(later)
  const equal = (a: Words["all"], b: Words["all"]): boolean => a.size > 0 && a.size === b.size && a.isSubsetOf(b)
  return equal(old.all, words.all) || equal(old.afterLabel, words.all) || equal(old.all, words.afterLabel)
}

/** The later text only leaves words out, or adds a few. "Add the view" does not say the same as "Add the route". */
export function saysTheSame(earlier: Worded, later: Worded): boolean {
  const old = wordsOf(earlier).all
  const words = wordsOf(later).all
  if (words.size === 0 || old.size === 0) return false
  return words.isSubsetOf(old) || (old.isSubsetOf(words) && words.size <= old.size * 2)
}

/** The texts share half of their words, or one has all the words of the other. */
export function isAlike(earlier: Worded, later: Worded): boolean {
  const old = wordsOf(earlier).all
  const words = wordsOf(later).all
  const shared = old.intersection(words).size
  return shared > 0 && (shared * 2 >= Math.max(old.size, words.size) || shared === Math.min(old.size, words.size))
}

/**
 * Whether `later` has a word that appears in `text` and in no other of `all`. The first word is ignored: it is a verb
 * that any task might have.
 */
export function shareOwnWord(text: Worded, later: Worded, all: ReadonlyArray<Worded>): boolean {
  const isOwn = (word: string): boolean => all.every((other) => other === text || !wordsOf(other).all.has(word))
  return [...wordsOf(text).afterLabel].slice(1).some((word) => wordsOf(later).all.has(word) && isOwn(word))
}

/** The share of the words in a subagent's title that an item's text must contain. */
const LEAST_OVERLAP = 0.6

/**
 * Returns the open item whose text best fits a subagent's title. If none fits and the subagent runs alone, returns the
 * only item in progress. Returns undefined if that is unclear.
 */
export function itemOfSubagent(items: Items, title: string, runsAlone: boolean): Item | undefined {
  const split = (text: string): ReadonlySet<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu))
  const words = split(title)
  const scored = items
    .filter(isOpen)
    .map((item) => ({ item, overlap: split(item.content).intersection(words).size / words.size }))
  const [best, second] = scored.filter(({ overlap }) => overlap >= LEAST_OVERLAP).sort((a, b) => b.overlap - a.overlap)
  if (best && best.overlap !== second?.overlap) return best.item
  const active = activeItem(items)
  const isOnlyActive =
    activeItem(items.filter((item) => item !== active && item.number !== active?.parent)) === undefined
  return runsAlone && isOnlyActive ? active : undefined
}

interface Words {
  readonly all: ReadonlySet<string>
  readonly afterLabel: ReadonlySet<string>
}

const FILLER = new Set(["the", "a", "an", "to", "for", "of", "in", "and", "with"])
const SYNONYM_OF_ADD = /^(create|implement|write|build|make)$/
const cachedWords = new WeakMap<Worded, Words>()

function wordsOf(text: Worded): Words {
  const plain = comparableOf(text)
  const words = cachedWords.get(text) ?? { all: wordsIn(plain), afterLabel: wordsIn(withoutLabel(plain)) }
  cachedWords.set(text, words)
  return words
}

function wordsIn(text: string): ReadonlySet<string> {
  const all = text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  // Keep a filler word at either end, where it may be a name, as in "Plan A".
  const telling = all.filter((word, at) => !FILLER.has(word) || at === 0 || at === all.length - 1)
  const stems = telling.map((word, at) => (at < telling.length - 1 ? word.replace(SYNONYM_OF_ADD, "add") : word))
  return new Set(stems.map((word) => word.replace(/(?<=...)s$/, "")))
}
