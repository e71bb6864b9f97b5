// Sends a session that stops with open items back to work. It gives up once the turns stop making progress.
import * as Effect from "effect/Effect"
import { plural, summarise } from "../display.ts"
import { changedFiles, Host, type Surface } from "../host/host.ts"
import { perSession, turnOf } from "../host/memory.ts"
import { currentList, isDelegated } from "../journal/journal.ts"
import { syncIfInDoubt } from "../journal/timeline.ts"
import type { Items, List } from "../list/item.ts"
import { isOpen, readyItems } from "../list/tree.ts"
import type { Journal } from "../storage/entry.ts"
import { continuation } from "../text/reminders.ts"

const FRUITLESS_IN_A_ROW = 2
/** These two apply only if the user has set no limit. `CEILING` stops a model that goes on changing files for ever. */
const FRUITLESS_IN_ALL = 5
const CEILING = 100

/** The continuations since the user's last message. */
interface Streak {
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

interface ContinuationState {
  /** Lasts from the user's message until an interrupt, an error or a restart. Without it, no turn is continued. */
  streak?: Streak | undefined
  /** The turn has edited the list or changed a file. */
  didWork: boolean
  /** A file has changed since the last continuation. */
  changedFile: boolean
  /** Nobody is watching a session that was started on a plan. It then continues even after asking a question. */
  isUnattended: boolean
}

export const continuationOf = perSession(
  (): ContinuationState => ({ didWork: false, changedFile: false, isUnattended: false }),
  {
    prompt: (state) => Object.assign(state, { streak: NO_STREAK, didWork: false, changedFile: false }),
    halt: (state) => Object.assign(state, { streak: undefined }),
  },
)

/** Call this before each step of a session with a list. It reads the transcript until it has found a changed file. */
export const noteStep = Effect.fnUntraced(function* (session: string, list: List, surface: Surface) {
  const host = yield* Host
  const state = yield* continuationOf(session)
  const { actions } = yield* turnOf(session)
  state.isUnattended = surface === "headless" && host.startingFile !== undefined && list.file !== undefined
  const reply = actions.at(-1)?.message
  if (!host.options.continue || !state.streak || state.changedFile || !reply) return
  const work = (yield* host.readTranscript(session, reply)).find(({ id }) => id === reply)?.work
  state.changedFile = work !== undefined && changedFiles(work).length > 0
  state.didWork ||= state.changedFile
})

/** Whether a continuation may follow, should the turn end with this journal and these items. */
export const mayContinue = Effect.fnUntraced(function* (session: string, journal: Journal, items: Items) {
  if (!(yield* Host).options.continue || !isDue(yield* continuationOf(session))) return false
  const { lastStep } = yield* turnOf(session)
  return !isDelegated(journal) && !lastStep?.planning && Boolean(lastStep?.tools.length) && readyItems(items).length > 0
})

/** Returns the message to continue the session with, if any. */
export const continueOrRest = Effect.fn("continueOrRest")(function* (session: string, { reply, waiting }: Ending) {
  const host = yield* Host
  const state = yield* continuationOf(session)
  if (!host.options.continue || !isDue(state)) return undefined
  const journal = yield* syncIfInDoubt(session)
  const { items } = yield* currentList(journal)
  const { streak, changedFile, isUnattended } = state
  if (!streak || !(yield* mayContinue(session, journal, items))) return undefined
  if (waiting || (asks(reply) && !isUnattended)) return undefined
  const extended = extendStreak(streak, host.options.continue.limit, { items, changedFile })
  if (extended === "give up") {
    host.notify(`Stopped continuing after ${plural(streak.count, "turn")}: ${summarise(items)}.`)
    state.streak = undefined
    return undefined
  }
  Object.assign(state, { streak: extended, changedFile: false })
  return continuation(items)
})

function isDue({ streak, didWork, isUnattended }: ContinuationState): boolean {
  return streak !== undefined && (didWork || isUnattended)
}

/** Returns the streak with one more continuation, or "give up" if a limit is reached. */
export function extendStreak(
  streak: Streak,
  limit: number | undefined,
  turn: { readonly items: Items; readonly changedFile: boolean },
): Streak | "give up" {
  const settled = turn.items.flatMap((item) => (isOpen(item) ? [] : [item.content]))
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

// A Latin mark must end a word, which leaves out `a?.b` and URLs. Greek also writes its mark as a semicolon.
const QUESTION = /\?(?![\p{L}\p{N}.=])|[？؟\u037e՞፧⁇⁈⁉‽⸮﹖︖❓❔꘏꛷᥅⳺⳻𑅃𞥟]|\p{Script=Greek}[*_"»)]*;(\s|$)/u
const ENDS_IN_QUESTION = new RegExp(`(${QUESTION.source})[^\\p{L}\\p{N}]*$`, "u")
/** Only the end of a reply is read, which keeps the patterns quick whatever it holds. */
const REPLY_END = 8000
const PARAGRAPH_END = 200
/** Bullets, numbers, bold lead-ins, "Option A", indented text, tables and rules. */
const CHOICE = /^([-+•]\s|\*|\(?(\d+|[a-zA-Z])[.)]\s|Option\b|\s|\||---)/
const CLOSING_LINE = 80

/** Whether the reply ends by asking something. Choices, or a short closing line, belong to the question above them. */
export function asks(reply: string): boolean {
  const paragraphs = reply
    .replace(/```.*?```|`[^`\n]*`/gs, "code")
    .trim()
    .slice(-REPLY_END)
    .split(/\n\s*\n/)
  const prose = (end: number): number => paragraphs.slice(0, end).findLastIndex((paragraph) => !CHOICE.test(paragraph))
  const last = Math.max(prose(paragraphs.length), 0)
  if (QUESTION.test(paragraphs.slice(last).join("\n"))) return true
  return (
    (paragraphs[last] ?? "").length <= CLOSING_LINE &&
    ENDS_IN_QUESTION.test((paragraphs[prose(last)] ?? "").slice(-PARAGRAPH_END))
  )
}
