// What we know of a session's running turn. The loop updates it, and every folder may read it.
import type { ActionKind, Step } from "./host.ts"
import { perSession } from "./memory.ts"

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

export interface RunningTurn {
  /** Absent until this process has seen a step of the session. */
  lastStep?: Pick<Step, "tools" | "planning">
  /** Whether `opencode-todo run` began this turn. If so, the run executes the checks when the turn ends. */
  isAssigned?: boolean
  /** The actions that have started since the last request. */
  actions: ReadonlyArray<StartedAction>
  /** The actions that run nothing but checks. Outside git, we have to trust these to change no file. */
  readonly checkCalls: WeakSet<CallPosition>
  /** How many actions there have been in all. */
  actionCount: number
}

const clearActions = (turn: RunningTurn): void => {
  turn.actions = []
}

export const turnOf = perSession((): RunningTurn => ({ actions: [], checkCalls: new WeakSet(), actionCount: 0 }), {
  step: clearActions,
  idle: clearActions,
})
