// One job, in a fresh session: the checks run before it and after each try, and they decide what the model cannot.
import { relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { changedSince, takeFingerprint } from "#core/checks/fingerprint"
import type { FileItem } from "#core/list/file-item"
import { samePath } from "#core/paths"
import { assignment, type EarlierJob, tryAgain } from "#core/text/run"
import type { RunRequest } from "../arguments.ts"
import type { CommandError } from "../error.ts"
import { describeFailure, failures, runChecks } from "../plan/checks.ts"
import type { Boxes } from "../plan/plan.ts"
import type { Job } from "./jobs.ts"
import type { OpenCode } from "./opencode.ts"
import { isDone, type Outcome } from "./outcome.ts"
import type { PlanFile } from "./plan-file.ts"
import type { Progress } from "./progress.ts"
import { blockedNotes, listOfSession, tickedInList, uncovered } from "./ticks.ts"
import { takeTurn } from "./turn.ts"

export interface Run {
  readonly request: RunRequest
  readonly file: PlanFile
  readonly outcomes: ReadonlyArray<Outcome>
  readonly progress: Progress
  /** Notes the ticks so far for the next run, in case this one is killed. */
  keepCopy(): Effect.Effect<void, CommandError>
}

const CIRCLED = "The model kept repeating its calls, and was stopped"
const FALSE_TICK = "The model ticked it, but its check does not pass"

export const workOn = Effect.fn("Command.workOn")(function* (run: Run, host: OpenCode, outcome: Outcome) {
  const start = Date.now()
  const before = failures(yield* runChecks(outcome.job.checks, run.request.timeout))
  // Mending what an unfinished job broke proves nothing about this one.
  const inherited = run.outcomes.flatMap(({ failed }) => failed.map(({ command }) => command))
  const proofs = before.flatMap(({ command }) => (inherited.includes(command) ? [] : [command]))
  const fingerprint = yield* Effect.promise(() => takeFingerprint(process.cwd()))
  const takeStock = Effect.promise(async () => {
    const changed = fingerprint ? await changedSince(fingerprint) : []
    outcome.files = changed
      .flatMap((path) => (samePath(path, resolve(run.file.path)) ? [] : [relative("", path)]))
      .sort()
    outcome.milliseconds = Date.now() - start
  })
  yield* Effect.ensuring(tryUntilDone(run, host, outcome, proofs), takeStock)
})

const tryUntilDone = Effect.fnUntraced(function* (
  { request, file, outcomes, progress }: Run,
  host: OpenCode,
  outcome: Outcome,
  proofs: ReadonlyArray<string>,
): Effect.fn.Return<void, CommandError> {
  const { job, session } = outcome
  const deadline = Date.now() + request.minutes * 60_000
  const isProved = (box: FileItem): boolean => [...box.checks, ...request.verify].some((one) => proofs.includes(one))
  const openUnless = (counts: (box: FileItem) => boolean): Boxes => uncovered(file.contract, job.open, counts)
  const tickedInFile: Array<FileItem> = []
  const isProvable = openUnless(isProved).length === 0
  let prompt = assignment({ ...job, file: file.path, earlier: earlierJobs(outcomes, outcome), isProvable })

  while (true) {
    outcome.reasons = ["The run ended while it was being worked on."]
    const onTool = (tool: string): void => progress.status(`try ${outcome.tries + 1}: ${tool}`)
    onTool("starting")
    const cut = yield* takeTurn(host, session, { prompt, limit: deadline - Date.now(), onTool })
    outcome.tries++
    tickedInFile.push(...(yield* file.writeBoxes()))
    progress.status("running its checks")
    outcome.failed = failures(yield* runChecks(job.checks, request.timeout))
    const list = yield* listOfSession(session.id)
    const said = new Set([...tickedInFile, ...tickedInList(job.boxes, list)])
    const unticked = openUnless((box) => said.has(box) || isProved(box))
    const shortfalls = outcome.failed.map(describeFailure).concat(notTicked(job, unticked) ?? [])
    if (shortfalls.length === 0) return void Object.assign(outcome, success(job, isProvable))

    const isOutOfTime = cut === "time" || Date.now() >= deadline
    const ending = isOutOfTime ? ["It ran out of time"] : cut ? [CIRCLED] : []
    progress.line(`  try ${outcome.tries}: ${[...ending, ...(isOutOfTime ? [] : shortfalls)].join(". ")}`)
    if (isOutOfTime || outcome.tries >= request.tries) {
      const unsaid = openUnless((box) => said.has(box))
      const word = notTicked(job, unsaid) ?? FALSE_TICK
      const reasons = [...ending, word].map((sentence) => `${sentence}.`).concat(blockedNotes(list))
      return void Object.assign(outcome, { state: "blocked", reasons })
    }
    prompt = tryAgain({
      hasCircled: cut === "circles",
      failed: outcome.failed,
      unticked: unticked.map((box) => box.content),
      refused: [...session.refused],
    })
  }
})

function notTicked({ title }: Job, [first, ...others]: Boxes): string | undefined {
  if (!first) return undefined
  const more = others.length > 0 ? ` and ${others.length} more` : ""
  return `The model did not tick ${first.content === title ? "it" : `"${first.content}"`}${more}`
}

function success({ checks }: Job, isAllProved: boolean): Pick<Outcome, "state" | "reasons"> {
  if (checks.length === 0) return { state: "ticked", reasons: ["It has no check, so this is the model's word."] }
  const reason = isAllProved
    ? "Its check failed before, and passes now."
    : "The model ticked it, and its checks pass. They alone did not prove it."
  return { state: "verified", reasons: [reason] }
}

function earlierJobs(outcomes: ReadonlyArray<Outcome>, current: Outcome): ReadonlyArray<EarlierJob> {
  return outcomes
    .slice(0, outcomes.indexOf(current))
    .filter((outcome) => isDone(outcome) || outcome.tries > 0)
    .map((outcome) => ({ title: outcome.job.title, isDone: isDone(outcome), files: outcome.files }))
}
