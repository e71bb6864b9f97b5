// The moments of the host's agent loop, as one service. The host runs the loop; an adapter only reports each moment
// here and carries out the answer.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Recent } from "../recent.ts"
import * as text from "../text.ts"
import { type Refusal, ToolName } from "../todo/item.ts"
import { isOpen } from "../todo/list.ts"
import { Store, type StoreError } from "../todo/store.ts"
import { type Ending, extend, hasWork, NO_STREAK, type Streak } from "./continuation.ts"
import { type Additions, Host, lastReply, type Part, type Step } from "./host.ts"
import type { Journal } from "./journal.ts"
import { type Applied, type Call, Lists } from "./lists.ts"
import { SessionReminders } from "./session-reminders.ts"
import { Surfaces } from "./surfaces.ts"
import { Timeline } from "./timeline.ts"
import { TodoReminders } from "./todo-reminders.ts"

/** What to change in a request. */
export interface Prepared {
  readonly hidden: ReadonlyArray<ToolName>
  readonly guidance: string | undefined
  readonly additions: Additions
  /** Should this step end the turn, a continuation may follow. */
  readonly resumable: boolean
}

export class SessionRunLoop extends Context.Service<
  SessionRunLoop,
  {
    /** The user wrote. */
    onPrompt(session: string): Effect.Effect<void, StoreError>
    beforeStep(step: Step): Effect.Effect<Prepared>
    /** The model called a todo tool. Gives nothing if the step was not offered that tool, which the host will say. */
    onCall(call: Call): Effect.Effect<Applied | undefined, Refusal | StoreError>
    /** A subagent returned. Gives the text to put at the end of its result, if any. */
    afterSubagent(child: string): Effect.Effect<string | undefined, StoreError>
    /** The session is about to go idle. Gives the message to resume it with, if any. */
    onIdle(session: string, ending: Ending): Effect.Effect<string | undefined, StoreError>
    /** The session was interrupted, or failed. */
    onHalt(session: string): Effect.Effect<void>
    onFork(session: string): Effect.Effect<void, StoreError>
    onDelete(session: string): Effect.Effect<void, StoreError>
    /** The sessions of this host and project that we hold data for. */
    readonly held: Effect.Effect<ReadonlyArray<string>, StoreError>
  }
>()("opencode-plugin-todo/SessionRunLoop") {
  static readonly layer = Layer.effect(
    SessionRunLoop,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const lists = yield* Lists
      const surfaces = yield* Surfaces
      const timeline = yield* Timeline
      const sessionReminders = yield* SessionReminders
      const todoReminders = yield* TodoReminders
      const { options } = host
      /** A session has a streak from the user's message until a halt. With none, as after a restart, it is not resumed. */
      const streaks = new Recent<Streak>()
      const lastSteps = new Recent<{ readonly tools: ReadonlyArray<ToolName>; readonly mayResume: boolean }>()

      const orReport = <A>(fallback: A) =>
        Effect.catch((error: StoreError) =>
          Effect.as(
            Effect.sync(() => host.report(error.message)),
            fallback,
          ),
        )

      const afterSubagent = (child: string): Effect.Effect<string | undefined, StoreError> =>
        Effect.map(lists.current(child), (list) => (list.some(isOpen) ? text.unfinishedSubagent(list) : undefined))

      /** A background subagent's result is a message that no hook can edit, so its open items are sent along with it. */
      const handOff = Effect.fnUntraced(function* ({ session, messages }: Step, journal: Journal) {
        const parts: Array<Part> = []
        for (const { id, returned } of messages.slice(lastReply(messages) + 1)) {
          if (!returned || journal.some((entry) => entry.kind === "handoff" && entry.message === id)) continue
          const open = yield* afterSubagent(returned).pipe(Effect.catchDefect(() => Effect.undefined))
          if (!open) continue
          yield* store.write((tables) => tables.add(session, { kind: "handoff", message: id, text: open }))
          parts.push({ message: id, text: open })
        }
        return parts
      })

      const beforeStep = Effect.fnUntraced(function* (given: Step): Effect.fn.Return<Prepared> {
        const { surface, child } = yield* surfaces.of(given.session)
        const offered = child && !options.subagents ? [] : options.tools
        const step = { ...given, tools: given.tools.filter((tool) => offered.includes(tool)) }
        const fixed = {
          hidden: ToolName.literals.filter((tool) => !offered.includes(tool)),
          guidance: step.tools.length > 0 ? text.guidance(surface, step.tools) : undefined,
        }
        const mayResume = !child && step.agent !== "plan" && step.tools.length > 0
        if (!step.side) lastSteps.set(step.session, { tools: step.tools, mayResume })
        const restored = yield* sessionReminders.restore(step, surface).pipe(orReport(undefined))
        if (!restored || step.side) return { ...fixed, additions: joined(restored?.parts ?? []), resumable: false }
        const handoffs = yield* handOff(step, restored.situation.journal).pipe(orReport([]))
        const added = yield* todoReminders.add(step.session, restored.situation).pipe(orReport([]))
        const resumable = mayResume && streaks.has(step.session) && hasWork(restored.situation.list)
        return { ...fixed, additions: joined([...restored.parts, ...handoffs, ...added]), resumable }
      })

      const onIdle = Effect.fnUntraced(function* (session: string, ending: Ending) {
        const streak = streaks.get(session)
        if (!options.continue || !streak || !lastSteps.get(session)?.mayResume) return undefined
        const next = extend(streak, options.continue.limit, yield* lists.current(session), ending)
        if (!next) return undefined
        streaks.set(session, next)
        return text.continuation
      })

      const onPrompt = Effect.fnUntraced(function* (session: string) {
        if (options.continue) streaks.set(session, NO_STREAK)
        // In this order: a fork carries its origin's claim until it has been adopted.
        yield* timeline.adopt(session)
        yield* host.claim(session)
      })

      return SessionRunLoop.of({
        onPrompt,
        beforeStep,
        onCall: (call) =>
          lastSteps.get(call.session)?.tools.includes(call.tool) === false ? Effect.undefined : lists.call(call),
        afterSubagent,
        onIdle,
        onHalt: (session) => Effect.sync(() => void streaks.delete(session)),
        onFork: timeline.adopt,
        onDelete: (session) => store.write((tables) => tables.remove(session)),
        held: store.read((tables) => tables.owned(host.owner)),
      })
    }),
  )
}

function joined(parts: ReadonlyArray<Part>): Additions {
  const additions = new Map<string, string>()
  for (const { message, text } of parts)
    additions.set(message, additions.has(message) ? `${additions.get(message)}\n\n${text}` : text)
  return additions
}

export type Core = SessionRunLoop | Lists | Surfaces

/** All of core, over a host and a store. */
export const layer: Layer.Layer<Core, never, Host | Store> = SessionRunLoop.layer.pipe(
  Layer.provideMerge(Layer.mergeAll(Lists.layer, Surfaces.layer, SessionReminders.layer, TodoReminders.layer)),
  Layer.provide(Timeline.layer),
)
