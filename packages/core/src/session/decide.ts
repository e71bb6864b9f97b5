// Whether a request gets a new part, what it says and where it goes, as one pure function.
import type { List } from "../list/item.ts"
import { isOpen } from "../list/readiness.ts"
import type { Options } from "../options.ts"
import type { Journal } from "../storage/entry.ts"
import { type News, reminder } from "../text.ts"
import type { ToolName } from "../tools.ts"
import { lastReply, type Message, type Part } from "./host.ts"
import { nudgeDue } from "./nudge.ts"
import type { Surface } from "./surfaces.ts"

export interface Situation {
  readonly options: Options
  readonly surface: Surface
  readonly tools: ReadonlyArray<ToolName>
  readonly messages: ReadonlyArray<Message>
  readonly journal: Journal
  readonly list: List
  /** What was edited, until the model has answered a request that reported it. */
  readonly news: News | undefined
  readonly appendOnly: boolean
}

export function decide(situation: Situation): Part | undefined {
  const { options, tools, list, news } = situation
  const place = placeFor(situation)
  if (!place || tools.length === 0) return undefined
  const nudged = shouldNudge(situation)
  if (!news && !nudged && !shouldRestate(situation)) return undefined
  const restated = options.reminder.mode === "off" ? undefined : list
  return {
    message: place.id,
    text: reminder({ list: restated, news, nudge: nudged ? tools : undefined, forgotten: isForgotten(situation) }),
  }
}

/** The last user message or, where nothing that was sent may change, the end of the request. */
function placeFor({ messages, journal, appendOnly }: Situation): Message | undefined {
  if (!appendOnly) return messages.findLast((message) => message.role === "user")
  const last = messages.at(-1)
  const isRetry = last?.id === lastReminded(journal)
  const takesText = last?.role === "user" || last?.hasResults
  return takesText && !isRetry ? last : undefined
}

function shouldNudge({ options, surface, messages }: Situation): boolean {
  return options.nudge !== false && surface === "interactive" && nudgeDue(messages, options.nudge)
}

function shouldRestate({ options, messages, journal, list, appendOnly }: Situation): boolean {
  const justShown = messages[lastReply(messages)]?.hasTodoCall
  if (options.reminder.mode === "off" || justShown || !list.items.some(isOpen)) return false
  if (!appendOnly || messages.at(-1)?.role === "user") return true
  return stepsSinceListWasShown(messages, journal) >= options.reminder.staleAfter
}

/** The model has had the list, and nothing in the request shows it any longer. `every-step` keeps its one wording. */
function isForgotten({ options, messages, journal }: Situation): boolean {
  if (options.reminder.mode === "every-step" || Number.isFinite(stepsSinceListWasShown(messages, journal))) return false
  return journal.some((entry) => entry.kind === "list" && entry.author === "model")
}

function stepsSinceListWasShown(messages: ReadonlyArray<Message>, journal: Journal): number {
  const reminded = lastReminded(journal)
  const shown = messages.findLastIndex((message) => message.hasTodoCall || message.id === reminded)
  if (shown < 0) return Number.POSITIVE_INFINITY
  return messages.slice(shown + 1).filter((message) => message.role === "assistant").length
}

function lastReminded(journal: Journal): string | undefined {
  return journal.findLast((entry) => entry.kind === "reminder")?.anchor?.message
}
