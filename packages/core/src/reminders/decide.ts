// Whether a request gets a new part, what it says and where it goes, as one pure function.
import { asPreface, lastReply, type Message, type Part, type Surface } from "../host/host.ts"
import type { List, Skipped } from "../list/item.ts"
import { needsReminder } from "../list/tree.ts"
import type { Options } from "../options.ts"
import type { Entry, Journal } from "../storage/entry.ts"
import { type OutsideChanges, reminder } from "../text/reminders.ts"
import type { ToolName } from "../text/tools.ts"
import { isLeftOver, isReminderDue, type ListShown, lastShown, nudgeDue } from "./pace.ts"

export interface ReminderInput {
  readonly options: Options
  readonly surface: Surface
  readonly tools: ReadonlyArray<ToolName>
  readonly messages: ReadonlyArray<Message>
  readonly journal: Journal
  readonly list: List
  /** The linked file's skipped lines, and the details of the items in progress. */
  readonly skipped: ReadonlyArray<Skipped>
  readonly details: ReadonlyArray<string>
  /**
   * Edits by the user, the file or a check. They stay here until the model has replied to a request that reported them.
   */
  readonly outsideChanges: ReadonlyArray<OutsideChanges> | undefined
  readonly appendOnly: boolean
  /**
   * Whether `opencode-todo run` sent the last message. All of a run's messages to one session are about the same job.
   */
  readonly isAssigned: boolean
}

export function decide(input: ReminderInput): Part | undefined {
  const { options, tools, messages, journal, list, outsideChanges } = input
  const place = placeFor(input)
  if (!place || tools.length === 0) return undefined
  const shown = lastShown(messages, journal)
  const nudged = shouldNudge(input)
  const details = missingDetails(input)
  if (!outsideChanges && !nudged && !shouldRestate(input, shown))
    return details.length > 0
      ? { message: place.id, text: reminder({ list: undefined, nudge: undefined, details }) }
      : undefined
  // In `every-step` mode the wording never varies with the history.
  const isPlain = options.reminder.mode === "every-step"
  const text = reminder({
    list: options.reminder.mode === "off" ? undefined : list,
    outsideChanges,
    nudge: nudged ? tools : undefined,
    brief: isBrief(input, shown),
    leftOver: !isPlain && !outsideChanges && !input.isAssigned && isLeftOver(messages, journal),
    forgotten: !isPlain && !shown && journal.some((entry) => entry.kind === "list" && entry.author === "model"),
    skipped: skippedLinesToReport(input, shown !== undefined),
    details,
  })
  // A small model mistakes the last text for the user's request. So a list that it has seen goes before their words.
  const isBackground = !isPlain && shown !== undefined && place.role === "user" && !place.automatic
  return { message: place.id, text: isBackground ? asPreface(text) : text }
}

/**
 * Returns the message that gets the reminder: the last user message or, in append-only mode, the request's last
 * message.
 */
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

function shouldRestate(input: ReminderInput, shown: ListShown | undefined): boolean {
  const { options, messages, list } = input
  const isJustAssigned = input.isAssigned && messages.length === 1 && !messages[0]?.automatic
  const justShown =
    messages[lastReply(messages)]?.hasTodoCall || (isJustAssigned && options.reminder.mode !== "every-step")
  if (options.reminder.mode === "off" || justShown || !list.items.some(needsReminder)) return false
  return !shown || !isMidTurn(input) || isReminderDue(options, messages, shown)
}

/**
 * Whether to name only the active item. In the middle of a turn that is enough, since any todo call shows the whole
 * list. But the first reminder after an edit of files names all open items, as the work may have moved on to another.
 */
function isBrief(input: ReminderInput, shown: ListShown | undefined): boolean {
  const { options, outsideChanges } = input
  if (!shown || outsideChanges || !isMidTurn(input) || options.reminder.staleAfter !== undefined) return false
  return !shown.hasEditSince || shown.kind === "result"
}

/** Whether the reminder would be appended to a tool result. */
function isMidTurn({ messages, appendOnly }: ReminderInput): boolean {
  return appendOnly && messages.at(-1)?.role === "assistant"
}

function lastReminded(journal: Journal): string | undefined {
  return journal.findLast((entry) => entry.kind === "reminder")?.anchor?.message
}

/** Limits the details in one reminder, since a model may mark any number of items as in progress. */
const MOST_AT_ONCE = 6

/**
 * Returns the details that the request does not hold yet. This covers a newly started item, and also a compaction, an
 * undo and an edit of the file.
 */
function missingDetails({ details, journal, messages, appendOnly }: ReminderInput): ReadonlyArray<string> {
  const holds = (entry: Entry, text: string): boolean =>
    entry.kind === "reminder" &&
    entry.text.includes(text) &&
    messages.findLastIndex(({ id }) => id === entry.anchor?.message) >= 0
  return details
    .filter((text) => !appendOnly || journal.findLastIndex((entry) => holds(entry, text)) < 0)
    .slice(0, MOST_AT_ONCE)
}

/**
 * Returns the file's skipped lines if the list is new to the model. A model that links a file itself gets them in the
 * call's result.
 */
function skippedLinesToReport({ skipped, outsideChanges }: ReminderInput, wasShown: boolean): ReadonlyArray<Skipped> {
  const isNew = outsideChanges?.some(
    ({ by, changes }) => by === "user" && changes.every(({ kind }) => kind === "added"),
  )
  return isNew || !wasShown ? skipped : []
}
