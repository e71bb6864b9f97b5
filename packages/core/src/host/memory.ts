// What is kept in memory for each session: its queue, and the state of each folder that asks for some. All of it can be
// lost, to a restart or to eviction. That may cost time, and must never change what becomes of a list.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"

const IDLE_SESSIONS_KEPT = 256

/** The user wrote; a request is about to be sent; the turn ended; it was interrupted, or failed. */
export type Moment = "prompt" | "step" | "idle" | "halt"

interface Session {
  readonly states: Map<unknown, unknown>
  /** From a prompt or a step until the turn ends. */
  busy: boolean
  queue: Promise<unknown>
  queued: number
}

/** The sessions, the oldest first. */
export class SessionMemory extends Context.Service<SessionMemory, Map<string, Session>>()(
  "opencode-plugin-todo/SessionMemory",
) {
  static readonly layer = Layer.sync(SessionMemory, () => new Map())
}

const withSession = <A>(id: string, use: (session: Session) => A): Effect.Effect<A, never, SessionMemory> =>
  SessionMemory.useSync((sessions) => {
    const known = sessions.get(id)
    if (known) return use(known)
    for (const [other, { busy, queued }] of sessions)
      if (sessions.size >= IDLE_SESSIONS_KEPT && !busy && queued === 0) sessions.delete(other)
    const session: Session = { states: new Map(), busy: false, queue: Promise.resolve(), queued: 0 }
    sessions.set(id, session)
    return use(session)
  })

const listeners: Array<(session: Session, moment: Moment) => void> = []

/** Declares a file's own state, and what each moment does to it. Gives the function that finds a session's. */
export function perSession<State>(
  initial: () => State,
  on: Partial<Record<Moment, (state: State) => void>> = {},
): (session: string) => Effect.Effect<State, never, SessionMemory> {
  const stateIn = ({ states }: Session): State =>
    (states.get(initial) ?? states.set(initial, initial()).get(initial)) as State
  listeners.push((session, moment) => on[moment]?.(stateIn(session)))
  return (id) => withSession(id, stateIn)
}

export const announce = (id: string, moment: Moment): Effect.Effect<void, never, SessionMemory> =>
  withSession(id, (session) => {
    session.busy = moment === "prompt" || moment === "step"
    for (const listener of listeners) listener(session, moment)
  })

/** For events, which may be those of any project's sessions. */
export const isRemembered = (id: string): Effect.Effect<boolean, never, SessionMemory> =>
  SessionMemory.useSync((sessions) => sessions.has(id))

export const forget = (id: string): Effect.Effect<void, never, SessionMemory> =>
  SessionMemory.useSync((sessions) => void sessions.delete(id))

const QueueHeld = Context.Reference<string | undefined>("opencode-plugin-todo/QueueHeld", {
  defaultValue: () => undefined,
})

/**
 * Runs a session's work one piece at a time, in order of arrival. A semaphore would let a newcomer overtake. Work that
 * is a part of the piece now running goes straight on.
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
