// `opencode-todo run`: from the request to the report. However the run ends, the report says how far it came.
import { constants } from "node:os"
import { isatty } from "node:tty"
import * as Effect from "effect/Effect"
import type { Checklist } from "#core/files/checklist-file"
import type { Answer } from "../answer.ts"
import type { RunRequest } from "../arguments.ts"
import type { CommandError } from "../error.ts"
import { describeFailure } from "../plan/checks.ts"
import { loadPlan, NOTHING_PROVED, skippedWarnings } from "../plan/plan.ts"
import { endLeftoversOnClose } from "../plan/process.ts"
import { requireCleanTree, revertReport } from "./commits.ts"
import { jobsOf } from "./jobs.ts"
import { keepCopy, lockPlan, recoverFromKill } from "./lock.ts"
import { checkAgain, dryRun, inOrder, workThrough } from "./loop.ts"
import { findOpenCode } from "./opencode.ts"
import { isDone, outcomeAtStart } from "./outcome.ts"
import { PlanFile } from "./plan-file.ts"
import { Progress } from "./progress.ts"
import { toMarkdownReport, toPlain, writeReport } from "./report.ts"
import type { Run } from "./work.ts"

interface Ending {
  readonly exitCode: number
  readonly remarks: ReadonlyArray<string>
}

export const runPlan = Effect.fn("Command.runPlan")(function* (request: RunRequest) {
  if (request.dryRun) return preview(request, yield* loadPlan(request.file))
  // The plan is read again under the lock, or another run might tick a box in between.
  const copy = yield* Effect.andThen(loadPlan(request.file), lockPlan(request.file))
  const progress = new Progress()
  for (const line of yield* recoverFromKill(request.file, copy)) progress.line(line)
  const plan = yield* loadPlan(request.file)
  const { file, outcomes } = atStart(request, plan)
  const run: Run = { request, file, outcomes, progress, keepCopy: () => keepCopy(copy, plan, file.ticked) }

  if (request.commit) yield* requireCleanTree(request.report)
  const host = inOrder(run).length > 0 ? yield* findOpenCode(request) : undefined
  yield* run.keepCopy()
  // An old report must not pass for this run's, and a path that cannot be written should not be found out at the end.
  // This comes after all else that can refuse the run, so that a refusal loses nothing.
  yield* writeReport(request, "")
  if (request.commit && request.report) yield* revertReport(request.report)
  for (const warning of [...skippedWarnings(file.path, plan), ...unproved(outcomes)]) progress.line(warning)
  yield* endLeftoversOnClose

  const finish = Effect.gen(function* (): Effect.fn.Return<Ending, CommandError> {
    if (host) yield* workThrough(run, host)
    const failed = yield* checkAgain(run)
    const ofNoJob = failed.filter(({ command }) => !outcomes.some(({ job }) => job.checks.includes(command)))
    const remarks = ofNoJob.map((check) => `The check of an optional item fails: ${describeFailure(check)}.`)
    return { exitCode: failed.length === 0 && outcomes.every(isDone) ? 0 : 1, remarks }
  })
  const ending = yield* Effect.raceFirst(finish, yield* interruption).pipe(
    Effect.catch(({ message }) => Effect.succeed({ exitCode: 2, remarks: [message] })),
    Effect.ensuring(Effect.sync(() => progress.clear())),
  )

  const { losses, additions } = file.edits()
  const advice = `${file.path} was edited during the run. Look at it before you run it again:`
  const edits = [...losses, ...additions].map((edit) => `- ${edit}`)
  const remarks = [...(edits.length > 0 ? [advice, ...edits] : []), ...unproved(outcomes)]
  yield* writeReport(request, toMarkdownReport(file.path, outcomes, [...ending.remarks, ...remarks]))
  progress.line("")
  const exitCode = ending.exitCode || (losses.length > 0 ? 1 : 0)
  return { output: toPlain(outcomes, remarks), warnings: ending.remarks, exitCode } satisfies Answer
}, Effect.scoped)

function atStart(request: RunRequest, plan: Checklist): Pick<Run, "file" | "outcomes"> {
  return { file: new PlanFile(request.file, plan.items), outcomes: jobsOf(plan, request).map(outcomeAtStart) }
}

function preview(request: RunRequest, plan: Checklist): Answer {
  const run = { request, ...atStart(request, plan) }
  const warnings = [...skippedWarnings(request.file, plan), ...unproved(run.outcomes)]
  return { output: dryRun(run), warnings, exitCode: 0 }
}

function unproved(outcomes: Run["outcomes"]): ReadonlyArray<string> {
  return outcomes.some(({ job }) => job.checks.length > 0) ? [] : [NOTHING_PROVED]
}

/** The handlers stay until the run has tidied up, so that a second Ctrl-C does not cut that short. */
const interruption = Effect.gen(function* () {
  const { promise, resolve } = Promise.withResolvers<Ending>()
  const remarks = ["The run was interrupted. The same command goes on from the open boxes."]
  // A run under `nohup` must outlast a hangup. That cannot be asked of the system here, but such a run has no terminal.
  const hasTerminal = isatty(0) || isatty(2)
  // The channel that closes is that of the launcher, if that was killed.
  for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"] as const) {
    const exitCode = 128 + constants.signals[event === "disconnect" ? "SIGHUP" : event]
    const stop = (): void => {
      if (event !== "SIGHUP" || hasTerminal) resolve({ exitCode, remarks })
    }
    process.on(event, stop)
    yield* Effect.addFinalizer(() => Effect.sync(() => process.off(event, stop)))
  }
  return Effect.promise(() => promise)
})
