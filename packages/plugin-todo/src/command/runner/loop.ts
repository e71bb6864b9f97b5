// The order of a run: each job that may start, one after another, and at the end every check once more.
import * as Effect from "effect/Effect"
import { plural } from "#core/describe"
import { oneLine } from "#core/list/plain"
import { failures, runChecks } from "../plan/checks.ts"
import { checksOf, isRequired, lineage } from "../plan/plan.ts"
import { commitAll, stashAll } from "./commits.ts"
import type { OpenCode } from "./opencode.ts"
import { isDone, type Outcome } from "./outcome.ts"
import { type Run, workOn } from "./work.ts"

/** The jobs that can be started, in the order in which they would be if all went well. */
export function inOrder({ file, outcomes }: Pick<Run, "file" | "outcomes">): ReadonlyArray<Outcome> {
  const [order, ticked] = [new Set<Outcome>(), new Set(file.ticked)]
  const isReady = (outcome: Outcome): boolean =>
    outcome.state === "open" && !order.has(outcome) && outcome.job.awaits.every((box) => ticked.has(box))
  for (let next = outcomes.find(isReady); next; next = outcomes.find(isReady)) {
    order.add(next)
    for (const box of next.job.boxes) ticked.add(box)
  }
  return [...order]
}

export function dryRun(run: Pick<Run, "request" | "file" | "outcomes">): string {
  const order = inOrder(run)
  const started = order.flatMap(({ job }, position) => [
    `${position + 1}. ${oneLine(job.title)}`,
    ...job.checks.map((command) => `   $ ${oneLine(command)}`),
  ])
  const { contract } = run.file
  const all = contract.flatMap((box) => checksOf(contract, box, run.request.verify))
  const others = [...new Set(all).difference(new Set(order.flatMap(({ job }) => job.checks)))]
  const atEnd = others.length > 0 ? ["At the end, also", ...others.map((command) => `   $ ${oneLine(command)}`)] : []
  return [...(order.length > 0 ? started : ["No item can be started."]), ...atEnd].join("\n")
}

export const workThrough = Effect.fnUntraced(function* (run: Run, host: OpenCode) {
  const { request, file, progress } = run
  const order = inOrder(run)
  progress.line(`${file.path}: ${plural(order.length, "item")} to do, with ${host.name}`)
  for (const [position, outcome] of order.entries()) {
    if (!outcome.job.awaits.every((box) => file.ticked.has(box))) continue
    progress.line(`[${position + 1}/${order.length}] ${outcome.job.title}`)
    progress.status("running its checks")
    yield* Effect.onExit(workOn(run, host, outcome), () => settle(run, outcome))
    progress.line(`  ${outcome.state}`)
    const checks = outcome.job.checks.map((command) => `Passed: ${command}`)
    if (request.commit && isDone(outcome)) yield* commitAll(outcome.job.title, [...outcome.reasons, ...checks])
  }
})

/** Also after an interrupt or an error, which may have come before the model's own ticks were taken back. */
const settle = Effect.fnUntraced(function* ({ request, file, keepCopy }: Run, outcome: Outcome) {
  if (isDone(outcome)) for (const box of outcome.job.boxes) file.ticked.add(box)
  yield* Effect.andThen(keepCopy(), file.writeBoxes())
  if (!request.commit || isDone(outcome) || !(yield* stashAll(outcome.job.title))) return
  outcome.reasons = [...outcome.reasons, "What it left uncommitted is in git's stash."]
  // The plan is now as it was last committed, and the model may have committed a tick.
  const takenBack = yield* file.writeBoxes()
  if (takenBack.length > 0) yield* commitAll(`Reopen: ${outcome.job.title}`, [])
})

/**
 * Opens each ticked box whose own check now fails. A check that an open box has too may be failing for that one's sake,
 * and so may one that every item has, so those open nothing. Gives the checks that failed.
 */
export const checkAgain = Effect.fnUntraced(function* ({ request, file, outcomes, progress }: Run) {
  const { contract, ticked } = file
  const commands = contract.flatMap((box) => checksOf(contract, box, request.verify))
  if (commands.length > 0) progress.line("Running every check again")
  progress.status("checking")
  const failed = failures(yield* runChecks(commands, request.timeout))
  const awaited = new Set(contract.flatMap((box) => (ticked.has(box) ? [] : checksOf(contract, box, []))))
  const broken = [...ticked].filter((box) => failures(failed, box.checks).some(({ command }) => !awaited.has(command)))
  const opened = broken.flatMap((box) => (isRequired(contract, box) ? lineage(contract, box) : [box]))
  for (const box of opened) ticked.delete(box)
  yield* file.writeBoxes()

  for (const outcome of outcomes) {
    const { job, state } = outcome
    const waitsFor = job.awaits.find((box) => !ticked.has(box))
    if (state === "open" && waitsFor) outcome.reasons = [`It waits for "${waitsFor.content}".`]
    if (!isDone(outcome) || failures(failed, job.checks).length === 0) continue
    const isReopened = job.boxes.some((box) => !ticked.has(box))
    outcome.state = isReopened ? "reopened" : "failing"
    outcome.reasons = [
      isReopened
        ? "It was ticked, but its check now fails."
        : "It stays ticked, since the check that now fails is not its alone.",
    ]
    outcome.failed = failures(failed, job.checks)
  }
  if (request.commit && broken.length > 0)
    yield* commitAll(
      "Reopen the items whose checks fail",
      broken.map(({ content }) => `- ${content}`),
    )
  return failed
})
