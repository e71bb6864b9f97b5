// What the host has told us of a session's running turn. The loop writes it, and every folder may read it.
import type { ActionKind, Step } from "./host.ts"
import { perSession } from "./memory.ts"

/** Where a call stands: the reply that made it, and its place among all calls in order of arrival. */
export interface CallPosition {
  readonly session: string
  /** Call ids are no key: some providers repeat them. */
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
  /** Whether `opencode-todo run` began it, and so will run the checks when it ends. */
  isAssigned?: boolean
  /** Those since the last request. */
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
