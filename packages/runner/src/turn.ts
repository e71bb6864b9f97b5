// One turn of a job's session, from our message until the model stops or is stopped. Everything that happens meanwhile
// goes through one queue, so a call of the model's starts only once the checkpoint before it has been taken.
import { hash } from "node:crypto"
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { relative } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import { duration } from "#core/display"
import { oneLine, shorten } from "#core/list/plain"
import { pathInside, realPath } from "#core/paths"
import { Agent, type AgentEvent, type Failure } from "./agent/agent.ts"
import type { Attempt } from "./attempt-state.ts"
import { assignmentOf, checklistOf } from "./briefing.ts"
import { gitTrace, recordCalls, requirePlan, stashing, takeStock } from "./changes.ts"
import { Checks } from "./checks.ts"
import { type Job, wordingOf } from "./contract/plan.ts"
import { writeDictated } from "./dictation.ts"
import { orFail, refuse } from "./error.ts"
import type { Reply } from "./events.ts"
import { currentState, record } from "./journal.ts"
import { type Opening, openingOf } from "./opening.ts"
import { planPath, takeInEdits } from "./plan-file.ts"
import * as Text from "./prompts.ts"
import { restoreUncommitted } from "./restore.ts"
import { isWithdrawn, nextTry, reachedLimit, spentLimit, waitLimit } from "./schedule.ts"
import { jobInHand, openBoxes } from "./state.ts"
import { wordOfList } from "./verdict.ts"
import { Workspace } from "./workspace/workspace.ts"

/** Enough for a model that waits for a build by asking again. */
const MOST_REPEATS = 10
const DURATION = /\d[\d.]* ?(?:[mµn]?s|sec|seconds)\b|\d\d:\d\d:\d\d[\d.]*|duration\w*:? [\d.]+/g
const POPS_STASH = /\bgit\b.*\bstash (?:pop|apply)/
const LONGEST_REPLY = 8000
/** The user pressed the host's key for that in `watch`. The model has not finished, so its work is not judged yet. */
const INTERRUPTED: Failure = {
  kind: "busy",
  message: "The session was interrupted. To stop the run, interrupt its command.",
}

/** What the turn has seen so far. */
interface Seen {
  /** The running calls, each with the files that it edits unless it is a command. */
  readonly calls: Map<string, ReadonlyArray<string> | undefined>
  readonly results: Set<string>
  readonly refusedPermissions: Set<string>
  repeats: number
  lastWords: string
  heardAt: number
  /** Set while the model has work in git's stash: the plan's bytes as `git stash` left them, if it left the file. */
  stash?: { readonly plan: Buffer | undefined }
}

/** How a turn ends: with a reply, which the checks then judge, or without one, so that the schedule decides what follows. */
type Ending = Pick<Reply, "stop" | "question"> | "noReply"

export const takeTurn = Effect.fn("Run.takeTurn")(
  function* (job: Job, attempt: Attempt) {
    const agent = yield* Agent
    const { mask } = yield* Checks
    const seen: Seen = {
      calls: new Map(),
      results: new Set(),
      refusedPermissions: new Set(),
      repeats: 0,
      lastWords: "",
      heardAt: 0,
    }
    const endCalls = Effect.suspend(() =>
      seen.calls.size > 0 ? Effect.andThen(takeStock(), recordCalls([])) : Effect.void,
    )
    const opening = yield* openingOf(job, attempt)
    const ending: Ending = yield* Effect.onExit(Effect.scoped(follow(job, attempt, opening, seen)), () => endCalls)
    if (seen.stash)
      yield* record({
        type: "notice",
        text: `The model left work on "${job.title}" in git's stash. See \`git stash list\`.`,
      })
    if (ending === "noReply") return
    if (opening.dictation) {
      if (ending.stop === "refused") return
      // The reply is recorded first, so that a run that is killed here checks whatever has been written.
      const nothingSaid = { lastWords: "", ticked: [], byOwnSteps: false, refusedPermissions: [] }
      yield* record({ type: "replied", ...nothingSaid, stop: ending.stop, isDictation: true })
      return yield* writeDictated(opening.dictation, seen.lastWords)
    }
    const state = yield* currentState
    const session = state.attempt?.session
    if (!session) return
    // With no list to tick, a model says that it is done by stopping.
    const word = session.hasList
      ? wordOfList(job, yield* agent.listOf(session.id))
      : {
          ticked: ending.stop ? [] : openBoxes(state, jobInHand(state) ?? job).map(({ id }) => id),
          byOwnSteps: false,
          blocked: undefined,
        }
    yield* record({
      type: "replied",
      ...word,
      stop: ending.stop,
      question: ending.question && mask(ending.question),
      blocked: word.blocked && mask(word.blocked),
      lastWords: mask(seen.lastWords).slice(-LONGEST_REPLY),
      refusedPermissions: [...seen.refusedPermissions].map((text) => shorten(mask(text), 300)),
    })
  },
  Effect.catchTag("HostLost", ({ message }) => waitFor({ kind: "busy", message }, { silent: 0 })),
)

const follow = Effect.fnUntraced(function* (job: Job, attempt: Attempt, opening: Opening, seen: Seen) {
  const agent = yield* Agent
  const state = yield* currentState
  const { hasList, dictation } = opening
  const session =
    attempt.session?.id ?? (yield* agent.open(oneLine(job.title), hasList ? [] : [dictation ? "all" : "todo"]))
  const model = attempt.effort.tries >= 2 && !dictation ? state.settings.escalate : undefined
  const checklist = hasList && !attempt.session ? checklistOf(state, job) : undefined
  const queue = yield* Queue.unbounded<AgentEvent | { readonly type: "second" }>()
  const refuseWaitingCalls = Effect.map(Queue.clear(queue), (events) => {
    for (const event of events) if (event.type === "call") event.answer({ refusal: Text.OUTSIDE_A_TURN })
  })
  yield* Effect.addFinalizer(() => refuseWaitingCalls)
  yield* agent.prompt({ session, text: opening.text, model, checklist }, (event) => Queue.offerUnsafe(queue, event))
  yield* record({ type: "prompted", session, hasList, wording: wordingOf(job), isDictation: dictation !== undefined })
  yield* Effect.forkScoped(Effect.forever(Effect.delay(Queue.offer(queue, { type: "second" }), 1000)))
  seen.heardAt = yield* Clock.currentTimeMillis

  let told = job
  while (true) {
    const event = yield* Queue.take(queue)
    const ending = event.type === "second" ? yield* onSecond(seen) : yield* onEvent(event, seen)
    if (ending) return ending
    const now = yield* currentState
    const present = jobInHand(now)
    if (!present || !now.attempt || isWithdrawn(now) || spentLimit(now) || waitLimit(now)) return "noReply"
    const stop = seen.repeats >= MOST_REPEATS ? "circles" : reachedLimit(now, yield* Clock.currentTimeMillis)
    if (stop) return { stop } satisfies Ending
    const wording = present === told ? now.attempt.wording : wordingOf(present)
    const isEdited = wording !== undefined && wording !== now.attempt.wording
    told = present
    if (!isEdited && event.type !== "compacted") continue
    if (dictation) return "noReply"
    const text = Text.jobAgain(assignmentOf(now, present, now.attempt, hasList), isEdited ? "edit" : "compaction")
    yield* agent.tell({ session, text, model })
    if (isEdited) yield* record({ type: "prompted", session, hasList, wording })
  }
})

const onEvent = Effect.fnUntraced(function* (event: AgentEvent, seen: Seen) {
  seen.heardAt = yield* Clock.currentTimeMillis
  const isFromModel = ["streaming", "call", "result", "step", "said", "question"].includes(event.type)
  if (isFromModel && (yield* currentState).waiting) yield* record({ type: "resumed" })
  switch (event.type) {
    case "call":
      yield* Effect.onError(admit(event, seen), () => Effect.sync(() => event.answer({ refusal: Text.OUTSIDE_A_TURN })))
      return undefined
    case "result": {
      if (seen.calls.delete(event.id)) yield* afterCall(seen)
      if (event.content === undefined) return undefined
      // A test that prints how long it took gives the same result all the same.
      const key = hash("sha256", event.content.replace(DURATION, ""))
      seen.repeats = seen.results.has(key) ? seen.repeats + 1 : 0
      return void seen.results.add(key)
    }
    case "step":
      return yield* Effect.as(record({ type: "step", tokens: event.tokens, cost: event.cost }), undefined)
    case "said":
      seen.lastWords = event.text.trim() || seen.lastWords
      return undefined
    case "compacted":
      // The model has to read its files again now.
      return void seen.results.clear()
    case "permissionRefused":
      return void seen.refusedPermissions.add(event.text)
    case "question":
      return { question: event.text } satisfies Ending
    case "retry":
      return yield* Effect.as(waitFor(event.failure, { byHost: true }), undefined)
    case "idle":
      if (event.wasInterrupted) return yield* Effect.as(waitFor(INTERRUPTED), "noReply" as const)
      if (!event.failure) return {} satisfies Ending
      if (event.failure.kind !== "refused") return yield* Effect.as(waitFor(event.failure), "noReply" as const)
      yield* record({
        type: "notice",
        text: `${(yield* Checks).mask(event.failure.message)} The item gets a new session.`,
      })
      return { stop: "refused" } satisfies Ending
    case "lost":
      return yield* event.error
    default:
      return undefined
  }
})

const onSecond = Effect.fnUntraced(function* (seen: Seen) {
  const { calls, waiting, settings } = yield* currentState
  if (calls?.hasCommand) return undefined
  yield* takeInEdits(() => false, [])
  const now = yield* Clock.currentTimeMillis
  const silent = now - Math.max(seen.heardAt, waiting?.until ?? 0)
  if (silent < settings.silenceMinutes * 60_000) return undefined
  // One silence may be a slow start, so only a second one shows a provider that never answers.
  const kind = (yield* currentState).waitsInRow > 0 ? "unreachable" : "busy"
  const message = `No reply has come for ${duration(silent)}, so the turn is started again.`
  return yield* Effect.as(waitFor({ kind, message, retryAt: now }, { silent }), "noReply" as const)
})

/** Lets a call of the model's start, unless it would edit the plan or a file outside the project. */
const admit = Effect.fnUntraced(function* (
  { id, files, command, answer }: Extract<AgentEvent, { type: "call" }>,
  seen: Seen,
) {
  const { root } = yield* Workspace
  const agent = yield* Agent
  const problem = yield* takeStock()
  const state = yield* currentState
  const paths = files?.map(realPath)
  const isOutside = (path: string): boolean =>
    pathInside(root, path) === undefined && !agent.allows("external_directory", path)
  if (paths?.includes(planPath(state))) return answer({ refusal: Text.PLAN_IS_NOT_YOURS })
  if (paths?.some(isOutside)) {
    seen.refusedPermissions.add(`edit (${paths.filter(isOutside).join(", ")})`)
    return answer({ refusal: Text.OUTSIDE_THE_PROJECT })
  }
  // What the user is doing to the plan must not be taken for this command's work.
  if (problem && !paths) yield* requirePlan
  if (isWithdrawn(yield* currentState)) return answer({ refusal: Text.OUTSIDE_A_TURN })
  seen.calls.set(
    id,
    paths?.map((path) => relative(root, path)),
  )
  yield* recordCalls([...seen.calls.values()])
  // The plan was put back after `git stash`, and git would refuse to pop the stash over that.
  if (seen.stash && POPS_STASH.test(command ?? "")) {
    const { plan } = seen.stash
    yield* orFail("The plan cannot be written", () =>
      plan ? writeFileSync(planPath(state), plan) : rmSync(planPath(state), { force: true }),
    )
  }
  answer({ env: { GIT_TRACE: yield* gitTrace } })
})

/** Work that a git command discarded is put back at once. Work in the stash may yet be popped, so it waits for the turn's end. */
const afterCall = Effect.fnUntraced(function* (seen: Seen) {
  const stashed = yield* stashing
  const path = planPath(yield* currentState)
  if (stashed) seen.stash = stashed === "push" ? { plan: existsSync(path) ? readFileSync(path) : undefined } : undefined
  yield* takeStock()
  yield* recordCalls([...seen.calls.values()])
  if (seen.calls.size === 0 && !seen.stash) yield* restoreUncommitted
})

/** Records a wait for the provider, or ends the run if waiting cannot help. */
const waitFor = Effect.fnUntraced(function* (
  failure: Failure,
  { silent, byHost = false }: { silent?: number; byHost?: boolean } = {},
) {
  const state = yield* currentState
  const cause = shorten((yield* Checks).mask(oneLine(failure.message)), 400)
  if (failure.kind === "misconfigured" || (failure.kind === "unreachable" && !state.hasAnswered))
    return yield* refuse(
      `${cause} Check the model, which the host's \`models\` must list, its address and its key. The next run goes on.`,
    )
  const now = yield* Clock.currentTimeMillis
  const until =
    failure.retryAt !== undefined && (byHost || silent !== undefined)
      ? failure.retryAt
      : Math.max(failure.retryAt ?? 0, nextTry(state, now))
  yield* record({ type: "waiting", cause, until, silent, byHost })
})
