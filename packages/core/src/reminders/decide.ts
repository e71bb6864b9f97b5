// Whether a request gets a new part, what it says and where it goes, as one pure function.

import type { Surface } from "../host/host.ts"
import { lastReply, type Message, type Part } from "../host/host.ts"
import type { List } from "../list/item.ts"
import { isToDo } from "../list/readiness.ts"
import type { Options } from "../options.ts"
import type { Journal } from "../storage/entry.ts"
import { type OutsideChanges, reminder } from "../text/reminders.ts"
import type { ToolName } from "../text/tools.ts"
import { nudgeDue } from "./nudge.ts"
import { isLeftOver, isQuietReminderDue, type ListShown, lastShown, staleAfter } from "./pace.ts"
import { missingDetails, type PlanNotes, untoldSkipped } from "./plan-notes.ts"

export interface ReminderInput {
  readonly options: Options
  readonly surface: Surface
  readonly tools: ReadonlyArray<ToolName>
  readonly messages: ReadonlyArray<Message>
  readonly journal: Journal
  readonly list: List
  readonly planNotes: PlanNotes
  /** What was edited, until the model has answered a request that reported it. */
  readonly outsideChanges: ReadonlyArray<OutsideChanges> | undefined
  readonly appendOnly: boolean
  /** A run has sent the last message. Its first one gives the job, and its later ones are about the same job. */
  readonly isAssigned: boolean
}

type Files = ReadonlyArray<string>

/** Whether this is a step at which changed files would bring a reminder. Finding them takes a call to the host. */
export function isTimeToScan(input: ReminderInput): boolean {
  const { options, messages, journal, list } = input
  if (options.reminder.mode === "off" || !isMidTurn(input) || !list.items.some(isToDo)) return false
  const steps = lastShown(messages, journal)?.stepsSince ?? 0
  return steps > 0 && steps % staleAfter(options, messages) === 0
}

/** `changed` has the files changed since the list was written, if this step's scan has found new ones. */
export function decide(input: ReminderInput, changed?: Files): Part | undefined {
  const { options, tools, messages, journal, list, outsideChanges } = input
  const place = placeFor(input)
  if (!place || tools.length === 0) return undefined
  const shown = lastShown(messages, journal)
  const nudged = shouldNudge(input)
  const details = missingDetails(input)
  if (!outsideChanges && !nudged && !shouldRestate(input, shown, changed))
    return details.length > 0
      ? { message: place.id, text: reminder({ list: undefined, nudge: undefined, details }) }
      : undefined
  // `every-step` keeps its one wording.
  const isPlain = options.reminder.mode === "every-step"
  // A part that is not stored must come out the same when it is worked out again, and records grow in between.
  const namesFiles = input.appendOnly && (changed !== undefined || !isMidTurn(input))
  const text = reminder({
    list: options.reminder.mode === "off" ? undefined : list,
    outsideChanges,
    changed: namesFiles ? (changed ?? []) : undefined,
    nudge: nudged ? tools : undefined,
    brief: isBrief(input, shown, changed),
    leftOver: !isPlain && !outsideChanges && !input.isAssigned && isLeftOver(messages, journal),
    forgotten: !isPlain && !shown && journal.some((entry) => entry.kind === "list" && entry.author === "model"),
    skipped: untoldSkipped(input, shown !== undefined),
    details,
  })
  return { message: place.id, text }
}

/** The last user message or, where nothing that was sent may change, the end of the request. */
function placeFor({ messages, journal, appendOnly }: ReminderInput): Message | undefined {
  if (!appendOnly) return messages.findLast((message) => message.role === "user")
  const last = messages.at(-1)
  const isRetry = last?.id === lastReminded(journal)
  const takesText = last?.role === "user" || last?.hasResults
  return takesText && !isRetry ? last : undefined
}

function shouldNudge({ options, surface, messages }: ReminderInput): boolean {
  return options.nudge !== false && surface === "interactive" && nudgeDue(messages, options.nudge)
}

function shouldRestate(input: ReminderInput, shown: ListShown | undefined, changed: Files | undefined): boolean {
  const { options, messages, list } = input
  const isJustAssigned = input.isAssigned && messages.length === 1 && !messages[0]?.automatic
  const justShown =
    messages[lastReply(messages)]?.hasTodoCall || (isJustAssigned && options.reminder.mode !== "every-step")
  if (options.reminder.mode === "off" || justShown || !list.items.some(isToDo)) return false
  return !shown || !isMidTurn(input) || changed !== undefined || isQuietReminderDue(options, shown)
}

/**
 * Any todo call shows the whole list, so in the middle of a turn the active item is enough to ask for one. If the first
 * reminder after a call or a prompt finds changed files, it has all open items: the work may have moved on to one.
 */
function isBrief(input: ReminderInput, shown: ListShown | undefined, changed: Files | undefined): boolean {
  const { options, outsideChanges } = input
  if (!shown || outsideChanges || !isMidTurn(input) || options.reminder.staleAfter !== undefined) return false
  return !changed || shown.kind === "result"
}

/** The part would go at the end of a tool result. */
function isMidTurn({ messages, appendOnly }: ReminderInput): boolean {
  return appendOnly && messages.at(-1)?.role === "assistant"
}

function lastReminded(journal: Journal): string | undefined {
  return journal.findLast((entry) => entry.kind === "reminder")?.anchor?.message
}
