// What a try has earned: one of the four verdicts, or another try.
import type { Item, Items } from "#core/list/item"
import { comparableOf, oneLine } from "#core/list/plain"
import { isClaimed } from "#core/list/progress"
import { descendants } from "#core/list/tree"
import { asks } from "#core/loop/continuation"
import type { Attempt } from "./attempt-state.ts"
import { type Box, type Job, lineage } from "./contract/plan.ts"
import { type CheckResult, COMMIT, type Decision, type EventOf, failures, type NewEvent, type Reply } from "./events.ts"
import { openBoxes, type State, shownPaths } from "./state.ts"

const MOST_REFUSED_REQUESTS = 3
const QUOTE_LENGTH = 400
/** It begins a line or a sentence. In lower case it may be code, and counts only in the last line. "none" is no reason. */
const BLOCKED_LINE =
  /(?:^[^\p{L}\n]{0,12}|[.!] [*_`]*)(?:Blocked|BLOCKED|blocked(?!.*\n))[*_]* ?[:：][*_\s]*(?!(?:[Nn]o|[Nn]one|[Nn]othing|n\/a|N\/A|0)(?:[.,;*_`]|\s*$| [-–—(]))([^\s*_].*)/mu
/** A model that lacks something which only a person can give, and says so in prose. */
const NEEDS_A_PERSON =
  /\b(?:I|we)(?:'ll| will| still| first)? (?:need|require) (?:an?|the|your?|access|credentials|permission)\b|\b(?:cannot|can't|unable to) (?:\w+ ){1,4}without\b|\bplease (?:provide|supply|give|tell|confirm)\b|^needs? (?:an?|the|your)\b/i

const STOPS: Record<NonNullable<Reply["stop"]>, string> = {
  minutes: "It ran out of time.",
  steps: "It used up its steps.",
  circles: "The model kept repeating its calls, and was stopped.",
  refused: "The provider refused a request of its session.",
}

export function judge(state: State, job: Job, attempt: Attempt, evidence: EventOf<"checked">): NewEvent {
  const { settings } = state
  const { reply, effort } = attempt
  const open = openBoxes(state, job)
  const hasChanges = attempt.changes.length > 0 || attempt.hasMovedPlan === true
  const failedBefore = failures(attempt.before).map(({ command }) => command)
  const failing = failures(evidence.results)
  const passes = (command: string): boolean => failures(failing, [command]).length === 0
  const isGuard = ({ command }: CheckResult): boolean =>
    settings.verify.includes(command) && !job.checks.includes(command)
  const passedBefore = (command: string): boolean =>
    attempt.before.some((result) => result.command === command && result.exit === 0)
  // A check that is not the job's own only guards against breaking things, unless the last job wrote its failing tests.
  const isAsked = (check: CheckResult): boolean =>
    isGuard(check)
      ? passedBefore(check.command) || state.owesTests
      : job.checks.includes(check.command) || !failedBefore.includes(check.command)
  const leavesFailingTests = evidence.onlyAddsTests && failing.filter(isAsked).some(isGuard)
  const failed = failing.filter((check) => isAsked(check) && !(leavesFailingTests && isGuard(check)))

  const proofs = evidence.results.flatMap(({ command, exit }) =>
    exit === 0 && failedBefore.includes(command) ? [command] : [],
  )
  // Of several steps, `--verify` cannot tell which were done.
  const common = unfinishedLeaves(state, job, () => false).length > 1 ? [] : settings.verify
  const isProved = (box: Box): boolean => [...box.checks, ...common].some((one) => proofs.includes(one))
  const isSaid = (box: Box): boolean => reply?.ticked.includes(box.id) === true
  const unticked = reply ? unfinishedLeaves(state, job, (box) => isProved(box) || isSaid(box)) : []
  const isFinished = failed.length === 0 && unticked.length === 0
  const stop = reply && honestStop(reply, !isFinished || !hasChanges || reply.byOwnSteps)
  const needsChangedTests = failures(evidence.withOldTests).length > 0

  if (isFinished && !stop) {
    const done = (verdict: Decision["verdict"], reason: string): NewEvent => {
      const ticks = verdict === "review" ? [] : open.map(({ id }) => id)
      return { type: "decided", verdict, reasons: [reason], failed: [], ticks, keepsWork: true, leavesFailingTests }
    }
    if (needsChangedTests)
      return done(
        "review",
        `Its check passes only with the model's changes to ${shownPaths(state, evidence.oldTests)}.`,
      )
    if (!reply) return done("ticked", "Its work had been done outside its sessions, and no check of it fails.")
    if (job.checks.length === 0 && !hasChanges)
      return done("review", "It has no check of its own, and changed no file.")
    if (!attempt.hasActed && !attempt.session?.hasList)
      return done("review", "Its check failed before and passes now, though the model did nothing.")
    if (leavesFailingTests)
      return done("ticked", "It only added tests. They fail, so the next item must make them pass.")
    const isGuardMended = settings.verify.some((command) => proofs.includes(command))
    if (hasChanges && (isGuardMended || unfinishedLeaves(state, job, isProved).length === 0))
      return done("verified", "Its check failed before, and passes now.")
    if (attempt.putBack.length > 0)
      return done("review", "Part of its work was taken back, and no check proves the rest.")
    if (job.checks.length === 0) return done("ticked", "It has no check of its own, so this is the model's word.")
    return done("ticked", "The model says that it is done, and its checks pass. They did not prove it.")
  }

  // A model without a list says nothing of single steps. One that has a list and stops has not done an unticked step.
  const hasList = attempt.session?.hasList === true
  const isStepDone = (box: Box): boolean =>
    box.checks.every(passes) && ((hasList && isSaid(box)) || (isProved(box) && !(stop && hasList)))
  const brokeNothing = failing.every(({ command }) => failedBefore.includes(command)) && !needsChangedTests
  const steps = brokeNothing && hasChanges ? finishedSteps(state, job, isStepDone) : []
  const missing = reply?.stop ? [] : unticked.map(({ content }) => content)
  const shortfall = [...(reply?.stop ? [STOPS[reply.stop]] : []), ...(failed.length > 0 ? [] : notTicked(job, missing))]
  const isOutOfTime = effort.milliseconds >= settings.minutes * 60_000 || effort.steps >= settings.steps
  const hasTriesLeft = effort.tries < settings.tries && attempt.refusedRequests < MOST_REFUSED_REQUESTS
  if (!stop && hasTriesLeft && !isOutOfTime) {
    const isThirdOrFifth = reply?.stop !== "refused" && effort.tries > 0 && effort.tries % 2 === 0
    const afresh = isThirdOrFifth && steps.length === 0 && failed.some(({ command }) => command !== COMMIT)
    return { type: "retry", reasons: shortfall, failed, unticked: missing, afresh }
  }

  const lastWords = stop?.words ?? reply?.lastWords
  const quote = lastWords ? [`The model ${stop ? "stopped, and " : ""}says: ${ending(lastWords)}`] : []
  const usedUp = stop || reply?.stop ? [] : [isOutOfTime ? "Its limits ran out." : "Its tries ran out."]
  return {
    type: "decided",
    verdict: "blocked",
    reasons: [...usedUp, ...(stop ? [] : shortfall), ...conflicts(state, job, attempt, failed), ...quote],
    failed,
    ticks: steps.map(({ id }) => id),
    keepsWork: steps.length > 0,
    question: stop?.isQuestion ? ending(stop.words) : undefined,
    answers: job.answers.length,
    isExhausted: !stop,
  }
}

/** Returns the job's open boxes without sub-steps that are not done. A box is also done if a box above it is. */
export function unfinishedLeaves(state: State, job: Job, isDone: (box: Box) => boolean): ReadonlyArray<Box> {
  const { boxes } = state.plan
  const parents = new Set(job.boxes.map(({ parent }) => boxes[parent ?? -1]))
  return openBoxes(state, job).filter((box) => !parents.has(box) && !lineage(boxes, box).some(isDone))
}

/**
 * Returns the finished steps of an unfinished job. It returns all its steps only if a check above them still fails, since
 * the next run would otherwise tick the job without a session.
 */
function finishedSteps(state: State, job: Job, isDone: (box: Box) => boolean): ReadonlyArray<Box> {
  const leaves = unfinishedLeaves(state, job, () => false)
  const done = leaves.filter(isDone)
  const failsAbove = job.boxes.some((box) => !leaves.includes(box) && box.checks.length > 0 && !isDone(box))
  return done.length < leaves.length || failsAbove ? done : []
}

/**
 * Returns what the model has said in its todo list. A claim counts as a tick, since the run does the checking. If it has
 * replaced all the boxes by steps of its own, the job is done when those are. A box that it dropped is not done, and nor
 * is the box above.
 */
export function wordOfList({ boxes }: Job, items: Items): Pick<Reply, "ticked" | "byOwnSteps" | "blocked"> {
  const texts = new Set(boxes.map(comparableOf))
  const isAssigned = (item: Item): boolean => texts.has(comparableOf(item))
  const isDropped = (item: Item): boolean => isAssigned(item) && ["cancelled", "blocked"].includes(item.status)
  const isTicked = (item: Item): boolean =>
    (item.status === "completed" || isClaimed(item)) && !descendants(items, item).some(isDropped)
  const ownSteps = items.some(isAssigned) ? [] : items
  const byText = Map.groupBy(items, comparableOf)
  const ticked = boxes.filter((box) => {
    const steps = byText.get(comparableOf(box)) ?? ownSteps
    return steps.length > 0 && steps.every(isTicked)
  })
  const stopped = items.filter((item) => item.status === "blocked" || isDropped(item))
  return {
    ticked: ticked.map(({ id }) => id),
    byOwnSteps: ticked.some((box) => !byText.has(comparableOf(box))),
    blocked: stopped.length > 0 ? stopped.flatMap(({ note }) => note ?? []).join(" ") : undefined,
  }
}

/** A question or a need in prose counts as a stop only where nothing shows that the job is done. */
function honestStop(reply: Reply, readsProse: boolean): { words: string; isQuestion: boolean } | undefined {
  if (reply.question) return { words: reply.question, isQuestion: true }
  const needsPerson = (text: string): boolean => asks(text) || NEEDS_A_PERSON.test(ending(text))
  const reason = reply.blocked ?? BLOCKED_LINE.exec(reply.lastWords)?.[1]
  if (reason !== undefined) return { words: reason || reply.lastWords, isQuestion: needsPerson(reason) }
  const isStop = readsProse && !reply.stop && needsPerson(reply.lastWords)
  return isStop ? { words: reply.lastWords, isQuestion: true } : undefined
}

/** Names the finished jobs whose checks failed in some try, because this job's work went against theirs. */
function conflicts(state: State, job: Job, attempt: Attempt, failed: ReadonlyArray<CheckResult>): Array<string> {
  const commands = [...failed, ...attempt.retries.flatMap((retry) => retry.failed)].map(({ command }) => command)
  const theirs = commands.filter((one) => !job.checks.includes(one) && !state.settings.verify.includes(one))
  const others = state.plan.jobs.filter(({ checks }) => checks.some((command) => theirs.includes(command)))
  return others.map(({ title }) => `Its check and that of "${title}" did not pass together.`)
}

function notTicked({ title }: Job, [first, ...others]: ReadonlyArray<string>): ReadonlyArray<string> {
  if (first === undefined) return []
  const more = others.length > 0 ? ` and ${others.length} more` : ""
  return [`The model did not tick ${first === title ? "it" : `"${first}"`}${more}.`]
}

/** Returns the end of a reply as one line, since that is where a model says how things stand. */
export function ending(text: string): string {
  const line = oneLine(text)
  return line.length > QUOTE_LENGTH ? `…${line.slice(-QUOTE_LENGTH).toWellFormed()}` : line
}
