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
const QUESTION = /\?(?![\p{L}\p{N}.=])|[？؟\u037e՞፧⁇⁈⁉‽⸮﹖︖❓❔꘏꛷᥅⳺⳻𑅃𞥟]|\p{Script=Greek}[*_"»)]*;(\s|$)/u
const ENDS_IN_QUESTION = new RegExp(`(${QUESTION.source})[^\\p{L}\\p{N}]*$`, "u")
/** Bullets, numbers, bold lead-ins, "Option A", indented text, tables and rules. */
const CHOICE = /^([-+•]\s|\*|\(?(\d+|[a-zA-Z])[.)]\s|Option\b|\s|\||---)/
const CLOSING_WORDS = 80

/** Whether the reply ends by asking something. Choices, or a short closing line, belong to the question above them. */
export function asks(reply: string): boolean {
  const paragraphs = reply
    .replace(/```.*?```|`[^`\n]*`/gs, "code")
    .trim()
    .split(/\n\s*\n/)
  const prose = (end: number): number => paragraphs.slice(0, end).findLastIndex((paragraph) => !CHOICE.test(paragraph))
  const last = Math.max(prose(paragraphs.length), 0)
  if (QUESTION.test(paragraphs.slice(last).join("\n"))) return true
  return (paragraphs[last] ?? "").length <= CLOSING_WORDS && ENDS_IN_QUESTION.test(paragraphs[prose(last)] ?? "")
}
