// The work on one job, apart from the model's turns: the checks before and after them, and what becomes of the work.
import { relative } from "node:path"
import * as Effect from "effect/Effect"
import { oneLine, shorten } from "#core/list/plain"
import { Agent } from "./agent/agent.ts"
import { move, requirePlan, restore, takeStock } from "./changes.ts"
import { runChecks } from "./checks.ts"
import { type Job, REVIEW_NOTE } from "./contract/plan.ts"
import { isCovered } from "./contract/programs.ts"
import { mayHoldTests, onlyAddsTests, withOldTests } from "./contract/tests.ts"
import { type Change, type Decision, reversed } from "./events.ts"
import { currentState, record } from "./journal.ts"
import { addLine, planPath } from "./plan-file.ts"
import { checksFor, isReady } from "./schedule.ts"
import { type Attempt, jobInHand, ownChanges, type State, shownPath } from "./state.ts"
import { Workspace } from "./workspace/workspace.ts"

const SUBJECT_LENGTH = 72
const MOST_NAMED = 10

export const begin = Effect.fn("Run.begin")(function* (job: Job) {
  const workspace = yield* Workspace
  yield* workspace.checkpoints.fixScope()
  yield* takeStock()
  const state = yield* currentState
  const known = state.current.filter(({ command }) => checksFor(state, job).includes(command))
  const unknown = checksFor(state, job).filter((command) => !known.some((result) => result.command === command))
  if (unknown.length > 0) yield* record({ type: "busy", doing: `running the checks before "${job.title}"` })
  const before = [...known, ...(yield* runChecks(unknown, workspace.folder))]
  if (unknown.length > 0) yield* takeStock()
  // The user may have edited the plan while the checks ran.
  const now = yield* currentState
  if (now.plan !== state.plan && !now.plan.jobs.some((one) => one.id === job.id && isReady(now, one))) return
  const uncommitted = state.settings.commit ? yield* workspace.uncommitted : []
  yield* record({ type: "began", job: job.id, before, head: yield* workspace.head, uncommitted })
})

/** Runs the checks after a turn. If the try changed existing tests, those that pass run again with the old ones. */
export const check = Effect.fn("Run.check")(function* (job: Job) {
  const { checkpoints, folder } = yield* Workspace
  yield* restore
  yield* record({ type: "busy", doing: "running its checks" })
  const state = yield* currentState
  const changes = state.attempt?.changes ?? []
  const results = yield* runChecks(checksFor(state, job), folder)
  if (results.length > 0) yield* takeStock()

  const toOldTests: Array<Change> = []
  let added = 0
  for (const { path, before, after } of changes.filter(({ path }) => results.length > 0 && mayHoldTests(path))) {
    // In this encoding any bytes come back as they were.
    const [old, present] = (yield* Effect.forEach([before, after], (one) => checkpoints.read(one))).map((bytes) =>
      bytes?.toString("latin1"),
    )
    if (onlyAddsTests(path, old, present)) added++
    const text = withOldTests(path, old, present)
    if (text === present || isCovered(shownPath(state, path), job.mayChange)) continue
    const version = text === undefined ? null : yield* checkpoints.write(Buffer.from(text, "latin1"), before)
    toOldTests.push({ path, before: after, after: version })
  }
  const passed = results.flatMap(({ command, exit }) => (exit === 0 && toOldTests.length > 0 ? [command] : []))
  const changedTests = toOldTests.map(({ path }) => shownPath(state, path))
  const withOld = passed.length > 0 ? yield* withFilesSwapped(toOldTests, runChecks(passed, folder)) : []
  yield* record({
    type: "checked",
    results,
    changedTests,
    withOldTests: withOld,
    onlyAddsTests: added > 0 && added === changes.length,
  })
})

/** The way back is in the journal first, so the model's files return even if the run is killed meanwhile. */
const withFilesSwapped = Effect.fnUntraced(function* <A, E, R>(
  swaps: ReadonlyArray<Change>,
  work: Effect.Effect<A, E, R>,
) {
  const { checkpoints } = yield* Workspace
  const back = swaps.map(reversed)
  yield* record({ type: "moving", moves: back, putBack: [] })
  yield* record({ type: "busy", doing: "running its checks with the tests as they were" })
  return yield* Effect.onExit(Effect.andThen(checkpoints.apply(swaps), work), () =>
    Effect.andThen(checkpoints.apply(back), takeStock()),
  )
})

export const putAside = Effect.fn("Run.putAside")(function* () {
  yield* takeStock()
  const { attempt } = yield* currentState
  yield* move(attempt ? ownChanges(attempt).map(reversed) : [])
})

/** Makes the changes of a job that was put aside again. A file that has changed too much since is left out. */
export const bringBack = Effect.fn("Run.bringBack")(function* ({ earlierChanges }: Attempt) {
  const { checkpoints } = yield* Workspace
  const versions = yield* checkpoints.versions()
  const moves: Array<Change> = []
  for (const change of earlierChanges) {
    const before = versions.get(change.path) ?? null
    const after = yield* checkpoints.merge(change, before)
    if (after !== undefined && after !== before) moves.push({ path: change.path, before, after })
  }
  yield* move(moves)
})

/** Carries out a decision. Each part can be done twice, since a run that was killed here starts again from the top. */
export const settle = Effect.fn("Run.settle")(function* (decision: Decision) {
  yield* decision.keepsWork ? Effect.andThen(takeStock(), restore) : putAside()
  const job = jobInHand(yield* currentState)
  const review = decision.verdict === "review" && !job?.needsReview && `${REVIEW_NOTE} ${decision.reasons.join(" ")}`
  const line = review || (decision.question && job?.openQuestion === undefined && `question: ${decision.question}`)
  if (job && line && !(yield* addLine(job, line))) return yield* requirePlan

  const state = yield* currentState
  const { attempt } = state
  if (!attempt) return
  const names = (paths: ReadonlyArray<string>): string => namesOf(state, paths)
  const work = attempt.earlierChanges.map(({ path }) => path)
  const shared = work.filter((path) => attempt.userPaths.includes(path))
  const stuck = decision.keepsWork ? [] : ownChanges(attempt).map(({ path }) => path)
  const committed = state.settings.commit ? yield* commit(state, attempt, decision) : []
  if (committed === "refused") return
  const hasOwnCommits = !decision.keepsWork && work.length > 0 && (yield* (yield* Workspace).head) !== attempt.head
  const refusals = new Set([...attempt.retries, attempt.reply].flatMap((reply) => reply?.refusedPermissions ?? []))
  const remarks = [
    ...[...refusals].map((permission) => `OpenCode refused a permission: ${permission}`),
    attempt.putBack.length > 0 &&
      `The model changed a check's own program, which was put back: ${names(attempt.putBack)}. A "may change:" line allows that.`,
    decision.verdict === "blocked" && decision.keepsWork && "Its finished steps are ticked, and its work stays.",
    !decision.keepsWork && work.length > shared.length && "Its work was put aside.",
    hasOwnCommits && "The commits that the model made stay in the history.",
    shared.length > 0 && `Left as it is, since both the model and someone else changed it: ${names(shared)}.`,
    stuck.length > 0 && `Could not be put aside: ${names(stuck)}.`,
    ...committed,
  ]
  const isUnfinished = decision.verdict === "blocked" || decision.verdict === "review"
  const session = attempt.session?.id
  const handOver =
    isUnfinished && session ? yield* Effect.orElseSucceed((yield* Agent).handOver(session), () => undefined) : undefined
  yield* record({ type: "finished", remarks: remarks.filter((remark) => remark !== false), handOver })
})

/** Commits the job's own changes with the plan. Returns what the report should say of that. */
const commit = Effect.fnUntraced(function* (state: State, attempt: Attempt, { keepsWork, verdict, reasons }: Decision) {
  const workspace = yield* Workspace
  // Work that was put aside is committed only to undo the model's own commits of it.
  if (!keepsWork && (yield* workspace.head) === attempt.head) return []
  const whyNot = (path: string): string | undefined =>
    attempt.uncommitted.includes(path) ? "it had uncommitted changes before" : workspace.whyNotCommitted(path)
  const paths = ownChanges({ ...attempt, changes: attempt.earlierChanges }).map(({ path }) => path)
  const plans = state.planFiles.map((file) => relative(workspace.root, planPath({ ...state, file })))
  const included = [
    ...paths.filter((path) => !whyNot(path)),
    ...plans.filter((path) => !path.startsWith("../") && !workspace.whyNotCommitted(path)),
  ]
  const prefix = !keepsWork
    ? "Put aside: "
    : verdict === "review"
      ? "Needs review: "
      : verdict === "blocked"
        ? "Part of: "
        : ""
  const passed =
    attempt.evidence?.results.flatMap(({ command, exit }) => (exit === 0 && keepsWork ? [`Passed: ${command}`] : [])) ??
    []
  const message = [
    shorten(prefix + asText(attempt.title), SUBJECT_LENGTH),
    "",
    ...[...reasons, ...passed].map(asText),
  ].join("\n")
  yield* record({ type: "busy", doing: "committing" })
  // A hook may format the files, and that is part of the job's work.
  const result = yield* workspace.commit(included, message)
  if (result) yield* takeStock({ alsoModels: paths })
  if (result && prefix !== "Part of: " && keepsWork && verdict !== "withdrawn" && attempt.reply)
    return yield* Effect.as(record({ type: "commitRefused", result }), "refused" as const)
  const branch = yield* workspace.branch
  if (branch !== state.start?.branch)
    yield* record({
      type: "notice",
      text: `The branch has changed, and commits now go to ${branch ?? "a detached HEAD"}.`,
    })
  const left = keepsWork ? Map.groupBy(paths.filter(whyNot), whyNot) : []
  const refusal = result ? [`Git refused its commit: ${result.output.join(" ")}`] : []
  return [...refusal, ...[...left].map(([reason, all]) => `Not committed, since ${reason}: ${namesOf(state, all)}.`)]
})

/** Git and CI services act on some words in a commit's message. */
function asText(text: string): string {
  return oneLine(text)
    .replace(/^(?:fixup|squash|amend)!/, '"$&"')
    .replace(/\[((?:skip|no)[ _-][\w -]+|[\w -]+[ _-]skip)\]/gi, "($1)")
    .replace(/\*{3}NO_CI\*{3}/g, "NO_CI")
}

function namesOf(state: State, paths: ReadonlyArray<string>): string {
  const rest = paths.length - MOST_NAMED
  return (
    paths
      .slice(0, MOST_NAMED)
      .map((path) => shownPath(state, path))
      .join(", ") + (rest > 0 ? ` and ${rest} more` : "")
  )
}
