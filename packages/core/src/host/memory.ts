// What is kept in memory for each session: its queue of work, and the states that `SessionMemory.layer` is given. A
// restart or an eviction loses all of it, which may cost time but must never change a list.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ActionKind, Step } from "./host.ts"

const IDLE_SESSIONS_KEPT = 256

/**
 * `prompt`: the user wrote. `step`: a request is about to be sent. `idle`: the turn ended. `halt`: it was interrupted
 * or failed.
 */
type Moment = "prompt" | "step" | "idle" | "halt"

interface Session {
  readonly states: ReadonlyMap<DeclaredState, unknown>
  /** True from a prompt or a step until the turn ends. */
  busy: boolean
  queue: Promise<unknown>
  queued: number
}

interface DeclaredState {
  initial(): unknown
  update(state: unknown, moment: Moment): void
}

/** Call it with a session's id to get that session's state. */
export type PerSession<State> = DeclaredState & ((session: string) => Effect.Effect<State, never, SessionMemory>)

export class SessionMemory extends Context.Service<
  SessionMemory,
  {
    readonly declared: ReadonlyArray<DeclaredState>
    /** Oldest first. */
    readonly sessions: Map<string, Session>
  }
>()("opencode-plugin-todo/SessionMemory") {
  static readonly layer = (declared: ReadonlyArray<DeclaredState>): Layer.Layer<SessionMemory> =>
    Layer.sync(SessionMemory, () => ({ declared, sessions: new Map() }))
}

const withSession = <A>(id: string, use: (session: Session) => A): Effect.Effect<A, never, SessionMemory> =>
  SessionMemory.useSync(({ declared, sessions }) => {
    const known = sessions.get(id)
    if (known) return use(known)
    for (const [other, { busy, queued }] of sessions)
      if (sessions.size >= IDLE_SESSIONS_KEPT && !busy && queued === 0) sessions.delete(other)
    const states = new Map(declared.map((state) => [state, state.initial()]))
    const session: Session = { states, busy: false, queue: Promise.resolve(), queued: 0 }
    sessions.set(id, session)
    return use(session)
  })

/** Declares a state that every session has, and how each moment changes it. `SessionMemory.layer` must be given it. */
export function perSession<State>(
  initial: () => State,
  on: Partial<Record<Moment, (state: State) => void>> = {},
): PerSession<State> {
  const stateIn = ({ states }: Session): State => {
    if (!states.has(declared)) throw new Error("A session's state is missing from SessionMemory.layer.")
    return states.get(declared) as State
  }
  const declared: PerSession<State> = Object.assign((id: string) => withSession(id, stateIn), {
    initial,
    update: (state: State, moment: Moment) => on[moment]?.(state),
  })
  return declared
}

/** Lets each of the session's states react to a moment of its turn. */
export const announce = (id: string, moment: Moment): Effect.Effect<void, never, SessionMemory> =>
  withSession(id, (session) => {
    session.busy = moment === "prompt" || moment === "step"
    for (const [declared, state] of session.states) declared.update(state, moment)
  })

/** Event handlers ask this first, because the host also sends them the events of other projects' sessions. */
export const isRemembered = (id: string): Effect.Effect<boolean, never, SessionMemory> =>
  SessionMemory.useSync(({ sessions }) => sessions.has(id))

export const forget = (id: string): Effect.Effect<void, never, SessionMemory> =>
  SessionMemory.useSync(({ sessions }) => void sessions.delete(id))

const QueueHeld = Context.Reference<string | undefined>("opencode-plugin-todo/QueueHeld", {
  defaultValue: () => undefined,
})

/**
 * Runs a session's work one piece at a time, in order of arrival, which a semaphore would not guarantee. A nested call
 * for the same session runs at once, since it would otherwise wait for itself.
 */
export const enqueue = Effect.fnUntraced(function* <A, E, R>(id: string, work: Effect.Effect<A, E, R>) {
  if ((yield* QueueHeld) === id) return yield* work
  const session = yield* withSession(id, (found) => found)
  const ahead = session.queued++ > 0 ? session.queue : undefined
  const done = Promise.withResolvers<void>()
  session.queue = Promise.all([ahead, done.promise]).then(() => {})
  const leave = Effect.sync(() => {
    session.queued--
    done.resolve()
  })
  const wait = ahead ? Effect.promise(() => ahead) : Effect.void
  return yield* Effect.ensuring(Effect.andThen(wait, Effect.provideService(work, QueueHeld, id)), leave)
})

/** Identifies a tool call by the reply that made it, and by its position among all calls in order of arrival. */
export interface CallPosition {
  readonly session: string
  /** The reply's id. A call's own id cannot identify it, because some providers repeat those. */
  readonly message: string
  readonly position: number
}

/** A call to a tool that may change files. */
export interface StartedAction extends CallPosition {
  readonly kind: ActionKind
  readonly input: unknown
}

/** What we know of a session's running turn. The loop updates it, and every folder may read it. */
interface RunningTurn {
  /** Absent until this process has seen a step of the session. */
  lastStep?: Pick<Step, "tools" | "planning">
  /** Whether `opencode-todo run` began this turn. If so, the run executes the checks when the turn ends. */
  isAssigned?: boolean
  /** The actions that have started since the last request. */
  actions: ReadonlyArray<StartedAction>
  /** The actions that run nothing but checks. Outside git, we have to trust these to change no file. */
  readonly checkCalls: WeakSet<CallPosition>
}

const clearActions = (turn: RunningTurn): void => {
  turn.actions = []
}

export const turnOf = perSession((): RunningTurn => ({ actions: [], checkCalls: new WeakSet() }), {
  step: clearActions,
  idle: clearActions,
})
