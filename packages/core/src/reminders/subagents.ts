// A subagent that returns with items still open has them named to its parent.
import * as Effect from "effect/Effect"
import { lastReply, type Part } from "../host/host.ts"
import { currentList } from "../journal/journal.ts"
import { syncIfInDoubt } from "../journal/timeline.ts"
import { isRequiredOpen } from "../list/tree.ts"
import { Store } from "../storage/store.ts"
import { unfinishedSubagent } from "../text/reminders.ts"
import type { ReminderInput } from "./decide.ts"

/** The text to put at the end of a subagent's result, if any. */
export const describeOpenItems = Effect.fnUntraced(function* (child: string) {
  const { items } = yield* currentList(yield* syncIfInDoubt(child))
  return items.some(isRequiredOpen) ? unfinishedSubagent(items) : undefined
})

/** A background subagent's result is a message that no hook can edit, so its open items are sent along with it. */
export const addHandoffs = Effect.fnUntraced(function* (session: string, { messages, journal }: ReminderInput) {
  const parts: Array<Part> = []
  for (const { id: message, returnedSubagent } of messages.slice(lastReply(messages) + 1)) {
    if (!returnedSubagent) continue
    if (journal.some((entry) => entry.kind === "handoff" && entry.anchor?.message === message)) continue
    // The id comes from the message's text, and may name no session.
    const text = yield* Effect.catchTag(describeOpenItems(returnedSubagent), "HostError", () => Effect.undefined)
    if (!text) continue
    yield* (yield* Store).write(session, { add: [{ kind: "handoff", anchor: { message }, text }] })
    parts.push({ message, text })
  }
  return parts
})
