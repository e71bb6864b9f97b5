// Whether a session that is about to go idle is sent back to work, as pure functions.
import type { Items } from "../list/item.ts"
import { isOpen, readyItems } from "../list/readiness.ts"
import { asks } from "./question.ts"

const FRUITLESS_LIMIT = 2

/** The continuations since the user's last message. */
export interface Streak {
  readonly count: number
  /** How many in a row have settled nothing. */
  readonly fruitless: number
  /** The items that were settled when the last one was sent. */
  readonly settled: ReadonlyArray<string>
}

export const NO_STREAK: Streak = { count: 0, fruitless: 0, settled: [] }

export interface Ending {
  /** The text of the last reply. */
  readonly reply: string
  /** Background work is running, a question or a permission is waiting, or a loop of the host's own is in charge. */
  readonly waiting: boolean
}

export function hasWork(items: Items): boolean {
  return readyItems(items).length > 0
}

/** The streak with one more continuation, or why there is none: the session may rest, or it is given up on. */
export function extendStreak(streak: Streak, limit: number, items: Items, ending: Ending): Streak | "rest" | "give up" {
  if (!hasWork(items) || ending.waiting || asks(ending.reply)) return "rest"
  const settled = items.flatMap((item) => (isOpen(item) ? [] : [item.content]))
  const progressed =
    settled.length > streak.settled.length || settled.some((content) => !streak.settled.includes(content))
  const fruitless = streak.count === 0 || progressed ? 0 : streak.fruitless + 1
  if (streak.count >= limit || fruitless >= FRUITLESS_LIMIT) return "give up"
  return { count: streak.count + 1, fruitless, settled }
}
