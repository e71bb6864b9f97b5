// Whether a session that is about to go idle is sent back to work, as pure functions.
import type { List } from "../todo/item.ts"
import { isOpen } from "../todo/list.ts"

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
  /** Background work is running, or a question or a permission is waiting. */
  readonly waiting: boolean
}

export function hasWork(list: List): boolean {
  return list.some((item) => item.status === "pending" || item.status === "in_progress")
}

/** The streak with one more continuation, or nothing if the session should rest. */
export function extend(streak: Streak, limit: number, list: List, ending: Ending): Streak | undefined {
  const settled = list.flatMap((item) => (isOpen(item) ? [] : [item.content]))
  const progressed =
    settled.length > streak.settled.length || settled.some((content) => !streak.settled.includes(content))
  const fruitless = streak.count === 0 || progressed ? 0 : streak.fruitless + 1
  if (streak.count >= limit || fruitless >= FRUITLESS_LIMIT) return undefined
  if (!hasWork(list) || ending.waiting || asks(ending.reply)) return undefined
  return { count: streak.count + 1, fruitless, settled }
}

// A Latin mark must end a word, which leaves out `a?.b` and URLs. Greek also writes its mark as a semicolon.
const QUESTION = /\?(?![\w.=])|[？؟\u037e՞፧⁇⁈⁉‽⸮﹖︖❓❔꘏꛷᥅⳺⳻𑅃𞥟]|\p{Script=Greek}[*_"»)]*;(\s|$)/u
const CHOICE = /^\s*([-*+•]|\(?(\d+|[a-zA-Z])[.)])\s/

/** Whether the reply's last paragraph asks something. A list of choices belongs to the paragraph above it. */
export function asks(reply: string): boolean {
  const paragraphs = reply
    .replace(/```.*?```|`[^`\n]*`/gs, "")
    .trim()
    .split(/\n\s*\n/)
  const last = paragraphs.findLastIndex((paragraph) => !CHOICE.test(paragraph))
  return QUESTION.test(paragraphs.slice(Math.max(last, 0)).join("\n"))
}
