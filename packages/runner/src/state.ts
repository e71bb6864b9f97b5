// The runs of one plan as they stand, folded from the journal's events. To resume a run is to replay them.
import { join, relative } from "node:path"
import { type Box, type Job, NO_PLAN, type Plan, planOf } from "./contract/plan.ts"
import type { Change, CheckResult, Decision, Event, EventOf, Reply, Settings } from "./events.ts"

export interface Effort {
  readonly tries: number
  readonly steps: number
  readonly milliseconds: number
  readonly tokens: number
  readonly cost: number
}

/** The work on one job, from its first check to its verdict. There is at most one at a time. */
export interface Attempt extends Pick<EventOf<"began">, "job" | "before" | "head" | "uncommitted"> {
  readonly title: string
  readonly effort: Effort
  /** Absent if the next turn needs a new session. `isPrompted` means that the present try's message has been sent. */
  readonly session?: { readonly id: string; readonly hasList: boolean; readonly hasSteps: boolean }
  readonly isPrompted?: boolean
  /** What has to happen to the files before the next turn. */
  readonly due?: "putAside" | "bringBack"
  /** The model's changes that are in the project, and those that an earlier try put aside. */
  readonly changes: ReadonlyArray<Change>
  readonly earlierChanges: ReadonlyArray<Change>
  /** The files that someone else changed meanwhile, that a git command changed, and that were put back. */
  readonly userPaths: ReadonlyArray<string>
  readonly gitPaths: ReadonlyArray<string>
  readonly putBack: ReadonlyArray<string>
  readonly hasActed?: boolean
  readonly hasMovedPlan?: boolean
  readonly refusedRequests: number
  /** A try goes through these in order: the model's reply, the checks, and a decision unless there is another try. */
  readonly reply?: Reply
  readonly evidence?: EventOf<"checked">
  readonly decision?: Decision
  readonly retries: ReadonlyArray<EventOf<"retry"> & Pick<Reply, "lastWords" | "stop" | "refusedPermissions">>
}

/** What has become of a job, over all runs. */
export interface JobRecord extends Pick<Attempt, "title" | "session" | "changes">, Omit<EventOf<"finished">, "type"> {
  readonly decision: Decision
  readonly round: number
  readonly effort: Effort
  readonly lastWords: string
  readonly answers: number
}

export interface State {
  readonly start?: EventOf<"started">
  readonly settings: Settings
  readonly end?: EventOf<"ended">
  readonly time: number
  /** A round is one pass through the plan. A run that goes on after an interruption stays in its round. */
  readonly round: number
  /** The plan's path from the run's folder, and each path that it has had. */
  readonly file: string
  readonly planFiles: ReadonlyArray<string>
  readonly plan: Plan
  readonly nextId: number
  readonly ticked: ReadonlySet<number>
  /** What the run has decided and not done yet: boxes to tick or untick, and files to change. */
  readonly unwritten: ReadonlyMap<number, boolean>
  readonly moves: ReadonlyArray<Change>
  readonly tree?: string
  readonly calls?: EventOf<"calls">
  readonly attempt?: Attempt
  readonly records: ReadonlyMap<number, JobRecord>
  /** The round in which each job was last reopened, because later work had broken it. */
  readonly reopened: ReadonlyMap<number, number>
  /** The latest result of each check, and the results that no change of a file has outdated. */
  readonly results: ReadonlyMap<string, CheckResult>
  readonly current: ReadonlyArray<CheckResult>
  /** The checks' results as the round began, and those of them that had failed when the last round ended. */
  readonly survey?: { readonly results: ReadonlyArray<CheckResult>; readonly failedEarlier: ReadonlyArray<string> }
  readonly needsSurvey: boolean
  readonly hasBegun: boolean
  readonly owesTests: boolean
  readonly exhaustedInRow: number
  readonly spent: Pick<Effort, "tokens" | "cost">
  readonly hasAnswered: boolean
  readonly waiting?: EventOf<"waiting">
  readonly waited: number
  readonly waitsInRow: number
  readonly notices: ReadonlyArray<string>
  readonly activity: { readonly doing: string; readonly since: number }
}

export const NO_EFFORT: Effort = { tries: 0, steps: 0, milliseconds: 0, tokens: 0, cost: 0 }

export const DEFAULTS: Settings = {
  verify: [],
  only: [],
  commit: false,
  tries: 3,
  steps: 300,
  minutes: 60,
  silenceMinutes: 5,
  waitHours: 6,
}

const NEW_ROUND = {
  survey: undefined,
  needsSurvey: true,
  hasBegun: false,
  owesTests: false,
  exhaustedInRow: 0,
  hasAnswered: false,
  notices: [],
} satisfies Partial<State>

export const INITIAL: State = {
  ...NEW_ROUND,
  settings: DEFAULTS,
  time: 0,
  round: 0,
  file: "",
  planFiles: [],
  plan: NO_PLAN,
  nextId: 0,
  ticked: new Set(),
  unwritten: new Map(),
  moves: [],
  records: new Map(),
  reopened: new Map(),
  results: new Map(),
  current: [],
  spent: NO_EFFORT,
  waited: 0,
  waitsInRow: 0,
  activity: { doing: "", since: 0 },
}

export function fold(earlier: State, event: Event): State {
  const state = event.type === "started" ? earlier : withTimePassed(earlier, event)
  const attempt = state.attempt && foldAttempt(state.attempt, event, state)
  return { ...state, attempt, time: event.time, ...foldRun(state, event) }
}

export function jobInHand({ plan, attempt }: State): Job | undefined {
  return attempt && plan.jobs.find(({ id }) => id === attempt.job)
}

export function openBoxes({ ticked }: State, job: Job): ReadonlyArray<Box> {
  return job.boxes.filter(({ id }) => !ticked.has(id))
}

/** Returns the changes that are the model's alone. A file that both it and the user changed is left as it is. */
export function ownChanges({ changes, userPaths }: Pick<Attempt, "changes" | "userPaths">): ReadonlyArray<Change> {
  const shared = new Set(userPaths)
  return changes.filter(({ path }) => !shared.has(path))
}

/** Returns a path of the project as the user would write it in the run's folder. */
export function shownPath({ start }: State, path: string): string {
  return start ? relative(start.folder, join(start.root, path)) : path
}

export function addEffort(effort: Effort, more: Partial<Effort>): Effort {
  const sums = Object.entries(more).map(([key, amount]) => [key, effort[key as keyof Effort] + amount])
  return { ...effort, ...Object.fromEntries(sums) }
}

/** The time since the last event is the job's, unless it was spent waiting for the provider. */
function withTimePassed(state: State, event: Event): State {
  const passed = Math.max(0, event.time - state.time)
  const waited = state.waiting ? passed : event.type === "waiting" ? event.silent : 0
  const effort = state.attempt && addEffort(state.attempt.effort, { milliseconds: passed - waited })
  return { ...state, waited: state.waited + waited, attempt: state.attempt && effort && { ...state.attempt, effort } }
}

function foldRun(state: State, event: Event): Partial<State> {
  const doing = (what: string): Partial<State> => ({ activity: { doing: what, since: event.time } })
  const marks = (ids: ReadonlyArray<number>, ticked: boolean) => new Map(ids.map((id) => [id, ticked]))
  switch (event.type) {
    case "started":
      return { ...started(state, event), ...doing("starting") }
    case "plan": {
      const plan = planOf(event.source, event.ids, event.held, state.settings.by)
      const ticked = new Set(plan.boxes.flatMap((box) => (box.ticked ? [box.id] : [])))
      const nextId = Math.max(state.nextId, ...event.ids.map((id) => id + 1))
      return {
        file: event.file,
        planFiles: union(state.planFiles, [event.file]),
        plan,
        ticked,
        nextId,
        needsSurvey: true,
      }
    }
    case "marked": {
      const ticked = new Set(state.ticked)
      for (const [id, isTicked] of state.unwritten) ticked[isTicked ? "add" : "delete"](id)
      return { ticked, unwritten: new Map() }
    }
    case "notice":
      return { notices: union(state.notices, [event.text]) }
    case "busy":
      return doing(event.doing)
    case "surveyed": {
      const failedEarlier = [...state.results.values()].flatMap(({ command, exit }) => (exit === 0 ? [] : [command]))
      const jobs = state.plan.jobs.filter(({ boxes }) => boxes.some(({ id }) => event.reopen.includes(id)))
      return {
        ...withResults(state, event.results),
        survey: state.survey ?? { results: event.results, failedEarlier },
        needsSurvey: false,
        unwritten: marks(event.reopen, false),
        reopened: new Map([...state.reopened, ...jobs.map(({ id }) => [id, state.round] as const)]),
      }
    }
    case "began":
      return { ...withResults(state, event.before), attempt: began(state, event), hasBegun: true }
    case "prompted":
    case "resumed":
      return { waiting: undefined, ...doing("the model is working") }
    case "step": {
      const spent = { tokens: state.spent.tokens + event.tokens, cost: state.spent.cost + event.cost }
      return { spent, hasAnswered: true, waitsInRow: 0 }
    }
    case "calls": {
      const calls = event.hasCommand || event.editing.length > 0 ? event : undefined
      return { calls, ...doing(event.hasCommand ? "the model is running a command" : "the model is working") }
    }
    case "changed":
      return { tree: event.tree, moves: [], current: event.model.length + event.user.length > 0 ? [] : state.current }
    case "moving":
      return { moves: event.moves }
    case "waiting":
      return {
        waiting: event,
        waitsInRow: state.waitsInRow + (event.byHost ? 0 : 1),
        activity: { doing: "", since: event.time - event.silent },
      }
    case "replied":
      return { waiting: undefined, current: [] }
    case "checked":
      return withResults(state, event.results)
    case "retry":
      return {}
    case "decided":
      return { unwritten: marks(event.ticks, true), waiting: undefined }
    case "commitRefused":
      return { unwritten: marks(state.attempt?.decision?.ticks ?? [], false) }
    case "finished":
      return finished(state, event)
    case "ended":
      return { end: event, waiting: undefined }
  }
}

function foldAttempt(attempt: Attempt, event: Event, state: State): Attempt {
  const { effort, session, evidence, reply, changes } = attempt
  switch (event.type) {
    case "plan":
      return event.file === state.file ? attempt : { ...attempt, hasMovedPlan: true }
    case "prompted": {
      const hasSteps = session?.id === event.session && session.hasSteps
      return { ...attempt, session: { id: event.session, hasList: event.hasList, hasSteps }, isPrompted: true }
    }
    case "step": {
      const more = { steps: 1, tokens: event.tokens, cost: event.cost }
      return { ...attempt, effort: addEffort(effort, more), session: session && { ...session, hasSteps: true } }
    }
    case "calls":
      return { ...attempt, hasActed: true }
    case "changed": {
      const gitPaths = union(attempt.gitPaths, event.byGit ? event.model.map(({ path }) => path) : [])
      return {
        ...attempt,
        changes: joined(changes, event.model),
        userPaths: union(attempt.userPaths, event.user),
        gitPaths,
      }
    }
    case "moving":
      return { ...attempt, due: undefined, gitPaths: [], putBack: union(attempt.putBack, event.putBack) }
    case "waiting":
      return event.silent > 0 ? withoutEmptySession(attempt) : attempt
    case "replied":
      return event.stop === "refused"
        ? { ...attempt, reply: event, refusedRequests: attempt.refusedRequests + 1 }
        : { ...attempt, reply: event, effort: addEffort(effort, { tries: 1 }) }
    case "checked":
      return { ...attempt, evidence: event }
    case "retry": {
      const { lastWords = "", refusedPermissions = [], stop } = reply ?? {}
      return {
        ...attempt,
        retries: [...attempt.retries, { ...event, lastWords, refusedPermissions, stop }],
        reply: undefined,
        evidence: undefined,
        isPrompted: false,
        session: event.afresh || stop === "refused" ? undefined : session,
        ...(event.afresh && changes.length > 0 && { due: "putAside", earlierChanges: changes }),
      }
    }
    case "decided": {
      const isEmptyHanded = changes.length === 0 && !event.keepsWork
      return { ...attempt, decision: event, earlierChanges: isEmptyHanded ? attempt.earlierChanges : changes }
    }
    case "commitRefused": {
      const results = [...(evidence?.results ?? []), event.result]
      return { ...attempt, decision: undefined, evidence: evidence && { ...evidence, results } }
    }
    default:
      return attempt
  }
}

function started(state: State, event: EventOf<"started">): Partial<State> {
  const { source, boxes, held } = state.plan
  const ranToItsEnd = state.end !== undefined && state.end.exitCode <= 1
  const attempt = event.hasCheckpoints ? state.attempt : undefined
  const goesOn = attempt !== undefined || (state.hasBegun && !ranToItsEnd && event.folder === state.start?.folder)
  const withoutWork = () => new Map([...state.records].map(([id, record]) => [id, { ...record, changes: [] }]))
  return {
    start: event,
    file: event.file,
    planFiles: union(goesOn ? state.planFiles : [], [event.file]),
    settings: event.settings,
    end: undefined,
    waiting: undefined,
    waited: 0,
    waitsInRow: 0,
    current: [],
    attempt: attempt && withoutEmptySession(attempt),
    ...(event.settings.by !== state.settings.by && {
      plan: planOf(
        source,
        boxes.map(({ id }) => id),
        held,
        event.settings.by,
      ),
    }),
    ...(!goesOn && { ...NEW_ROUND, round: state.round + 1 }),
    ...((!goesOn || ranToItsEnd) && { spent: NO_EFFORT }),
    ...(!event.hasCheckpoints && { tree: undefined, moves: [], calls: undefined, records: withoutWork() }),
  }
}

/** A job whose question has been answered goes on in the same session, with its work brought back. */
function began(state: State, { job: id, before, head, uncommitted }: EventOf<"began">): Attempt {
  const job = state.plan.jobs.find((one) => one.id === id)
  const record = state.records.get(id)
  const isAnswered = record?.decision.verdict === "blocked" && (job?.answers.length ?? 0) > record.answers
  return {
    job: id,
    title: job?.title ?? "",
    before,
    head,
    uncommitted,
    effort: NO_EFFORT,
    changes: [],
    earlierChanges: record?.decision.keepsWork === false ? record.changes : [],
    userPaths: [],
    gitPaths: [],
    putBack: [],
    refusedRequests: 0,
    retries: [],
    ...(isAnswered && { session: record.session, due: record.decision.keepsWork ? undefined : "bringBack" }),
  }
}

function finished(state: State, { time, remarks, handOver }: EventOf<"finished">): Partial<State> {
  const { attempt } = state
  if (!attempt?.decision) return {}
  const { job, title, decision } = attempt
  const earlier = state.records.get(job)
  const record: JobRecord = {
    title,
    time,
    decision,
    remarks,
    handOver,
    round: state.round,
    session: attempt.session ?? earlier?.session,
    effort: addEffort(earlier?.effort ?? NO_EFFORT, attempt.effort),
    changes:
      earlier?.decision.keepsWork && decision.keepsWork
        ? joined(earlier.changes, attempt.earlierChanges)
        : attempt.earlierChanges,
    lastWords: attempt.reply?.lastWords ?? "",
    answers: jobInHand(state)?.answers.length ?? 0,
  }
  return {
    attempt: undefined,
    records: new Map(state.records).set(job, record),
    needsSurvey: true,
    owesTests: decision.leavesFailingTests === true,
    exhaustedInRow: decision.isExhausted ? state.exhaustedInRow + 1 : 0,
  }
}

/** A host that was killed before the model's first step may not have stored the message that gave it the job. */
function withoutEmptySession(attempt: Attempt): Attempt {
  return attempt.reply || attempt.session?.hasSteps ? attempt : { ...attempt, session: undefined, isPrompted: false }
}

/** Adds later changes to earlier ones. If someone else changed a file in between, its change starts from their version. */
function joined(earlier: ReadonlyArray<Change>, later: ReadonlyArray<Change>): ReadonlyArray<Change> {
  const byPath = new Map(earlier.map((change) => [change.path, change]))
  for (const change of later) {
    const first = byPath.get(change.path)
    byPath.set(change.path, first?.after === change.before ? { ...change, before: first.before } : change)
  }
  return [...byPath.values()].filter(({ before, after }) => before !== after)
}

function withResults(state: State, results: ReadonlyArray<CheckResult>): Partial<State> {
  const latest = new Map(state.results)
  for (const result of results) latest.set(result.command, result)
  return { results: latest, current: results }
}

function union(some: ReadonlyArray<string>, more: ReadonlyArray<string>): ReadonlyArray<string> {
  return [...new Set([...some, ...more])]
}
