// Whether a session that is about to go idle is sent back to work, as pure functions.
import type { Items } from "../list/item.ts"
import { isOpen, readyItems } from "../list/readiness.ts"
import { asks } from "./question.ts"

const FRUITLESS_IN_A_ROW = 2
/** These two apply only if the user has set no limit. `CEILING` stops a model that goes on changing files for ever. */
const FRUITLESS_IN_ALL = 5
const CEILING = 100

/** The continuations since the user's last message. */
export interface Streak {
  readonly count: number
  /** How many continuations made no progress: in a row, and in all. */
  readonly fruitless: number
  readonly allFruitless: number
  /** The items that were settled when the last one was sent. */
  readonly settled: ReadonlyArray<string>
}

export const NO_STREAK: Streak = { count: 0, fruitless: 0, allFruitless: 0, settled: [] }

export interface Ending {
  /** The text of the last reply. */
  readonly reply: string
  /** Background work is running, a question or a permission is waiting, or a loop of the host's own is in charge. */
  readonly waiting: boolean
}

export function hasWork(items: Items): boolean {
  return readyItems(items).length > 0
}

export interface EndedTurn extends Ending {
  readonly items: Items
  /** Since the last continuation. */
  readonly changedFile: boolean
  /**
   * Whether nobody is watching a session that was started on a plan. It then continues even after asking a question.
   */
  readonly isUnattended: boolean
}

/** Returns the streak with one more continuation, "rest" if none is needed, or "give up" if a limit is reached. */
export function extendStreak(streak: Streak, limit: number | undefined, turn: EndedTurn): Streak | "rest" | "give up" {
  const { items } = turn
  if (!hasWork(items) || turn.waiting || (asks(turn.reply) && !turn.isUnattended)) return "rest"
  const settled = items.flatMap((item) => (isOpen(item) ? [] : [item.content]))
  const hasSettled =
    settled.length > streak.settled.length || settled.some((content) => !streak.settled.includes(content))
  const isFruitless = streak.count > 0 && !hasSettled && !(limit === undefined && turn.changedFile)
  const fruitless = isFruitless ? streak.fruitless + 1 : 0
  const allFruitless = streak.allFruitless + Number(isFruitless)
  const isSpent =
    limit === undefined ? streak.count >= CEILING || allFruitless >= FRUITLESS_IN_ALL : streak.count >= limit
  if (isSpent || fruitless >= FRUITLESS_IN_A_ROW) return "give up"
  return { count: streak.count + 1, fruitless, allFruitless, settled }
}
