// Whether a request gets a new part, what it says and where it goes, as one pure function.
import type { Options } from "../options.ts"
import { reminder } from "../text.ts"
import type { List, ToolName } from "../todo/item.ts"
import { isOpen } from "../todo/list.ts"
import { lastReply, type Message, type Part } from "./host.ts"
import { type Journal, untold } from "./journal.ts"
import { nudgeDue } from "./nudge.ts"
import type { Surface } from "./surfaces.ts"

export interface Situation {
  readonly options: Options
  readonly surface: Surface
  readonly tools: ReadonlyArray<ToolName>
  readonly messages: ReadonlyArray<Message>
  readonly journal: Journal
  readonly list: List
  readonly appendOnly: boolean
}

export interface Decision extends Part {
  /** The part reports an edit by the user. */
  readonly edited: boolean
}

export function decide(situation: Situation): Decision | undefined {
  const { options, surface, tools, messages, journal, list, appendOnly } = situation
  const tail = messages.at(-1)
  if (!tail || tools.length === 0) return undefined
  // Reminders are only ever added at the end, so the newest is the only one that matters here.
  const sent = appendOnly ? journal.findLast((entry) => entry.kind === "reminder")?.message : undefined
  const place = appendOnly ? tail : messages.findLast((message) => message.role === "user")
  // A place that has its part already is a retried request.
  if (!place || place.id === sent || (place.role === "assistant" && !place.results)) return undefined

  const reply = lastReply(messages)
  const told = journal.findLast((entry) => entry.kind === "told")
  // An edit is news until the model has answered a request that reported it.
  const edited =
    untold(journal).length > 0 || messages.slice(Math.max(reply, 0)).some((message) => message.id === told?.message)
  const nudged = options.nudge !== false && surface === "interactive" && nudgeDue(messages, options.nudge)
  const restates = options.reminder.mode !== "off"
  const due = !appendOnly || tail.role === "user" || stepsUnseen(messages, sent) >= options.reminder.staleAfter
  const restated = restates && due && !messages[reply]?.todo && list.some(isOpen)
  if (!edited && !nudged && !restated) return undefined
  return {
    message: place.id,
    edited,
    text: reminder({ list: restates ? list : undefined, edited, nudge: nudged ? tools : undefined }),
  }
}

/** Steps since the model last saw the list, in a result or a reminder. */
function stepsUnseen(messages: ReadonlyArray<Message>, sent: string | undefined): number {
  const seen = messages.findLastIndex((message) => message.todo || message.id === sent)
  return seen < 0
    ? Number.POSITIVE_INFINITY
    : messages.slice(seen + 1).filter((message) => message.role === "assistant").length
}
