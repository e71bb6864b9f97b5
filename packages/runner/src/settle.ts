// What becomes of a job's work once it has its verdict: it stays, is put aside or is committed, and the report is told.
import { basename, relative } from "node:path"
import * as Effect from "effect/Effect"
import { oneLine, shorten } from "#core/list/plain"
import { Agent } from "./agent/agent.ts"
import { type Attempt, ownChanges } from "./attempt-state.ts"
import { move, requirePlan, takeStock } from "./changes.ts"
import { REVIEW_NOTE } from "./contract/plan.ts"
import { type Change, type Decision, reversed } from "./events.ts"
import { currentState, record } from "./journal.ts"
import { addLine, planPath } from "./plan-file.ts"
import { restore } from "./restore.ts"
import { jobInHand, type State, shownPath, shownPaths } from "./state.ts"
import { Workspace } from "./workspace/workspace.ts"

const SUBJECT_LENGTH = 72
const MOST_SHARED_FILES = 10
const SUBJECTS: Partial<Record<Decision["verdict"], string>> = { review: "Needs review: ", blocked: "Part of: " }

export const putAside = Effect.gen(function* () {
  yield* takeStock()
  const { attempt } = yield* currentState
  const changes = attempt ? ownChanges(attempt) : []
  yield* (yield* Workspace).unstage(changes)
  yield* move(changes.map(reversed))
})

/** Makes the changes of a job that was put aside again. A file that has changed too much since is left out. */
export const bringBack = Effect.fn("Run.bringBack")(function* (changes: ReadonlyArray<Change>) {
  const { checkpoints } = yield* Workspace
  const versions = yield* checkpoints.versions()
  const moves: Array<Change> = []
  for (const change of changes) {
    const before = versions.get(change.path) ?? null
    const after = yield* checkpoints.merge(change, before)
    if (after !== undefined && after !== before) moves.push({ path: change.path, before, after })
  }
  yield* move(moves)
})

/** Carries out a decision. Each part can be done twice, since a run that was killed here starts again from the top. */
export const settle = Effect.fn("Run.settle")(function* (decision: Decision) {
  const { verdict, question, keepsWork } = decision
  if (verdict === "withdrawn") yield* restore
  if (!keepsWork) yield* putAside
  else if ((yield* currentState).settings.commit) yield* takeStock()
  const job = jobInHand(yield* currentState)
  const review = verdict === "review" && !job?.needsReview && `${REVIEW_NOTE} ${decision.reasons.join(" ")}`
  const line = review || (question && job?.openQuestion === undefined && `question: ${question}`)
  if (job && line && !(yield* addLine(job, line))) return yield* requirePlan

  const state = yield* currentState
  const { attempt } = state
  if (!attempt) return
  const ofCommit = state.settings.commit ? yield* commit(state, attempt, decision) : []
  if (ofCommit === "refused") return
  const remarks = [...(yield* remarksOn(state, attempt, decision)), ...ofCommit]
  const session = verdict === "blocked" || verdict === "review" ? attempt.session?.id : undefined
  const handOver = session && (yield* Effect.orElseSucceed((yield* Agent).handOver(session), () => undefined))
  yield* record({ type: "finished", remarks, handOver })
})

const remarksOn = Effect.fnUntraced(function* (state: State, attempt: Attempt, { verdict, keepsWork }: Decision) {
  const workspace = yield* Workspace
  const refusals = new Set([...attempt.retries, attempt.reply].flatMap((reply) => reply?.refusedPermissions ?? []))
  const putBack = attempt.putBack.map((path) => ({ path }))
  const isAside = !keepsWork && ownChanges(attempt, attempt.work).length + attempt.putAside.length > 0
  const isDictated = keepsWork && attempt.reply?.isDictation === true && attempt.changes.length > 0
  const stuck = keepsWork ? [] : ownChanges(attempt)
  const shared = [...Map.groupBy(attempt.replaced, ({ path }) => path)].filter(([path]) =>
    attempt.userPaths.includes(path),
  )
  const leftAsItIs = ([path, replaced]: (typeof shared)[number]): string => {
    const versions = new Set(replaced.flatMap(({ before }) => before ?? []))
    const ways = [...versions].map((version) => workspace.checkpoints.wayBack(version))
    return [
      `Left as it is, since both the model and someone else changed it: ${shownPath(state, path)}.`,
      ...ways,
    ].join(" ")
  }
  const moreShared = shared.slice(MOST_SHARED_FILES).map(([path]) => ({ path }))
  return [
    ...[...refusals].map((permission) => `OpenCode refused a permission: ${permission}`),
    putBack.length > 0 &&
      `The model changed a check's own program, which was put back: ${shownPaths(state, putBack)}. A "may change:" line allows that.`,
    isDictated && "Its tries with tools failed, so the model dictated the file.",
    verdict === "blocked" && keepsWork && "Its finished steps are ticked, and its work stays.",
    isAside && "Its work was put aside.",
    isAside && (yield* workspace.head) !== attempt.head && "The commits that were made meanwhile stay in the history.",
    ...shared.slice(0, MOST_SHARED_FILES).map(leftAsItIs),
    moreShared.length > 0 && `The same goes for ${shownPaths(state, moreShared)}.`,
    stuck.length > 0 && `Could not be put aside: ${shownPaths(state, stuck)}.`,
  ].filter((remark) => remark !== false)
})

/**
 * Commits the plan and every file that the model alone has touched. That includes files which are as they were, since the
 * model may have committed a change that was then taken back. Returns what the report should say.
 */
const commit = Effect.fnUntraced(function* (state: State, attempt: Attempt, decision: Decision) {
  const workspace = yield* Workspace
  const { keepsWork, verdict } = decision
  if (!keepsWork && (yield* workspace.head) === attempt.head) return []
  const work = yield* workToCommit(state, attempt)
  const uncommitted = yield* workspace.uncommittedBefore(work, attempt.head)
  // A file of the user's that the model has moved is known by its name or its content.
  const isMovedFrom = (from: Change, { path, before, after }: Change): boolean =>
    before === null && from.after === null && (from.before === after || basename(from.path) === basename(path))
  const whyNot = (change: Change): string | undefined =>
    workspace.whyNotCommitted(change.path) ??
    (uncommitted.some((one) => one.path === change.path || isMovedFrom(one, change))
      ? "it had uncommitted changes before"
      : undefined)
  const paths = work.flatMap((change) => (whyNot(change) ? [] : [change.path]))
  const plans = (keepsWork ? state.planFiles : [])
    .map((file) => relative(workspace.root, planPath({ ...state, file })))
    .filter((path) => !path.startsWith("../") && !workspace.whyNotCommitted(path))
  yield* record({ type: "busy", doing: "committing" })
  const result = yield* workspace.commit(
    [...paths, ...plans],
    messageOf({ ...attempt, title: jobInHand(state)?.title ?? attempt.title }, decision),
  )
  // A hook may format the files, and that is part of the job's work.
  yield* takeStock({ alsoModels: paths })
  if (result && attempt.reply && (verdict === "verified" || verdict === "ticked"))
    return yield* Effect.as(record({ type: "commitRefused", result }), "refused" as const)
  const branch = yield* workspace.branch
  const text = `The branch has changed, and commits now go to ${branch ?? "a detached HEAD"}.`
  if (branch !== state.start?.branch) yield* record({ type: "notice", text })
  const left = Map.groupBy(
    work.filter((change) => change.before !== change.after && whyNot(change)),
    whyNot,
  )
  const refusal = result ? [`Git refused its commit: ${result.output.join(" ")}`] : []
  return [...refusal, ...[...left].map(([reason, all]) => `Not committed, since ${reason}: ${shownPaths(state, all)}.`)]
})

/** Returns one change for each file that the model alone has touched, with its earlier work if the user has put that back. */
const workToCommit = Effect.fnUntraced(function* ({ records }: State, attempt: Attempt) {
  const versions = yield* (yield* Workspace).checkpoints.versions()
  const firsts = new Map(attempt.replaced.toReversed().map(({ path, before }) => [path, before]))
  const { decision, changes = [] } = records.get(attempt.job) ?? {}
  for (const { path, before, after } of decision?.keepsWork ? [] : changes)
    if ((firsts.has(path) ? firsts.get(path) : (versions.get(path) ?? null)) === after) firsts.set(path, before)
  const all = [...firsts].map(([path, before]): Change => ({ path, before, after: versions.get(path) ?? null }))
  return ownChanges(
    attempt,
    all.sort((a, b) => (a.path < b.path ? -1 : 1)),
  )
})

function messageOf({ title, evidence }: Attempt, { verdict, keepsWork, reasons }: Decision): string {
  const subject = (keepsWork ? (SUBJECTS[verdict] ?? "") : "Put aside: ") + withoutDirectives(title)
  const passed = keepsWork ? (evidence?.results.filter(({ exit }) => exit === 0) ?? []) : []
  const body = [...reasons, ...passed.map(({ command }) => `Passed: ${command}`)].map(withoutDirectives)
  return [shorten(subject, SUBJECT_LENGTH), "", ...body].join("\n")
}

/** Git and CI services act on some words in a commit's message. */
function withoutDirectives(text: string): string {
  return oneLine(text)
    .replace(/^(?:fixup|squash|amend)!/, '"$&"')
    .replace(/\[((?:skip|no)[ _-][\w -]+|[\w -]+[ _-]skip)\]/gi, "($1)")
    .replace(/\*{3}NO_CI\*{3}/g, "NO_CI")
}
