// A run: it asks the schedule what is next, and does that, until the schedule says that it is over.
import { relative } from "node:path"
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { realPath } from "#core/paths"
import type { HostLost } from "./agent/agent.ts"
import { Agent } from "./agent/agent.ts"
import { begin, check } from "./attempt.ts"
import { recordCalls, requirePlan, takeStock } from "./changes.ts"
import type { Checks } from "./checks.ts"
import { runChecks } from "./checks.ts"
import type { CommandError } from "./error.ts"
import { refuse } from "./error.ts"
import { type EventOf, failures, type Settings } from "./events.ts"
import { currentState, Journal, record } from "./journal.ts"
import { planEvent, planPath, writeTicks } from "./plan-file.ts"
import { restore } from "./restore.ts"
import { type Action, brokenBoxes, checksOfPlan, nextAction } from "./schedule.ts"
import { bringBack, putAside, settle } from "./settle.ts"
import { shownPaths } from "./state.ts"
import { takeTurn } from "./turn.ts"
import { describeFailure } from "./views/rows.ts"
import { LARGEST_FILE } from "./workspace/checkpoints.ts"
import { Workspace } from "./workspace/workspace.ts"

export type Ending = Pick<EventOf<"ended">, "exitCode" | "message">

export interface RunRequest {
  readonly file: string
  readonly settings: Settings
  /** The user has looked at what the last run held. */
  readonly accept: boolean
  /** Is done first, as part of the run, so that its failure is recorded like any other. */
  readonly prepare?: Effect.Effect<void, CommandError | HostLost, Agent | Checks | Journal | Workspace | Scope.Scope>
  /** Succeeds when the user stops the run. */
  readonly interruption: Effect.Effect<Ending>
}

/** However the run ends, the plan and the user's work are restored, and the journal says how far it came. */
export const runPlan = Effect.fn("Run.runPlan")(function* (request: RunRequest) {
  yield* start(request)
  const asEnding = (cause: Cause.Cause<unknown>): Effect.Effect<Ending> =>
    Effect.succeed({ exitCode: 2, message: (Cause.squash(cause) as Error).message })
  const ending = yield* Effect.catchCause(Effect.raceFirst(work(request), request.interruption), asEnding)
  const tidyUp = Effect.gen(function* () {
    const { attempt, calls } = yield* currentState
    if (attempt && !calls) yield* Effect.ignore(restore)
    yield* record({ type: "ended", ...ending })
    return ending
  })
  return yield* Effect.catchCause(tidyUp, (cause) => (ending.exitCode === 2 ? Effect.succeed(ending) : asEnding(cause)))
})

const start = Effect.fnUntraced(function* ({ file, settings }: RunRequest) {
  const workspace = yield* Workspace
  const { folder, root, hasCheckpoints } = workspace
  const last = yield* currentState
  if (last.attempt && last.start?.folder !== folder)
    return yield* refuse(
      `The last run of this plan stopped in the middle of an item, in ${last.start?.folder}. Start it there.`,
    )
  const branch = settings.commit ? yield* workspace.branch : undefined
  yield* record({
    type: "started",
    pid: process.pid,
    file: relative(folder, realPath(file)),
    folder,
    root,
    branch,
    settings,
    hasCheckpoints,
  })
})

const work = Effect.fnUntraced(function* ({ accept, prepare }: RunRequest) {
  if (prepare) yield* prepare
  yield* recover
  yield* requirePlan
  const state = yield* currentState
  if (accept && state.plan.held.length > 0) yield* record(planEvent(state, state.known.source, "acceptAll"))
  while (true) {
    yield* requirePlan
    const action = nextAction(yield* currentState, yield* Clock.currentTimeMillis)
    if (action.type === "end") return { exitCode: action.exitCode, message: action.message } satisfies Ending
    yield* perform(action)
  }
}, Effect.scoped)

/** Completes what a run that was killed had under way, and takes the first checkpoint. */
const recover = Effect.gen(function* () {
  const { checkpoints } = yield* Workspace
  const last = yield* currentState
  yield* record({ type: "busy", doing: "taking a checkpoint" })
  if (!last.attempt) yield* Effect.andThen(checkpoints.startAfresh, checkpoints.fixScope(planPath(last)))
  yield* checkpoints.apply(last.moves)
  yield* takeStock({ callsEnded: (yield* Journal).lastAlive })
  yield* recordCalls([])
  const state = yield* currentState
  const names = shownPaths(
    state,
    [...checkpoints.leftOut].map((path) => ({ path })),
  )
  const limit = `larger than ${LARGEST_FILE / 1e6} MB, unreadable or not named in UTF-8`
  if (names.length > 0)
    yield* record({ type: "notice", text: `No checkpoint holds these files, which are ${limit}: ${names}.` })
})

const perform = Effect.fnUntraced(function* (action: Exclude<Action, { type: "end" }>) {
  switch (action.type) {
    case "record":
      return yield* record(action.event)
    case "mark":
      return yield* writeTicks
    case "survey":
      return yield* survey
    case "begin":
      return yield* Effect.andThen(connect, begin(action.job))
    case "wait":
      // The plan is looked at in between, so that an edit counts at once.
      return yield* Effect.sleep(Math.min(action.milliseconds, 5000))
    case "turn":
      return yield* Effect.andThen(connect, takeTurn(action.job, action.attempt))
    case "check":
      return yield* check(action.job)
    case "putAside":
      return yield* putAside
    case "bringBack":
      return yield* bringBack(action.changes)
    case "settle":
      return yield* settle(action.decision)
  }
})

const connect = Agent.use((agent) =>
  agent.connect((text) => record(text ? { type: "notice", text } : { type: "busy", doing: "starting OpenCode" })),
)

const survey = Effect.gen(function* () {
  const state = yield* currentState
  const commands = checksOfPlan(state)
  if (commands.length > 0)
    yield* record({
      type: "busy",
      doing: state.survey ? "running every check again" : "running the checks of earlier work",
    })
  const results = yield* runChecks(commands, (yield* Workspace).folder)
  yield* record({ type: "surveyed", results, reopen: brokenBoxes(state, results) })
  for (const guard of state.survey ? [] : failures(results, state.settings.verify)) {
    const then =
      guard.exit === null ? "It runs again only at the end." : "It is asked for once it has passed, and at the end."
    yield* record({ type: "notice", text: `--verify fails before any work: ${describeFailure(guard)}. ${then}` })
  }
})
