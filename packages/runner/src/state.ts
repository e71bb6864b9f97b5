// The runs of one plan as they stand, folded from the journal's events. To resume a run is to replay them.
import { join, relative } from "node:path"
import { type Checklist, withTicks } from "#core/files/checklist-file"
import { same } from "#core/list/same"
import {
  type Attempt,
  addEffort,
  type Effort,
  foldAttempt,
  joined,
  NO_EFFORT,
  newAttempt,
  ownChanges,
  union,
  withoutEmptySession,
} from "./attempt-state.ts"
import { type Box, type Job, NO_PLAN, type Plan, planOf } from "./contract/plan.ts"
import type { Change, CheckResult, Decision, Event, EventOf, Settings } from "./events.ts"

/** What has become of a job, over all runs. */
export interface JobRecord extends Pick<Attempt, "title" | "session" | "effort">, Omit<EventOf<"finished">, "type"> {
  readonly decision: Decision
  readonly round: number
  /** Its latest work, which is in the project if the decision keeps it, and the work of its earlier tries and runs. */
  readonly changes: ReadonlyArray<Change>
  readonly earlierWork: ReadonlyArray<ReadonlyArray<Change>>
  /** What would bring back the tests that its work in the project has changed. */
  readonly oldTests: ReadonlyArray<Change>
  readonly lastWords: string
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
  /** The plan's file as the run last read or wrote it. */
  readonly known: Checklist
  readonly nextId: number
  readonly ticked: ReadonlySet<number>
  /** What the run has decided and not done yet: boxes to tick or untick, and files to change. */
  readonly unwritten: ReadonlyMap<number, boolean>
  readonly moves: ReadonlyArray<Change>
  /** The latest checkpoint, and the last one of the run before. */
  readonly tree?: string
  readonly earlierTree?: string
  readonly calls?: EventOf<"calls">
  readonly attempt?: Attempt
  readonly records: ReadonlyMap<number, JobRecord>
  /** The round in which each job was last reopened, because later work had broken it. */
  readonly reopened: ReadonlyMap<number, number>
  /** The latest result of each check, and the results that no change of a file has outdated. */
  readonly results: ReadonlyMap<string, CheckResult>
  readonly current: ReadonlyArray<CheckResult>
  /** How the round began: the checks' results, those that had failed as the last round ended, and whether files differ. */
  readonly survey?: {
    readonly results: ReadonlyArray<CheckResult>
    readonly failedEarlier: ReadonlyArray<string>
    readonly hasUserEdits: boolean
  }
  readonly needsSurvey: boolean
  /** A job has ended since the checks of the whole plan last ran. */
  readonly hasUncheckedWork?: boolean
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

const MOST_LISTED = 10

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
  known: asFile(NO_PLAN, NO_PLAN.source),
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
  const attempt = state.attempt && foldAttempt(state.attempt, event)
  return { ...state, attempt, time: event.time, ...foldRun(state, event) }
}

/** Returns the boxes and the file as they are once the ticks that are due have been written. */
export function marked({ plan, ...state }: State): Pick<State, "ticked" | "known" | "unwritten"> {
  const ticked = new Set(state.ticked)
  for (const [id, isTicked] of state.unwritten) ticked[isTicked ? "add" : "delete"](id)
  const source = withTicks(plan.source, plan.boxes, ({ id }) => ticked.has(id))
  return { ticked, known: asFile(plan, source), unwritten: new Map() }
}

function checksOf({ boxes }: Plan, ticked: State["ticked"]): unknown {
  return boxes.map(({ id, checks }) => [ticked.has(id), checks])
}

function asFile({ boxes }: Plan, source: string): Checklist {
  return { items: boxes, skipped: [], source, bytes: Buffer.from(source) }
}

export function jobInHand({ plan, attempt }: State): Job | undefined {
  return attempt && plan.jobs.find(({ id }) => id === attempt.job)
}

export function openBoxes({ ticked }: State, job: Job): ReadonlyArray<Box> {
  return job.boxes.filter(({ id }) => !ticked.has(id))
}

export function isAnswered({ records }: State, job: Job): boolean {
  const { verdict, answers = 0 } = records.get(job.id)?.decision ?? {}
  return verdict === "blocked" && job.answers.length > answers
}

/** Returns a path of the project as the user would write it in the run's folder. */
export function shownPath({ start }: State, path: string): string {
  return start ? relative(start.folder, join(start.root, path)) : path
}

export function shownPaths(state: State, files: ReadonlyArray<{ readonly path: string }>): string {
  return listed(files.map(({ path }) => shownPath(state, path)))
}

export function listed(names: ReadonlyArray<string>): string {
  const rest = names.length - MOST_LISTED
  return names.slice(0, MOST_LISTED).join(", ") + (rest > 0 ? ` and ${rest} more` : "")
}

/** The time since the last event is the job's, unless it was spent waiting for the provider. */
function withTimePassed(state: State, event: Event): State {
  const passed = Math.max(0, event.time - state.time)
  const waited = state.waiting ? passed : event.type === "waiting" ? (event.silent ?? 0) : 0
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
      const plan = planOf(event.source, event.ids, event.held, state.settings.by, state.plan)
      const ticked = new Set(plan.boxes.flatMap((box) => (box.ticked ? [box.id] : [])))
      const nextId = Math.max(state.nextId, ...event.ids.map((id) => id + 1))
      return {
        ...(state.attempt && event.file !== state.file && { attempt: { ...state.attempt, hasMovedPlan: true } }),
        file: event.file,
        planFiles: union(state.planFiles, [event.file]),
        plan,
        known: asFile(plan, event.source),
        ticked,
        nextId,
        // A check may itself write a date into the plan, which must not have the checks run again and again.
        needsSurvey: state.needsSurvey || !same(checksOf(plan, ticked), checksOf(state.plan, state.ticked)),
      }
    }
    case "marked":
      return marked(state)
    case "notice":
      return { notices: union(state.notices, [event.text]) }
    case "busy":
      return doing(event.doing)
    case "surveyed": {
      const failedEarlier = [...state.results.values()].flatMap(({ command, exit }) => (exit === 0 ? [] : [command]))
      const jobs = state.plan.jobs.filter(({ boxes }) => boxes.some(({ id }) => event.reopen.includes(id)))
      return {
        ...withResults(state, event.results),
        survey: state.survey ?? {
          results: event.results,
          failedEarlier,
          hasUserEdits: state.tree !== state.earlierTree,
        },
        needsSurvey: false,
        hasUncheckedWork: false,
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
        activity: state.waiting ? state.activity : { doing: "", since: event.time - (event.silent ?? 0) },
      }
    case "replied":
      return { waiting: undefined, current: [] }
    case "checked":
      return withResults(state, event.results)
    case "outdated":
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

function started(state: State, event: EventOf<"started">): Partial<State> {
  const { source, boxes, held } = state.plan
  const ranToItsEnd = state.end !== undefined && state.end.exitCode <= 1
  const attempt = event.hasCheckpoints ? state.attempt : undefined
  const goesOn = attempt !== undefined || (state.hasBegun && !ranToItsEnd && event.folder === state.start?.folder)
  const withoutWork = () =>
    new Map([...state.records].map(([id, record]) => [id, { ...record, changes: [], earlierWork: [], oldTests: [] }]))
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
    tree: attempt && state.tree,
    earlierTree: state.survey ? state.tree : state.earlierTree,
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
    ...(!event.hasCheckpoints && { moves: [], calls: undefined, records: withoutWork() }),
  }
}

/** A job whose question has been answered goes on in the same session, with its work brought back. */
function began(state: State, event: EventOf<"began">): Attempt {
  const job = state.plan.jobs.find(({ id }) => id === event.job)
  const attempt = newAttempt(event, job?.title ?? "")
  const record = state.records.get(event.job)
  if (!job || !record || !isAnswered(state, job)) return attempt
  return { ...attempt, session: record.session, due: record.decision.keepsWork ? undefined : "bringBack" }
}

function finished(state: State, { time, remarks, handOver }: EventOf<"finished">): Partial<State> {
  const { attempt } = state
  if (!attempt?.decision) return {}
  const { job, title, decision } = attempt
  const earlier = state.records.get(job)
  const addsToEarlier = decision.keepsWork && earlier?.decision.keepsWork === true
  const work = decision.keepsWork
    ? joined(addsToEarlier ? earlier.changes : [], attempt.changes)
    : ownChanges(attempt, attempt.work)
  const aside = [
    ...(earlier?.earlierWork ?? []),
    ...(earlier && !addsToEarlier ? [earlier.changes] : []),
    ...attempt.putAside,
  ].filter((one) => one.length > 0)
  // If the last try did nothing, the work to show and to bring back is what was put aside before it.
  const showsAside =
    !decision.keepsWork && work.length === 0 && (attempt.putAside.length > 0 || !earlier?.decision.keepsWork)
  const record: JobRecord = {
    title,
    time,
    decision,
    remarks,
    handOver,
    round: state.round,
    session: attempt.session ?? earlier?.session,
    effort: addEffort(earlier?.effort ?? NO_EFFORT, attempt.effort),
    changes: showsAside ? (aside.at(-1) ?? []) : work,
    earlierWork: showsAside ? aside.slice(0, -1) : aside,
    oldTests: joined(decision.keepsWork ? (attempt.evidence?.oldTests ?? []) : [], earlier?.oldTests ?? []),
    lastWords: attempt.reply?.lastWords ?? "",
  }
  return {
    attempt: undefined,
    records: new Map(state.records).set(job, record),
    needsSurvey: true,
    hasUncheckedWork: true,
    owesTests: decision.leavesFailingTests === true,
    exhaustedInRow: decision.isExhausted ? state.exhaustedInRow + 1 : 0,
  }
}

function withResults(state: State, results: ReadonlyArray<CheckResult>): Partial<State> {
  const latest = new Map(state.results)
  for (const result of results) latest.set(result.command, result)
  return { results: latest, current: results }
}
