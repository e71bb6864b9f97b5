// A subagent that returns with items still open has them named to its parent.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Fault } from "../host/faults.ts"
import { lastReply, type Part } from "../host/host.ts"
import { Lists } from "../journal/lists.ts"
import { Timeline } from "../journal/timeline.ts"
import { isOpen } from "../list/readiness.ts"
import { Store } from "../storage/store.ts"
import { unfinishedSubagent } from "../text/reminders.ts"
import type { ReminderInput } from "./decide.ts"

export class Subagents extends Context.Service<
  Subagents,
  {
    /** The text to put at the end of a subagent's result, if any. */
    describeOpenItems(child: string): Effect.Effect<string | undefined, Fault>
    /** A background subagent's result is a message that no hook can edit, so its open items are sent along with it. */
    addHandoffs(session: string, situation: ReminderInput): Effect.Effect<ReadonlyArray<Part>, Fault>
  }
>()("opencode-plugin-todo/Subagents") {
  static readonly layer = Layer.effect(
    Subagents,
    Effect.gen(function* () {
      const store = yield* Store
      const lists = yield* Lists
      const timeline = yield* Timeline

      const describeOpenItems = (child: string): Effect.Effect<string | undefined, Fault> =>
        timeline.syncIfInDoubt(child).pipe(
          Effect.flatMap(lists.current),
          Effect.map(({ items }) => (items.some(isOpen) ? unfinishedSubagent(items) : undefined)),
        )

      const addHandoffs = Effect.fnUntraced(function* (session: string, { messages, journal }: ReminderInput) {
        const parts: Array<Part> = []
        for (const { id: message, returnedSubagent } of messages.slice(lastReply(messages) + 1)) {
          if (!returnedSubagent) continue
          if (journal.some((entry) => entry.kind === "handoff" && entry.anchor?.message === message)) continue
          // The id comes from the message's text, and may name no session.
          const text = yield* Effect.catchTag(describeOpenItems(returnedSubagent), "HostError", () => Effect.undefined)
          if (!text) continue
          yield* store.write(session, { add: [{ kind: "handoff", anchor: { message }, text }] })
          parts.push({ message, text })
        }
        return parts
      })

      return Subagents.of({ describeOpenItems, addHandoffs })
    }),
  )
}
