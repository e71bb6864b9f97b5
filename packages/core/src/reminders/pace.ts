// When a reminder or a nudge is due, and whether the list is left over from an earlier request. All of it is worked out
// from the request's messages and the journal, so it stays right after a retry, a restart, an undo or a fork.
import type { Message } from "../host/host.ts"
import type { Options } from "../options.ts"
import type { Journal } from "../storage/entry.ts"

const STALE_AFTER = 5
/**
 * After this many steps without a todo call, reminders come half as often. The model is probably on one long item, and
 * each reminder adds to the cost of every later request.
 */
const LONG_ITEM = 30

/** The last place where the request shows the list. */
export interface ListShown {
  /** `call` is a todo call's result. The others are reminders, on a user message or on a tool result. */
  readonly kind: "call" | "prompt" | "result"
  readonly stepsSince: number
  readonly hasEditSince: boolean
  /** For a reminder on a tool result, the steps between it and the place before. */
  readonly gap: number
}

export function lastShown(messages: ReadonlyArray<Message>, journal: Journal): ListShown | undefined {
  const last = journal.findLastIndex((entry) => entry.kind === "reminder")
  const previous = journal.findLast((entry, position) => position < last && entry.kind === "reminder")
  const reminded = [journal[last]?.anchor?.message, previous?.anchor?.message]
  const showsList = (message: Message): boolean => message.hasTodoCall === true || reminded.includes(message.id)

  const position = messages.findLastIndex(showsList)
  const message = messages[position]
  if (!message) return undefined
  const later = messages.slice(position + 1)
  const since = { stepsSince: countReplies(later), hasEditSince: later.some(({ hasEdit }) => hasEdit) }
  if (message.hasTodoCall || message.role === "user")
    return { ...since, kind: message.hasTodoCall ? "call" : "prompt", gap: 0 }
  const before = messages.findLastIndex((earlier, at) => at < position && showsList(earlier))
  const gap = before < 0 ? 0 : countReplies(messages.slice(before + 1, position + 1))
  return { ...since, kind: "result", gap }
}

/** While the model edits files, reminders come at a steady pace. While it only reads, each gap is twice the last. */
export function isReminderDue({ reminder }: Options, messages: ReadonlyArray<Message>, shown: ListShown): boolean {
  const isUntouched = ({ role, hasTodoCall }: Message): boolean => role === "assistant" && !hasTodoCall
  const isLongItem = messages.length > LONG_ITEM && messages.slice(-LONG_ITEM - 1).every(isUntouched)
  const whileEditing = isLongItem ? 2 * STALE_AFTER : STALE_AFTER
  const whileReading = Math.max(STALE_AFTER, 2 * shown.gap)
  return shown.stepsSince >= (reminder.staleAfter ?? (shown.hasEditSince ? whileEditing : whileReading))
}

/** Whether a whole turn has passed since the model or the user last touched the list. */
export function isLeftOver(messages: ReadonlyArray<Message>, journal: Journal): boolean {
  const edit = journal.findLast((entry) => entry.kind === "list" && entry.author !== "plugin")?.anchor?.message
  const since = messages.slice(messages.findLastIndex(({ id, hasTodoCall }) => hasTodoCall || id === edit) + 1)
  const isPrompt = ({ role, automatic }: Message): boolean => role === "user" && !automatic
  const first = since.findIndex(isPrompt)
  const last = since.findLastIndex(isPrompt)
  return since.slice(first, last).some(({ role }) => role === "assistant")
}

function countReplies(messages: ReadonlyArray<Message>): number {
  return messages.filter((message) => message.role === "assistant").length
}

const IGNORED_BEFORE_REST = 3

/**
 * Whether the request that follows these messages carries the nudge. The counters are replayed from the messages
 * instead of being kept, so they are right after a retry, a restart, an undo and a fork.
 */
export function nudgeDue(
  messages: ReadonlyArray<Message>,
  { after, every }: { readonly after: number; readonly every: number },
): boolean {
  let sinceCall = 0
  let sinceNudge = Number.POSITIVE_INFINITY
  let ignored = 0
  const due = (): boolean => sinceCall >= after && sinceNudge >= every && ignored < IGNORED_BEFORE_REST
  for (const message of messages) {
    if (message.role === "user") {
      ignored = 0
      continue
    }
    if (due()) {
      sinceNudge = 0
      ignored++
    }
    if (message.acted) {
      sinceCall++
      sinceNudge++
    }
    if (message.hasTodoCall) {
      sinceCall = 0
      ignored = 0
    }
  }
  return due()
}
