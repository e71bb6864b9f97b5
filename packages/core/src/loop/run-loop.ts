// The moments of the host's agent loop, as one service. The host runs the loop; an adapter only reports each moment
// here and carries out the answer.

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Applied, type Call, ModelCalls } from "../calls/model-calls.ts"
import { plural, summarise } from "../describe.ts"
import { Upkeep } from "../edit/upkeep.ts"
import type { PermissionNeeded } from "../files/access.ts"
import { type Fault, orReport } from "../host/faults.ts"
import { type Additions, Host, lastReply, type Part, type Step } from "../host/host.ts"
import { type SessionState, SessionStates } from "../host/state.ts"
import type { ActionKind } from "../host/work.ts"
import type { Refusal } from "../input/refusal.ts"
import { Lists } from "../journal/lists.ts"
import { Timeline } from "../journal/timeline.ts"
import { isOpen } from "../list/readiness.ts"
import { Records } from "../records/records.ts"
import { SessionReminders } from "../reminders/session-reminders.ts"
import { Subagents } from "../reminders/subagents.ts"
import { TodoReminders } from "../reminders/todo-reminders.ts"
import { Store } from "../storage/store.ts"
import { continuation } from "../text/continuation.ts"
import { guidance, ToolName } from "../text/tools.ts"
import { type Ending, extendStreak, hasWork, NO_STREAK } from "./continuation.ts"
import { type Surface, Surfaces } from "./surfaces.ts"

/** What to change in a request. */
export interface Prepared {
  readonly hidden: ReadonlyArray<ToolName>
  readonly guidance: string | undefined
  readonly additions: Additions
  /** Should this step end the turn, a continuation may follow. */
  readonly mayContinue: boolean
}

export class SessionRunLoop extends Context.Service<
  SessionRunLoop,
  {
    /** The user wrote. */
    onPrompt(session: string): Effect.Effect<void, Fault>
    /** Never fails: a fault costs only the part of the answer that needed what failed. */
    beforeStep(step: Step): Effect.Effect<Prepared>
    /** The model called a todo tool. Gives nothing if the step was not offered that tool, which the host will say. */
    onCall(call: Call): Effect.Effect<Applied | undefined, Refusal | PermissionNeeded | Fault>
    /** The model called another tool, which may change files. */
    onAction(session: string, kind: ActionKind, input: unknown): Effect.Effect<void>
    /** A subagent returned. Gives the text to put at the end of its result, if any. */
    afterSubagent(child: string): Effect.Effect<string | undefined, Fault>
    /** The session is about to go idle. Gives the message to continue it with, if any. */
    beforeIdle(session: string, ending: Ending): Effect.Effect<string | undefined, Fault>
    /** The session went idle. Gives a line that sums up its list, if that is unfinished. */
    onIdle(session: string): Effect.Effect<string | undefined, Fault>
    /** The session was interrupted, or failed. */
    onHalt(session: string): Effect.Effect<void>
    onFork(session: string): Effect.Effect<void, Fault>
    onDelete(session: string): Effect.Effect<void, Fault>
    /** The sessions of this host and project that we hold data for. */
    readonly knownSessions: Effect.Effect<ReadonlyArray<string>, Fault>
  }
>()("opencode-plugin-todo/SessionRunLoop") {
  static readonly layer = Layer.effect(
    SessionRunLoop,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const states = yield* SessionStates
      const lists = yield* Lists
      const modelCalls = yield* ModelCalls
      const upkeep = yield* Upkeep
      const records = yield* Records
      const surfaces = yield* Surfaces
      const timeline = yield* Timeline
      const subagents = yield* Subagents
      const sessionReminders = yield* SessionReminders
      const todoReminders = yield* TodoReminders
      const { options } = host

      const onPrompt = Effect.fn("SessionRunLoop.onPrompt")(function* (session: string) {
        const state = states.of(session)
        state.busy = true
        state.promptsSinceStep++
        state.didWork = false
        // An undo may have taken back what was found.
        state.look = undefined
        if (options.continue) state.streak = NO_STREAK
        // In this order: a fork carries its origin's mark until it has been adopted.
        yield* timeline.adopt(session)
        yield* host.markAsOrigin(session)
      })

      /** Brings the list up to date, and then restores what was sent earlier. */
      const restore = Effect.fnUntraced(function* (step: Step, surface: Surface) {
        const synced = yield* timeline.syncForStep(step)
        const journal = yield* upkeep.beforeStep(step, synced)
        return yield* sessionReminders.restore(step, { ...synced, journal }, surface)
      })

      const beforeStep = Effect.fnUntraced(function* (request: Step): Effect.fn.Return<Prepared> {
        const { session, purpose, planning, messages } = request
        const state = states.of(session)
        const { surface, isChild } = yield* surfaces.audienceOf(session)
        const offered = isChild && !options.subagents ? [] : options.tools
        const tools = request.tools.filter((tool) => offered.includes(tool))
        if (purpose === "step") Object.assign(state, { busy: true, lastStep: { tools, planning } })
        if (messages[lastReply(messages)]?.id !== state.repeats?.message) state.repeats = undefined

        const restored = yield* restore({ ...request, tools }, surface).pipe(orReport(host, undefined))
        if (purpose === "step") state.actions = []
        const situation = purpose === "step" ? restored?.situation : undefined
        const handoffs = situation ? yield* subagents.addHandoffs(session, situation).pipe(orReport(host, [])) : []
        const reminders = situation ? yield* todoReminders.add(session, situation).pipe(orReport(host, [])) : []
        return {
          hidden: ToolName.literals.filter((tool) => !offered.includes(tool)),
          guidance: tools.length > 0 ? guidance(surface, tools) : undefined,
          additions: byMessage([...(restored?.parts ?? []), ...handoffs, ...reminders]),
          mayContinue:
            situation !== undefined && isContinuable(state) && state.didWork && hasWork(situation.list.items),
        }
      })

      const beforeIdle = Effect.fn("SessionRunLoop.beforeIdle")(function* (session: string, ending: Ending) {
        const state = states.of(session)
        if (!options.continue || !state.streak || !state.didWork || !isContinuable(state)) return undefined
        const { items } = yield* Effect.flatMap(timeline.syncIfInDoubt(session), lists.current)
        const streak = extendStreak(state.streak, options.continue.limit, items, ending)
        if (streak === "give up") {
          host.notify(`Stopped continuing after ${plural(state.streak.count, "turn")}: ${summarise(items)}.`)
          state.streak = undefined
        }
        if (typeof streak === "string") return undefined
        state.streak = streak
        return continuation(items)
      })

      const onAction = (session: string, kind: ActionKind, input: unknown): Effect.Effect<void> =>
        Effect.sync(() => {
          const state = states.of(session)
          state.actions.push({ kind, input })
          state.mayHaveChangedFiles = true
        })

      const onIdle = Effect.fn("SessionRunLoop.onIdle")(function* (session: string, state: SessionState) {
        Object.assign(state, { busy: false, actions: [] })
        const journal = yield* Effect.flatMap(timeline.syncIfInDoubt(session), (synced) =>
          records.catchUp(session, synced),
        )
        const { items } = yield* lists.current(journal)
        return items.some(isOpen) && !state.audience?.isChild
          ? `The todo list is unfinished: ${summarise(items)}.`
          : undefined
      })

      const update = (session: string, fields: Partial<SessionState>): Effect.Effect<void> =>
        Effect.sync(() => void Object.assign(states.find(session) ?? {}, fields))

      return SessionRunLoop.of({
        onPrompt,
        beforeStep: (step) => states.of(step.session).inTurn(beforeStep(step)),
        onCall: (call) =>
          states.of(call.session).lastStep?.tools.includes(call.tool) === false
            ? Effect.undefined
            : modelCalls.apply(call),
        afterSubagent: subagents.describeOpenItems,
        beforeIdle,
        onAction,
        onIdle: (session) => {
          const state = states.find(session)
          return state?.lastStep
            ? state.inTurn(onIdle(session, state))
            : Effect.as(update(session, { busy: false }), undefined)
        },
        // A call that we had applied may have been cut off before the host stored it.
        onHalt: (session) => update(session, { busy: false, streak: undefined, synced: false }),
        onFork: timeline.adopt,
        onDelete: (session) =>
          Effect.andThen(
            Effect.sync(() => states.remove(session)),
            store.deleteSession(session),
          ),
        knownSessions: store.ownSessions,
      })
    }),
  )
}

function isContinuable({ streak, audience, lastStep }: SessionState): boolean {
  return streak !== undefined && audience?.isChild === false && !lastStep?.planning && Boolean(lastStep?.tools.length)
}

function byMessage(parts: ReadonlyArray<Part>): Additions {
  const additions = new Map<string, string>()
  for (const { message, text } of parts)
    additions.set(message, additions.has(message) ? `${additions.get(message)}\n\n${text}` : text)
  return additions
}
