// One turn of a job's session, from our message until the model stops or is stopped. Everything that happens meanwhile
// goes through one queue, so a call of the model's starts only once the checkpoint before it has been taken.
import { hash } from "node:crypto"
import { relative } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import { duration } from "#core/describe"
import { oneLine, shorten } from "#core/list/plain"
import { pathInside, realPath } from "#core/paths"
import * as Text from "#core/text/run"
import { Agent, type AgentEvent, type Failure } from "./agent/agent.ts"
import { assignmentOf, checklistOf, namedFiles, shortfallOf } from "./briefing.ts"
import { gitTrace, isPlanStashed, recordCalls, requirePlan, takeStock } from "./changes.ts"
import { Checks } from "./checks.ts"
import type { Job } from "./contract/plan.ts"
import { refuse } from "./error.ts"
import type { Reply } from "./events.ts"
import { currentState, record } from "./journal.ts"
import { planPath, takeInEdits } from "./plan-file.ts"
import { isProvable, isWithdrawn, nextTry, reachedLimit, spentLimit, waitLimit } from "./schedule.ts"
import { type Attempt, jobInHand, openBoxes } from "./state.ts"
import { wordOfList } from "./verdict.ts"
import { Workspace } from "./workspace/workspace.ts"

/** Enough for a model that waits for a build by asking again. */
const MOST_REPEATS = 10
const DURATION = /\d[\d.]* ?(?:[mµn]?s|sec|seconds)\b|\d\d:\d\d:\d\d[\d.]*|duration\w*:? [\d.]+/g
const LONGEST_REPLY = 8000

/** What the turn has seen so far. */
interface Seen {
  /** The running calls, each with the files that it edits unless it is a command. */
  readonly calls: Map<string, ReadonlyArray<string> | undefined>
  readonly results: Set<string>
  readonly refusedPermissions: Set<string>
  repeats: number
  lastWords: string
  heardAt: number
}

/** How a turn ends: with a reply, which spends a try, or without one, so that the schedule decides what follows. */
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
    const endCalls = Effect.andThen(takeStock(), recordCalls([]))
    const ending: Ending = yield* Effect.onExit(Effect.scoped(follow(job, attempt, seen)), () => endCalls)
    const state = yield* currentState
    const session = state.attempt?.session
    if (ending === "noReply" || !session) return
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
  Effect.catchTag("HostLost", ({ message }) => waitFor({ kind: "busy", message }, { silent: 1 })),
)

const follow = Effect.fnUntraced(function* (job: Job, attempt: Attempt, seen: Seen) {
  const agent = yield* Agent
  const state = yield* currentState
  const hasList = attempt.session?.hasList ?? !isProvable(state, job, attempt)
  const session = attempt.session?.id ?? (yield* agent.open(oneLine(job.title), hasList ? [] : ["todo"]))
  const model = attempt.effort.tries >= 2 ? state.settings.escalate : undefined
  const checklist = hasList && !attempt.session ? checklistOf(state, job) : undefined
  const queue = yield* Queue.unbounded<AgentEvent | { readonly type: "second" }>()
  const refuseWaitingCalls = Effect.map(Queue.clear(queue), (events) => {
    for (const event of events) if (event.type === "call") event.answer({ refusal: Text.OUTSIDE_A_TURN })
  })
  yield* Effect.addFinalizer(() => refuseWaitingCalls)
  yield* agent.prompt({ session, text: yield* messageFor(job, attempt, hasList), model, checklist }, (event) =>
    Queue.offerUnsafe(queue, event),
  )
  yield* record({ type: "prompted", session, hasList })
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
    const isEdited = present !== told && wordingOf(present) !== wordingOf(told)
    told = present
    if (!isEdited && event.type !== "compacted") continue
    const text = Text.jobAgain(assignmentOf(now, present, now.attempt, hasList), isEdited ? "edit" : "compaction")
    yield* agent.tell({ session, text, model })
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
      if (seen.calls.delete(event.id))
        yield* Effect.andThen(takeStock({ inTurn: true }), recordCalls([...seen.calls.values()]))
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
    case "permissionRefused":
      return void seen.refusedPermissions.add(event.text)
    case "question":
      return { question: event.text } satisfies Ending
    case "retry":
      return yield* Effect.as(waitFor(event.failure, { byHost: true }), undefined)
    case "idle":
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
  if (!(yield* isPlanStashed)) yield* takeInEdits(() => false, [])
  const now = yield* Clock.currentTimeMillis
  const silent = now - Math.max(seen.heardAt, waiting?.until ?? 0)
  if (silent < settings.silenceMinutes * 60_000) return undefined
  // One silence may be a slow start, so only a second one shows a provider that never answers.
  const kind = (yield* currentState).waitsInRow > 0 ? "unreachable" : "busy"
  const message = `No reply has come for ${duration(silent)}, so the turn is started again.`
  return yield* Effect.as(waitFor({ kind, message, retryAt: now }, { silent }), "noReply" as const)
})

/** Lets a call of the model's start, unless it would edit the plan or a file outside the project. */
const admit = Effect.fnUntraced(function* ({ id, files, answer }: Extract<AgentEvent, { type: "call" }>, seen: Seen) {
  const { root } = yield* Workspace
  const agent = yield* Agent
  const problem = yield* takeStock({ inTurn: true })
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
  answer({ env: { GIT_TRACE: yield* gitTrace } })
})

/** Records a wait for the provider, or ends the run if waiting cannot help. */
const waitFor = Effect.fnUntraced(function* (failure: Failure, { silent = 0, byHost = false } = {}) {
  const state = yield* currentState
  const cause = shorten((yield* Checks).mask(oneLine(failure.message)), 400)
  if (failure.kind === "misconfigured" || (failure.kind === "unreachable" && !state.hasAnswered))
    return yield* refuse(
      `${cause} Check the model, which the host's \`models\` must list, its address and its key. The same command goes on.`,
    )
  const now = yield* Clock.currentTimeMillis
  const until =
    failure.retryAt !== undefined && (byHost || silent > 0)
      ? failure.retryAt
      : Math.max(failure.retryAt ?? 0, nextTry(state, now))
  yield* record({ type: "waiting", cause, until, silent, byHost })
})

const messageFor = Effect.fnUntraced(function* (job: Job, attempt: Attempt, hasList: boolean) {
  const state = yield* currentState
  if (attempt.session && attempt.isPrompted) return Text.GO_ON
  if (attempt.session && attempt.retries.length > 0) return Text.tryAgain(shortfallOf(state, attempt))
  const missing = attempt.earlierChanges.filter(({ path }) => !attempt.changes.some((change) => change.path === path))
  if (attempt.session) return Text.answered(job.answers.at(-1) ?? "", missing.length === 0)
  const agent = yield* Agent
  const { mask } = yield* Checks
  const mayRead = (path: string): boolean => path !== planPath(state) && agent.allows("read", path)
  const files = namedFiles(job, (yield* Workspace).folder, mayRead).filter(({ text }) => mask(text) === text)
  return Text.assignment({ ...assignmentOf(state, job, attempt, hasList), files })
})

function wordingOf({ boxes }: Job): string {
  return JSON.stringify(boxes.map(({ content, details, note, checks }) => [content, details, note, checks]))
}
