// What the user can ask of a plan's runs from an interface: to write the plan, to start or stop a run, and to answer it.
import { lstatSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { isAtWork } from "#core/host/view"
import { Refusal } from "#core/input/refusal"
import { same } from "#core/list/same"
import { answerQuestion } from "#core/user/actions"
import { type CommandError, orFail, refuse } from "#runner/error"
import { type FoundRun, findRun } from "#runner/remote/find-run"
import { type Afterwards, hasPlanned, type LaunchRequest, launches, startCommand } from "#runner/remote/launch"
import { previewOf, stopRun, writeAnswer } from "#runner/remote/steer"
import { DEFAULTS } from "#runner/state"
import type { Question, RunRequest } from "../protocol.ts"
import type { Edge } from "./edge.ts"

type PlanRequest = Extract<RunRequest, { action: "plan" }>

const DEFAULT_PLAN = "TODO.md"
const MAIN = join(import.meta.dirname, "../command/main.ts")

/** Returns a preview, if that is what was asked for. */
export const carryOut = Effect.fn("RunRequests.carryOut")(
  function* (edge: Edge, { session, undoneAt, undoneFrom }: Question, request: RunRequest) {
    const about = { session, undoneAt, undoneFrom }
    const { list = [], file } = yield* answerQuestion(about)
    const shown = yield* findRun(edge.directory, session, { list, file })
    if (request.action === "stop") return yield* stopRun(shown)
    if (request.action === "answer") return yield* writeAnswer(shown, request.text, request.question)
    yield* refuseIfAtWork(shown)
    if (request.action === "plan" && request.goal !== "") return yield* draft(edge, session, request)
    const homePlan = session === undefined ? shown?.view.file : undefined
    return yield* useExistingPlan(edge.directory, about, request, file, homePlan)
  },
  (work) => Effect.catchTag(work, "CommandError", ({ message }) => new Refusal({ message })),
)

/** The new plan is linked once it is written. Nobody is asked meanwhile, so the command runs none of its checks. */
function draft(edge: Edge, session: string | undefined, request: PlanRequest): Effect.Effect<undefined, CommandError> {
  const { directory } = edge
  const file = freeName(directory)
  return launch(session, { ...request, command: "plan", directory, file }, async (exitCode) => {
    if (!hasPlanned(exitCode)) return
    const linked = await edge.attempt(answerQuestion({ session, edit: { action: "link", file } }))
    if (Result.isFailure(linked)) edge.report(`${file} is written, but was not linked. ${linked.failure.message}`)
  })
}

/** `homePlan` is the plan whose last run the home screen shows. */
const useExistingPlan = Effect.fnUntraced(function* (
  directory: string,
  about: Question,
  request: Extract<RunRequest, { action: "plan" | "preview" | "start" }>,
  linked: string | undefined,
  homePlan: string | undefined,
) {
  const file = request.action === "start" ? request.file : (linked ?? homePlan ?? DEFAULT_PLAN)
  if (!exists(directory, file)) return yield* refuse(`There is no ${file}. /todos plan GOAL writes a plan.`)
  const preview = yield* previewOf(directory, file)
  if (request.action === "start" && !same(preview.commands, request.commands))
    return yield* refuse(`The commands in ${file} have changed. Press esc, and type /todos run again.`)
  // A run that was started elsewhere shows in a session once its plan is linked.
  const other = yield* findRun(directory, about.session ?? "", { list: [], file })
  if (linked !== file && (request.action !== "preview" || isAtWork(other?.view)))
    yield* answerQuestion({ ...about, edit: { action: "link", file } })
  yield* refuseIfAtWork(other)
  const dropsFlags = !same(other?.state?.settings ?? DEFAULTS, DEFAULTS)
  if (request.action === "preview") return { ...preview, ...(dropsFlags && { dropsFlags }) }
  const command = request.action === "plan" ? "plan" : "run"
  return yield* launch(about.session, { command, directory, file, model: request.model })
})

function refuseIfAtWork(found: FoundRun | undefined): Effect.Effect<void, CommandError> {
  return found && isAtWork(found.view) ? refuse(`${found.view.title}. Wait for it, or type /todos stop.`) : Effect.void
}

const launch = Effect.fnUntraced(function* (
  session: string | undefined,
  request: LaunchRequest,
  afterwards?: Afterwards,
) {
  if (session === undefined) return yield* refuse("A plan is written or run from a session.")
  if (!process.versions.bun) return yield* refuse("This server cannot start a run. Use opencode-todo in a shell.")
  yield* orFail("opencode-todo cannot be started", () => startCommand(MAIN, session, request, afterwards))
})

function exists(directory: string, file: string): boolean {
  return lstatSync(resolve(directory, file), { throwIfNoEntry: false }) !== undefined
}

/** Returns a name that no file has, and under which no other session is having a plan written. */
function freeName(directory: string, number = 1): string {
  const file = number === 1 ? DEFAULT_PLAN : `TODO-${number}.md`
  const isPromised = [...launches.values()].some((one) => !one.end && one.directory === directory && one.file === file)
  return isPromised || exists(directory, file) ? freeName(directory, number + 1) : file
}
