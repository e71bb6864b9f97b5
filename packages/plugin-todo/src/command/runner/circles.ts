// A model that goes round in circles would spend the night, and the user's money, on one item.
import { hash } from "node:crypto"

/** Enough for a model that waits for a build by asking again. */
const MOST_REPEATS = 10

/** Gives a function to be shown each call with its result. It is true once ten in a row have all been seen before. */
export function watchForCircles(): (call: unknown) => boolean {
  const seen = new Set<string>()
  let repeats = 0
  return (call) => {
    const key = hash("sha256", JSON.stringify(call))
    repeats = seen.has(key) ? repeats + 1 : 0
    seen.add(key)
    return repeats >= MOST_REPEATS
  }
}
