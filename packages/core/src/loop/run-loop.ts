// One service with a method for each moment of the host's agent loop. The host runs the loop. An adapter reports each
// moment here, and carries out the answer.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Applied, applyCall, type Call } from "../calls/model-calls.ts"
import { addNearMisses } from "../checks/passes.ts"
import { afterRun, beforeAction, type Run, type RunEnding, type TypedInput } from "../checks/runs.ts"
import { summarise } from "../display.ts"
import { publish } from "../edit/publish.ts"
import { followMove, recordRepliesAndFileEdits, takeAssignedList, updateBeforeRequest } from "../edit/upkeep.ts"
import type { PermissionNeeded } from "../files/access.ts"
import { type Fault, orReport, type Task } from "../host/faults.ts"
import { type Additions, Host, type Part, type Step, type Surface } from "../host/host.ts"
import { announce, enqueue, forget, isRemembered, type StartedAction, turnOf } from "../host/memory.ts"
import type { Refusal } from "../input/refusal.ts"
import { adopt, syncForStep } from "../journal/timeline.ts"
import { isRequiredOpen } from "../list/tree.ts"
import { samePath } from "../paths.ts"
import { SessionReminders } from "../reminders/session-reminders.ts"
import { addHandoffs, describeOpenItems } from "../reminders/subagents.ts"
import { TodoReminders } from "../reminders/todo-reminders.ts"
import { Store } from "../storage/store.ts"
import { guidance, ToolName } from "../text/tools.ts"
import { continuationOf, continueOrRest, type Ending, mayContinue, noteStep } from "./continuation.ts"
import { Surfaces } from "./surfaces.ts"

/** What a run sends with its message. `checklist` is present only in the first message of a job that needs ticks. */
interface Assigned {
  readonly checklist?: string | undefined
}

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
    /** A prompt arrived. `assigned` is present if `opencode-todo run` sent it. */
    onPrompt(session: string, assigned?: Assigned): Task<void>
    /** Never fails. After a fault, the result lacks only the part that could not be worked out. */
    beforeStep(step: Step): Task<Prepared, never>
    /** The model called a todo tool. Returns undefined if the step was not offered it, which the host will say. */
    onCall(call: Call): Task<Applied | undefined, Refusal | PermissionNeeded | Fault>
    /** The model called another tool, which may change files. Returns the runs of checks that the call contains. */
    onAction(action: StartedAction, typed?: TypedInput, earlierCalls?: Promise<unknown>): Task<ReadonlyArray<Run>>
    afterRun(run: Run, ending: RunEnding): Task<void>
    /** A subagent returned. Returns the text to put at the end of its result, if any. */
    afterSubagent(child: string): Task<string | undefined>
    /** The session is about to go idle. Returns the message to continue it with, if any. */
    beforeIdle(session: string, ending: Ending): Task<string | undefined>
    /** The session went idle. Returns a line that sums up its list, if that is unfinished. */
    onIdle(session: string): Task<string | undefined>
    /** The session was interrupted, or failed. */
    onHalt(session: string): Task<void, never>
    /** The next three events may concern another project's sessions. */
    onMove(session: string, directory: string): Task<void, never>
    onFork(session: string): Task<void>
    onDelete(session: string): Task<void>
    /** The sessions of this host and project that we hold data for. */
    readonly knownSessions: Task<ReadonlyArray<string>>
  }
>()("opencode-plugin-todo/SessionRunLoop") {
  static readonly layer = Layer.effect(
    SessionRunLoop,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const surfaces = yield* Surfaces
      const sessionReminders = yield* SessionReminders
      const todoReminders = yield* TodoReminders
      const { options } = host

      const onPrompt = Effect.fn("SessionRunLoop.onPrompt")(function* (session: string, assigned?: Assigned) {
        yield* announce(session, "prompt")
        // Adopt first: a fork carries its origin's mark, and `markAsOrigin` overwrites that.
        yield* adopt(session)
        yield* host.markAsOrigin(session)
        yield* followMove(session, host.directory).pipe(orReport(undefined))
        Object.assign(yield* turnOf(session), { isAssigned: assigned !== undefined })
        if (assigned) yield* takeAssignedList(session, assigned.checklist).pipe(orReport(undefined))
      })

      /** Brings the list up to date, and then restores what was sent earlier. */
      const restore = Effect.fnUntraced(function* (step: Step, surface: Surface) {
        const synced = yield* syncForStep(step)
        const journal = yield* updateBeforeRequest(step, synced)
        if (synced.listIsCertain) yield* publish(step.session, journal)
        return yield* sessionReminders.restore(step, { ...synced, journal }, surface)
      })

      const beforeStep = Effect.fnUntraced(function* (request: Step) {
        const { session, purpose, planning } = request
        const { surface, isChild } = yield* surfaces.audienceOf(session)
        const offered = isChild && !options.subagents ? [] : options.tools
        const tools = request.tools.filter((tool) => offered.includes(tool))
        if (purpose === "step") (yield* turnOf(session)).lastStep = { tools, planning }

        const restored = yield* restore({ ...request, tools }, surface).pipe(orReport(undefined))
        const input = purpose === "step" ? restored?.input : undefined
        if (input?.list.items.length) yield* noteStep(session, input.list, surface).pipe(orReport(undefined))
        if (purpose === "step") yield* announce(session, "step")
        const handoffs = input ? yield* addHandoffs(session, input).pipe(orReport([])) : []
        const misses = input ? yield* addNearMisses(session, input.messages).pipe(orReport([])) : []
        const reminders = input ? yield* todoReminders.add(session, input).pipe(orReport([])) : []
        return {
          hidden: ToolName.literals.filter((tool) => !offered.includes(tool)),
          guidance: tools.length > 0 ? guidance(surface, tools) : undefined,
          additions: byMessage([...(restored?.parts ?? []), ...handoffs, ...misses, ...reminders]),
          mayContinue: input !== undefined && (yield* mayContinue(session, input.journal, input.list.items)),
        }
      })

      const onCall = Effect.fnUntraced(function* (call: Call) {
        if ((yield* turnOf(call.session)).lastStep?.tools.includes(call.tool) === false) return undefined
        const applied = yield* applyCall(call)
        if (applied.isEdit) (yield* continuationOf(call.session)).didWork = true
        return applied
      })

      const onAction = Effect.fnUntraced(function* (
        action: StartedAction,
        typed: TypedInput = {},
        earlierCalls?: Promise<unknown>,
      ) {
        const turn = yield* turnOf(action.session)
        turn.actions = [...turn.actions, action]
        return yield* beforeAction(action, typed, earlierCalls)
      })

      const onIdle = Effect.fn("SessionRunLoop.onIdle")(function* (session: string) {
        if (!(yield* isRemembered(session))) return undefined
        yield* announce(session, "idle")
        if (!(yield* turnOf(session)).lastStep) return undefined
        const { items = [] } = (yield* recordRepliesAndFileEdits(session).pipe(orReport(undefined))) ?? {}
        const isUnfinished = items.some(isRequiredOpen) && !(yield* surfaces.audienceOf(session)).isChild
        return isUnfinished ? `The todo list is unfinished: ${summarise(items)}.` : undefined
      })

      const onMove = Effect.fnUntraced(function* (session: string, directory: string) {
        // Every project hears of the move, and only the one that the session leaves acts on it.
        if (samePath(directory, host.directory) || (yield* store.isFiledElsewhere(session, host.directory))) return
        yield* followMove(session, directory)
        yield* forget(session)
      }, orReport(undefined))

      return SessionRunLoop.of({
        onPrompt,
        beforeStep: (step) => enqueue(step.session, beforeStep(step)),
        onCall,
        onAction,
        afterRun,
        afterSubagent: describeOpenItems,
        beforeIdle: continueOrRest,
        onIdle,
        onHalt: (session) => Effect.asVoid(Effect.when(announce(session, "halt"), isRemembered(session))),
        onMove,
        onFork: (session) =>
          Effect.flatMap(host.readSession(session), ({ directory }) =>
            samePath(directory, host.directory) ? adopt(session) : Effect.void,
          ),
        onDelete: (session) => Effect.andThen(forget(session), store.deleteSession(session)),
        knownSessions: store.ownSessions,
      })
    }),
  )
}

function byMessage(parts: ReadonlyArray<Part>): Additions {
  const additions = new Map<string, string>()
  for (const { message, text } of parts)
    additions.set(message, additions.has(message) ? `${additions.get(message)}\n\n${text}` : text)
  return additions
}
