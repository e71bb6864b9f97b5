// What a run does next. Each action is small and ends in an event, so a run that is killed takes up the same one again.
import { dateAndTime, duration } from "#core/display"
import { boxesNamed } from "#core/markdown/order"
import { type Attempt, joined } from "./attempt-state.ts"
import { type Box, isRequired, type Job, lineage, wordingOf } from "./contract/plan.ts"
import { type Change, type CheckResult, type Decision, failures, lacksProgram, type NewEvent } from "./events.ts"
import { isAnswered, jobInHand, openBoxes, type State } from "./state.ts"
import { judge, unfinishedLeaves } from "./verdict.ts"

export type Action =
  | { readonly type: "mark" | "survey" | "putAside" }
  | { readonly type: "record"; readonly event: NewEvent }
  | { readonly type: "begin" | "check"; readonly job: Job }
  | { readonly type: "wait"; readonly milliseconds: number }
  | { readonly type: "turn"; readonly job: Job; readonly attempt: Attempt }
  | { readonly type: "bringBack"; readonly changes: ReadonlyArray<Change> }
  | { readonly type: "settle"; readonly decision: Decision }
  | { readonly type: "end"; readonly exitCode: number; readonly message?: string }

const MOST_EXHAUSTED_IN_ROW = 3
const FIRST_WAIT = 3000
const LONGEST_WAIT = 300_000

export function nextAction(state: State, now: number): Action {
  if (state.unwritten.size > 0) return { type: "mark" }
  if (state.attempt) return goOn(state, state.attempt, now)
  if (!state.survey) return { type: "survey" }
  const misplaced = state.hasBegun ? undefined : whyChecksCannotRun(state, state.survey.results)
  if (misplaced) return { type: "end", exitCode: 2, message: misplaced }
  const job = selectedJobs(state).find((one) => isReady(state, one))
  const isHopeless = state.exhaustedInRow >= MOST_EXHAUSTED_IN_ROW
  const stop = isHopeless ? "Three items in a row used up their tries, so the run stopped." : spentLimit(state)
  if (job && !stop) return { type: "begin", job }
  if (state.needsSurvey) return { type: "survey" }
  return { type: "end", exitCode: isFinished(state) ? 0 : 1, message: job && stop }
}

function goOn(state: State, attempt: Attempt, now: number): Action {
  const job = jobInHand(state)
  if (attempt.decision) return { type: "settle", decision: attempt.decision }
  if (!job || isWithdrawn(state)) {
    const keepsWork = job !== undefined && openBoxes(state, job).length === 0
    const reasons = [
      `It was ${keepsWork ? "ticked" : "taken out of the run"} in the plan while the model worked on it.`,
    ]
    return {
      type: "record",
      event: { type: "decided", verdict: "withdrawn", reasons, failed: [], ticks: [], keepsWork },
    }
  }
  if (attempt.reply && !attempt.reply.stop && attempt.wording !== wordingOf(job))
    return { type: "record", event: { type: "outdated" } }
  if (attempt.evidence) return { type: "record", event: judge(state, job, attempt, attempt.evidence) }
  if (attempt.reply || (attempt.retries.length === 0 && needsNoSession(state, job))) return { type: "check", job }
  if (attempt.due === "putAside") return { type: "putAside" }
  if (attempt.due) return { type: "bringBack", changes: state.records.get(job.id)?.changes ?? [] }
  const spent = spentLimit(state)
  if (spent) return { type: "end", exitCode: 1, message: spent }
  const gaveUp = waitLimit(state)
  if (gaveUp) return { type: "end", exitCode: 2, message: gaveUp }
  if (state.waiting && state.waiting.until > now) return { type: "wait", milliseconds: state.waiting.until - now }
  return { type: "turn", job, attempt }
}

/** Whether the job in hand has been ticked, cancelled, blocked or deleted in the plan. */
export function isWithdrawn(state: State): boolean {
  const job = jobInHand(state)
  return !job || openBoxes(state, job).length === 0 || blockedBox(state, job) !== undefined
}

export function blockedBox(state: State, job: Job): Box | undefined {
  return openBoxes(state, job).find(({ status }) => status === "blocked")
}

/** Returns the jobs that `--only` names, and those that their work has broken. */
export function selectedJobs({ plan, settings, reopened, round }: State): ReadonlyArray<Job> {
  if (settings.only.length === 0) return plan.jobs
  const named = new Set(settings.only.flatMap((name) => boxesNamed(plan.boxes, name)))
  return plan.jobs.filter(({ id, boxes }) => reopened.get(id) === round || boxes.some((box) => named.has(box)))
}

export function isReady(state: State, job: Job): boolean {
  if (openBoxes(state, job).length === 0 || job.needsReview || job.unreadCheck) return false
  if (blockedBox(state, job) || awaitedBox(state, job)) return false
  if (isAnswered(state, job)) return true
  const record = state.records.get(job.id)
  if (record?.decision.verdict === "blocked" && record.round === state.round) return false
  return job.openQuestion === undefined || needsNoSession(state, job)
}

/** Returns a box that the job has to wait for. Work that only needs a review is in place, and holds up nothing. */
export function awaitedBox({ plan, ticked }: State, job: Job): Box | undefined {
  return job.awaits.find(
    (box) => !ticked.has(box.id) && !plan.jobs.some((one) => one.needsReview && one.boxes.includes(box)),
  )
}

/**
 * The checks alone decide if every sub-step is ticked, or if the user has finished a blocked job since the last run. A check
 * may also turn green because a server was started, so the user must have changed a file.
 */
function needsNoSession(state: State, job: Job): boolean {
  const { results = [], failedEarlier = [], hasUserEdits } = state.survey ?? {}
  const { decision, round = state.round } = state.records.get(job.id) ?? {}
  const mayBeFinished = hasUserEdits && round < state.round && !isAnswered(state, job)
  const isMended = (check: string): boolean =>
    failures(decision?.failed ?? [], [check]).length > 0 &&
    failedEarlier.includes(check) &&
    results.some(({ command, exit }) => command === check && exit === 0)
  return unfinishedLeaves(state, job, (box) => mayBeFinished === true && box.checks.some(isMended)).length === 0
}

/** Whether a pass of its own checks will be enough. Asking for ticks as well would only cost the model steps. */
export function isProvable(state: State, job: Job, { before }: Attempt): boolean {
  return unfinishedLeaves(state, job, (box) => failures(before, box.checks).length > 0).length === 0
}

/** Returns the checks to run before and after a try. A job that was once reopened may not break a finished one. */
export function checksFor(state: State, job: Job): ReadonlyArray<string> {
  const hung = state.survey?.results.flatMap(({ command, exit }) => (exit === null ? [command] : [])) ?? []
  const guards = state.settings.verify.filter((command) => !hung.includes(command))
  return [...new Set([...job.checks, ...guards, ...(state.reopened.has(job.id) ? checksOfTickedBoxes(state) : [])])]
}

/**
 * Returns what would bring back the tests that earlier work changed, where this job may owe a pass to that. This is so for
 * its own earlier work, and for that of other jobs if a check of its own passed before it began and was none of theirs.
 */
export function testsChangedEarlier({ records, plan, attempt, settings }: State, job: Job): ReadonlyArray<Change> {
  const passedBefore = job.checks.filter(
    (one) => failures(attempt?.before ?? [], [one]).length === 0 && !settings.verify.includes(one),
  )
  const concerns = (other: Job): boolean =>
    other === job ||
    (records.get(other.id)?.decision.verdict !== "review" && passedBefore.some((one) => !other.checks.includes(one)))
  return plan.jobs
    .filter(concerns)
    .reduceRight<ReadonlyArray<Change>>((later, { id }) => joined(later, records.get(id)?.oldTests ?? []), [])
}

/** Returns the checks to run at the start and at the end. Those of unfinished work are run to report them truly. */
export function checksOfPlan(state: State): ReadonlyArray<string> {
  const tried = state.plan.jobs.filter(({ id }) => state.records.has(id)).flatMap(({ checks }) => checks)
  return [...new Set([...checksOfTickedBoxes(state), ...tried, ...state.settings.verify])]
}

function checksOfTickedBoxes({ plan, ticked }: State): ReadonlyArray<string> {
  return plan.boxes.flatMap(({ id, checks }) => (ticked.has(id) ? checks : []))
}

/**
 * Returns the boxes to untick, because work of this round has broken their checks. Each job gets that once in a round.
 * Of several boxes with one check, the last is taken, and none if an open box has that check too.
 */
export function brokenBoxes(state: State, results: ReadonlyArray<CheckResult>): ReadonlyArray<number> {
  const { plan, survey, round } = state
  const passedAtStart = survey?.results.flatMap(({ command, exit }) => (exit === 0 ? [command] : [])) ?? []
  return failures(results).flatMap((result) => {
    const boxes = plan.boxes.filter((box) => box.checks.includes(result.command) && isRequired(plan.boxes, box))
    const box = boxes.at(-1)
    const job = box && plan.jobs.find((one) => one.boxes.includes(box))
    if (!box || !job || lacksProgram(result) || boxes.some(({ id }) => !state.ticked.has(id))) return []
    const hadPassed = passedAtStart.includes(result.command) || state.records.get(job.id)?.round === round
    return hadPassed && state.reopened.get(job.id) !== round ? lineage(plan.boxes, box).map(({ id }) => id) : []
  })
}

/** Checks of finished work that cannot start, or that all fail, speak of the folder or the tools and not of the work. */
function whyChecksCannotRun(state: State, results: ReadonlyArray<CheckResult>): string | undefined {
  const { plan, file } = state
  const ofOpenWork = new Set(plan.jobs.flatMap((job) => openBoxes(state, job).flatMap(({ checks }) => checks)))
  const commands = [...new Set(checksOfTickedBoxes(state)).difference(ofOpenWork)]
  const failed = failures(results, commands)
  const first = failed.find(lacksProgram) ?? (failed.length === commands.length ? failed[0] : undefined)
  if (!first) return undefined
  const place = `${file}:${plan.boxes.find(({ checks }) => checks.includes(first.command))?.line}`
  const cause = lacksProgram(first)
    ? `the program of \`${first.command}\` is missing`
    : `\`${first.command}\` fails, and no check of a ticked item passes`
  return `${place}: ${cause}. No box was changed. Start the run in the project's folder, with its tools installed, or untick the items whose work is gone.`
}

export function isFinished(state: State): boolean {
  if (!state.survey || state.attempt || state.hasUncheckedWork) return false
  const results = [...checksOfTickedBoxes(state), ...state.settings.verify].map((command) => state.results.get(command))
  const isTicked = selectedJobs(state).every((job) => openBoxes(state, job).length === 0)
  return isTicked && state.plan.held.length === 0 && results.every((result) => !result || result.exit === 0)
}

/** Returns the limit that the job in hand has reached. */
export function reachedLimit(
  { attempt, settings, waiting, time }: State,
  now: number,
): "minutes" | "steps" | undefined {
  const { steps = 0, milliseconds = 0 } = attempt?.effort ?? {}
  if (steps >= settings.steps) return "steps"
  return milliseconds + (waiting ? 0 : now - time) >= settings.minutes * 60_000 ? "minutes" : undefined
}

export function spentLimit({ spent, settings: { maxCost, maxTokens } }: State): string | undefined {
  const isOverCost = maxCost !== undefined && spent.cost >= maxCost
  if (!isOverCost && (maxTokens === undefined || spent.tokens < maxTokens)) return undefined
  const limit = isOverCost ? `--max-cost ${maxCost}` : `--max-tokens ${maxTokens}`
  return `The run has reached ${limit}. The next run goes on, with as much again.`
}

/** Returns when to try the provider again, if it has not said: each wait is twice the last, up to five minutes. */
export function nextTry({ waitsInRow, waited, settings }: State, now: number): number {
  const left = settings.waitHours * 3_600_000 - waited
  return now + Math.max(1000, Math.min(FIRST_WAIT * 2 ** waitsInRow, LONGEST_WAIT, left))
}

export function waitLimit({ waiting, waited, settings, time }: State): string | undefined {
  if (!waiting || waited + Math.max(0, waiting.until - time) <= settings.waitHours * 3_600_000) return undefined
  const next = `The next try would be at ${dateAndTime(waiting.until)}, past --wait ${settings.waitHours}`
  return `${waiting.cause} The run has waited ${duration(waited)}. ${next}. The next run goes on.`
}
