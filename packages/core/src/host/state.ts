// What is known of each session between hooks, as one record. All of it can be lost: a restart loses it too.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Repeats } from "../calls/evaluate.ts"
import type { Checklist } from "../files/checklist-file.ts"
import type { Checkpoint } from "../journal/checkpoint.ts"
import type { Evidence } from "../list/checks.ts"
import type { List } from "../list/item.ts"
import type { Streak } from "../loop/continuation.ts"
import type { Audience } from "../loop/surfaces.ts"
import type { Look } from "../reminders/unticked.ts"
import type { ToolName } from "../text/tools.ts"
import type { ActionKind } from "./work.ts"

const IDLE_SESSIONS_KEPT = 256

export class SessionState {
  /** From a prompt or a step until the session goes idle. */
  busy = false
  /** An interface has shown the session. */
  shown = false
  audience: Audience | undefined

  /** The journal was reconciled with the transcript, and nothing since has put that in doubt. */
  synced = false
  checkpoint: Checkpoint | undefined
  promptsSinceStep = 0
  /** Messages that another plugin adds to requests, and that the transcript does not have. */
  unstoredMessages: ReadonlySet<string> = new Set()

  lastStep: { readonly tools: ReadonlyArray<ToolName>; readonly planning: boolean } | undefined
  repeats: Repeats | undefined
  /** The list in the transcript's last snapshot, while the next may be a patch on it. */
  lastSnapshot: List | undefined
  /** The calls since the last step that may have changed files. */
  actions: Array<{ readonly kind: ActionKind; readonly input: unknown }> = []
  /** There has been such a call since reminders last looked for changed files. */
  mayHaveChangedFiles = false
  look: Look | undefined
  /** The checks that stood as passed when this reply began. */
  evidence: (Evidence & { readonly reply: string }) | undefined
  /** The turn has used the list or changed a file. */
  didWork = false
  /** The linked file as it was last read, and the list that is known to agree with it. */
  linked: { readonly checklist: Checklist; readonly list: List } | undefined
  /** What was last said about a linked file that is out of reach, so that it is said once. */
  fileProblem: { readonly file: string; readonly text: string; toldModel: boolean } | undefined
  /** From the user's message until an interrupt or an error. With none, as after a restart, nothing is continued. */
  streak: Streak | undefined

  private queue: Promise<unknown> = Promise.resolve()
  private queued = 0

  get inUse(): boolean {
    return this.busy || this.queued > 0
  }

  /** Runs the session's work one piece at a time, in order of arrival. A semaphore would let a newcomer overtake. */
  inTurn<A, E>(work: Effect.Effect<A, E>): Effect.Effect<A, E> {
    return Effect.suspend(() => {
      const ahead = this.queued++ > 0 ? this.queue : undefined
      const done = Promise.withResolvers<void>()
      this.queue = Promise.all([ahead, done.promise]).then(() => {})
      const leave = Effect.sync(() => {
        this.queued--
        done.resolve()
      })
      return Effect.ensuring(
        ahead
          ? Effect.andThen(
              Effect.promise(() => ahead),
              work,
            )
          : work,
        leave,
      )
    })
  }
}

export class SessionStates extends Context.Service<
  SessionStates,
  {
    /** Creates the record if there is none. */
    of(session: string): SessionState
    /** For events, which may be those of any project's sessions. */
    find(session: string): SessionState | undefined
    remove(session: string): void
  }
>()("opencode-plugin-todo/SessionStates") {
  static readonly layer = Layer.sync(SessionStates, () => {
    /** The least recently used first. */
    const states = new Map<string, SessionState>()

    const evictIdle = (): void => {
      for (const [session, state] of states) {
        if (states.size < IDLE_SESSIONS_KEPT) return
        if (!state.inUse) states.delete(session)
      }
    }

    const of = (session: string): SessionState => {
      const state = states.get(session) ?? new SessionState()
      if (!states.delete(session)) evictIdle()
      states.set(session, state)
      return state
    }

    return SessionStates.of({ of, find: (session) => states.get(session), remove: (session) => states.delete(session) })
  })
}
