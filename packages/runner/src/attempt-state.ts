// The work on one job as it stands, from its first check to its verdict. A run has at most one such attempt at a time.
import type { Change, Decision, Event, EventOf, Reply } from "./events.ts"

export interface Effort {
  readonly tries: number
  readonly steps: number
  readonly milliseconds: number
  readonly tokens: number
  readonly cost: number
}

type Changes = ReadonlyArray<Change>

export interface Attempt extends Pick<EventOf<"began">, "job" | "before" | "head"> {
  readonly title: string
  readonly effort: Effort
  /** Absent if the next turn needs a new session. `isPrompted` means that the present try's message has been sent. */
  readonly session?: { readonly id: string; readonly hasList: boolean; readonly hasSteps: boolean }
  readonly isPrompted?: boolean
  /** The job as the session was last given it. */
  readonly wording?: string
  /** What has to happen to the files before the next turn. */
  readonly due?: "putAside" | "bringBack"
  /** The model's changes that are in the project. */
  readonly changes: Changes
  /** Its changes of each version that someone else had written. So this names every file that it has touched. */
  readonly replaced: Changes
  /** The changes by which a git command may have discarded uncommitted work. */
  readonly byGit: Changes
  /** The work of the tries that were put aside, and the work that the decision is about. */
  readonly putAside: ReadonlyArray<Changes>
  readonly work: Changes
  /** The files that someone else has changed meanwhile, and the checks' programs that were put back. */
  readonly userPaths: ReadonlyArray<string>
  readonly putBack: ReadonlyArray<string>
  /** The files that its edit tools have named. */
  readonly edited: ReadonlyArray<string>
  readonly hasActed?: boolean
  readonly hasDictated?: boolean
  readonly hasMovedPlan?: boolean
  readonly refusedRequests: number
  /** A try goes through these in order: the model's reply, the checks, and a decision unless there is another try. */
  readonly reply?: Reply
  readonly evidence?: EventOf<"checked">
  readonly decision?: Decision
  readonly retries: ReadonlyArray<EventOf<"retry"> & Pick<Reply, "lastWords" | "stop" | "refusedPermissions">>
}

export const NO_EFFORT: Effort = { tries: 0, steps: 0, milliseconds: 0, tokens: 0, cost: 0 }

export function newAttempt({ job, before, head }: EventOf<"began">, title: string): Attempt {
  const nothing = {
    changes: [],
    replaced: [],
    byGit: [],
    putAside: [],
    work: [],
    userPaths: [],
    putBack: [],
    edited: [],
  }
  return { job, title, before, head, ...nothing, effort: NO_EFFORT, refusedRequests: 0, retries: [] }
}

export function foldAttempt(attempt: Attempt, event: Event): Attempt {
  const { effort, session, evidence, reply, changes } = attempt
  switch (event.type) {
    case "prompted": {
      const hasSteps = session?.id === event.session && session.hasSteps
      const { hasList, wording } = event
      // A dictation is asked for only once, and its session is not kept for a later turn.
      if (event.isDictation) return { ...attempt, wording, hasDictated: true }
      return { ...attempt, session: { id: event.session, hasList, hasSteps }, isPrompted: true, wording }
    }
    case "step": {
      const more = { steps: 1, tokens: event.tokens, cost: event.cost }
      return { ...attempt, effort: addEffort(effort, more), session: session && { ...session, hasSteps: true } }
    }
    case "calls":
      return { ...attempt, hasActed: true, edited: union(attempt.edited, event.editing) }
    case "changed":
      return withModelsChanges(withUsersChanges(attempt, event.user), event)
    case "moving":
      return { ...attempt, due: undefined, byGit: [], putBack: union(attempt.putBack, event.putBack) }
    case "waiting":
      return event.silent === undefined ? attempt : withoutEmptySession(attempt)
    case "replied":
      if (event.isDictation) return { ...attempt, reply: event }
      return event.stop === "refused"
        ? { ...attempt, reply: event, refusedRequests: attempt.refusedRequests + 1 }
        : { ...attempt, reply: event, effort: addEffort(effort, { tries: 1 }) }
    case "outdated":
      if (reply?.isDictation) return { ...attempt, reply: undefined, evidence: undefined, due: "putAside" }
      return { ...attempt, reply: undefined, evidence: undefined, effort: addEffort(effort, { tries: -1 }) }
    case "checked":
      return { ...attempt, evidence: event }
    case "retry": {
      const { lastWords = "", refusedPermissions = [], stop } = reply ?? {}
      const undone = event.afresh ? ownChanges(attempt) : []
      // Once a dictation is taken back, the next try learns more from the try before it.
      const lesson = reply?.isDictation && event.afresh ? [] : [{ ...event, lastWords, refusedPermissions, stop }]
      return {
        ...attempt,
        retries: [...attempt.retries, ...lesson],
        reply: undefined,
        evidence: undefined,
        isPrompted: false,
        session: event.afresh || stop === "refused" ? undefined : session,
        ...(undone.length > 0 && { due: "putAside", putAside: [...attempt.putAside, undone] }),
      }
    }
    case "decided":
      return { ...attempt, decision: event, work: changes }
    case "commitRefused": {
      const results = [...(evidence?.results ?? []), event.result]
      return { ...attempt, decision: undefined, evidence: evidence && { ...evidence, results } }
    }
    default:
      return attempt
  }
}

/** Returns the changes that are the model's alone. A file that both it and the user changed is left as it is. */
export function ownChanges({ changes, userPaths }: Attempt, among = changes): Changes {
  const shared = new Set(userPaths)
  return among.filter(({ path }) => !shared.has(path))
}

/** A host that was killed before the model's first step may not have stored the message that gave it the job. */
export function withoutEmptySession(attempt: Attempt): Attempt {
  return attempt.reply || attempt.session?.hasSteps ? attempt : { ...attempt, session: undefined, isPrompted: false }
}

/** Adds later changes to earlier ones. If someone else changed a file in between, its change starts from their version. */
export function joined(earlier: Changes, later: Changes): Changes {
  const all = byPath(earlier)
  for (const change of later) {
    const first = all.get(change.path)
    all.set(change.path, first?.after === change.before ? { ...change, before: first.before } : change)
  }
  return [...all.values()].filter(({ before, after }) => before !== after)
}

export function addEffort(effort: Effort, more: Partial<Effort>): Effort {
  const sums = Object.entries(more).map(([key, amount]) => [key, effort[key as keyof Effort] + amount])
  return { ...effort, ...Object.fromEntries(sums) }
}

export function union(some: ReadonlyArray<string>, more: ReadonlyArray<string>): ReadonlyArray<string> {
  return [...new Set([...some, ...more])]
}

/** A user who only takes the model's change back has put nothing of their own into the file. */
function withUsersChanges(attempt: Attempt, user: Changes): Attempt {
  const models = byPath(attempt.changes)
  const { undone = [], own = [] } = Object.groupBy(user, ({ path, after }) =>
    models.get(path)?.before === after ? "undone" : "own",
  )
  for (const { path } of undone) models.delete(path)
  return {
    ...attempt,
    changes: [...models.values()],
    userPaths: union(
      attempt.userPaths,
      own.map(({ path }) => path),
    ),
  }
}

function withModelsChanges(attempt: Attempt, { model, byGit }: EventOf<"changed">): Attempt {
  const earlier = byPath(attempt.changes)
  const discarded = byPath(attempt.byGit)
  for (const change of model) {
    // A file that is back as it was, as after `git stash pop`, has lost nothing.
    if (discarded.get(change.path)?.before === change.after) discarded.delete(change.path)
    else if (byGit && !discarded.has(change.path)) discarded.set(change.path, change)
  }
  const replaced = [...attempt.replaced, ...model.filter(({ path, before }) => earlier.get(path)?.after !== before)]
  return { ...attempt, changes: joined(attempt.changes, model), replaced, byGit: [...discarded.values()] }
}

function byPath(changes: Changes): Map<string, Change> {
  return new Map(changes.map((change) => [change.path, change]))
}
