// Whether two texts are about the same work, judged by their words.
import { comparableOf } from "./plain.ts"

interface Worded {
  readonly content: string
}

const FILLER = new Set(["the", "a", "an", "to", "for", "of", "in", "and", "with"])
const SYNONYM_OF_ADD = /^(create|implement|write|build|make)$/
const known = new WeakMap<Worded, ReadonlySet<string>>()

function wordsOf(text: Worded): ReadonlySet<string> {
  const cached = known.get(text)
  if (cached) return cached
  const all = comparableOf(text).match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  // At either end it may be a name, as in "Plan A".
  const telling = all.filter((word, at) => !FILLER.has(word) || at === 0 || at === all.length - 1)
  const stems = telling.map((word, at) => (at < telling.length - 1 ? word.replace(SYNONYM_OF_ADD, "add") : word))
  const words = new Set(stems.map((word) => word.replace(/(?<=...)s$/, "")))
  known.set(text, words)
  return words
}

/** The later text only leaves words out, or adds a few. "Add the view" does not say the same as "Add the route". */
export function saysTheSame(earlier: Worded, later: Worded): boolean {
  const [old, words] = [wordsOf(earlier), wordsOf(later)]
  if (words.size === 0 || old.size === 0) return false
  return words.isSubsetOf(old) || (old.isSubsetOf(words) && words.size <= old.size * 2)
}

/** The texts share half of their words, or one has all the words of the other. */
export function isAlike(earlier: Worded, later: Worded): boolean {
  const [old, words] = [wordsOf(earlier), wordsOf(later)]
  const shared = old.intersection(words).size
  return shared > 0 && (shared * 2 >= Math.max(old.size, words.size) || shared === Math.min(old.size, words.size))
}

/** The later text has a word that this text has and no other. The first word is a verb that any task might have. */
export function shareOwnWord(text: Worded, later: Worded, all: ReadonlyArray<Worded>): boolean {
  const isOwn = (word: string): boolean => all.every((other) => other === text || !wordsOf(other).has(word))
  return [...wordsOf(text)].slice(1).some((word) => wordsOf(later).has(word) && isOwn(word))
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
