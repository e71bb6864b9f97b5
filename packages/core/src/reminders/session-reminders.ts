// The first stage before a step: restores, byte for byte, the text that this session was sent earlier.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { detailsIn, warningsAbout } from "../files/linked-files.ts"
import { orReport, type Task } from "../host/faults.ts"
import { Host, type HostError, lastReply, type Message, type Part, type Step, type Surface } from "../host/host.ts"
import { turnOf } from "../host/memory.ts"
import { beforeLastReply, currentList, readOutsideEdits, unansweredEdits } from "../journal/journal.ts"
import type { SyncedStep } from "../journal/timeline.ts"
import type { Journal } from "../storage/entry.ts"
import { Store, type StoreError } from "../storage/store.ts"
import { decide, type ReminderInput } from "./decide.ts"

/** About 2,000 tokens of tool results, which are mostly code. */
const MOST_BYTES_READ_AGAIN = 6000

export interface Restored {
  readonly parts: ReadonlyArray<Part>
  /** Absent if an undo may have changed the list unseen. No new reminder is added then. */
  readonly input: ReminderInput | undefined
}

export class SessionReminders extends Context.Service<
  SessionReminders,
  { restore(step: Step, synced: SyncedStep, surface: Surface): Task<Restored, StoreError> }
>()("opencode-plugin-todo/SessionReminders") {
  static readonly layer = Layer.effect(
    SessionReminders,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const { options } = host
      const { mode } = options.reminder
      // With reminders off there may still be a nudge or news of an edit, placed as `auto` would place it.
      const adaptive = mode === "auto" || mode === "off"

      const readInput = Effect.fnUntraced(function* (
        { session, tools, messages }: Step,
        known: Pick<ReminderInput, "surface" | "journal" | "appendOnly">,
      ) {
        const list = yield* currentList(known.journal)
        const edits = yield* readOutsideEdits(unansweredEdits(known.journal, messages))
        const { skipped } = yield* warningsAbout(session, list.file)
        return {
          ...known,
          options,
          tools,
          messages,
          list,
          skipped,
          details: yield* detailsIn(session, list),
          outsideChanges: edits?.byAuthor,
          isAssigned: (yield* turnOf(session)).isAssigned === true,
        } satisfies ReminderInput
      })

      /**
       * The last request held a reminder that was not stored, and the reply's reasoning or the cache now depends on it.
       * So we rebuild that reminder and store it.
       */
      const switchToAppendOnly = Effect.fnUntraced(function* (step: Step, surface: Surface, journal: Journal) {
        const messages = step.messages.slice(0, Math.max(lastReply(step.messages), 0))
        const earlier = { surface, journal: beforeLastReply(journal, step.messages), appendOnly: false }
        const part = decide(yield* readInput({ ...step, messages }, earlier))
        const add = part ? [{ kind: "reminder" as const, anchor: { message: part.message }, text: part.text }] : []
        return yield* store.write(step.session, { add }, { appendOnly: true })
      })

      const restore = Effect.fnUntraced(function* (request: Step, synced: SyncedStep, surface: Surface) {
        const step = { ...request, messages: synced.messages }
        const settings = yield* store.readSettings(step.session)
        let { journal } = synced
        let appendOnly = adaptive ? settings?.appendOnly === true : mode === "append-only"

        if (
          adaptive &&
          !appendOnly &&
          settings &&
          (yield* movingReminderIsCostly(step, journal).pipe(orReport(false)))
        ) {
          // A session without a surface has had no step with the plugin, so there is no earlier reminder to rebuild.
          const switching = settings.surface
            ? switchToAppendOnly(step, surface, journal)
            : store.write(step.session, {}, { appendOnly: true })
          const switched = yield* orReport(undefined)(switching)
          journal = switched ?? journal
          appendOnly = switched !== undefined
        }
        if (settings && !settings.surface) yield* Effect.ignore(store.write(step.session, {}, { surface }))

        const input = synced.listIsCertain ? yield* readInput(step, { surface, journal, appendOnly }) : undefined
        return { parts: recordedParts(journal, appendOnly), input }
      })

      return SessionReminders.of({ restore })
    }),
  )
}

/**
 * Whether moving the reminder would lose reasoning or a cache. Many local servers cache without reporting it, and read
 * again everything behind a reminder that has moved. So we also measure the text after the first prompt that had one.
 */
function movingReminderIsCostly(
  { messages, cached, bytesAfter }: Step,
  journal: Journal,
): Effect.Effect<boolean, HostError> {
  if (messages.some((message) => message.hasReasoning)) return Effect.succeed(true)
  const answered = messages.slice(0, Math.max(lastReply(messages), 0))
  const firstList = journal.find((entry) => entry.kind === "list")
  const listedAt = firstList ? messages.findIndex(({ id }) => id === firstList.anchor?.message) : answered.length
  const isPrompt = ({ role }: Message): boolean => role === "user"
  const prompt = answered.slice(0, listedAt + 1).findLast(isPrompt) ?? answered.find(isPrompt)
  return prompt && bytesAfter(prompt.id) > MOST_BYTES_READ_AGAIN ? Effect.succeed(true) : cached
}

function recordedParts(journal: Journal, appendOnly: boolean): ReadonlyArray<Part> {
  const parts: Array<Part> = []
  for (const entry of journal) {
    const isRepeated =
      entry.kind === "handoff" || entry.kind === "near-miss" || (entry.kind === "reminder" && appendOnly)
    if (isRepeated && entry.anchor) parts.push({ message: entry.anchor.message, text: entry.text })
  }
  return parts
}
