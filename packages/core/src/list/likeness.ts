// Whether two texts are about the same work, judged by their words.
import { withoutLabel } from "./label.ts"
import { comparableOf } from "./plain.ts"

interface Worded {
  readonly content: string
}

const FILLER = new Set(["the", "a", "an", "to", "for", "of", "in", "and", "with"])
const SYNONYM_OF_ADD = /^(create|implement|write|build|make)$/
const known = new WeakMap<Worded, Words>()

interface Words {
  readonly all: ReadonlySet<string>
  readonly afterLabel: ReadonlySet<string>
}

function wordsOf(text: Worded): Words {
  const plain = comparableOf(text)
  const words = known.get(text) ?? { all: wordsIn(plain), afterLabel: wordsIn(withoutLabel(plain)) }
  known.set(text, words)
  return words
}

function wordsIn(text: string): ReadonlySet<string> {
  const all = text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  // Keep a filler word at either end, where it may be a name, as in "Plan A".
  const telling = all.filter((word, at) => !FILLER.has(word) || at === 0 || at === all.length - 1)
  const stems = telling.map((word, at) => (at < telling.length - 1 ? word.replace(SYNONYM_OF_ADD, "add") : word))
  return new Set(stems.map((word) => word.replace(/(?<=...)s$/, "")))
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

/** Pairs those that fit each other and nothing else. */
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
