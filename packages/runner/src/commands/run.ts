// `opencode-todo run`: from the options to the runner's services, and from its events to the screen.
import { spawn } from "node:child_process"
import { accessSync, constants, existsSync, statSync, writeFileSync } from "node:fs"
import { dirname, relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import * as Struct from "effect/Struct"
import type { Checklist } from "#core/files/checklist-file"
import { oneLine } from "#core/list/plain"
import { boxesNamed } from "#core/markdown/order"
import { realPath } from "#core/paths"
import { hostedAgent } from "../agent/hosted.ts"
import type { FindHost } from "../agent/server.ts"
import { requirePlan } from "../changes.ts"
import { Checks } from "../checks.ts"
import { orFail, refuse } from "../error.ts"
import type { Event, Settings } from "../events.ts"
import {
  checkpointsIn,
  folderFor,
  Journal,
  journalIn,
  latestFolder,
  lock,
  type Observer,
  readJournal,
  record,
  rememberRun,
} from "../journal.ts"
import { linkTo } from "../link.ts"
import { loadPlan, planEvent, planPath } from "../plan-file.ts"
import { guardProcesses } from "../processes.ts"
import { runPlan } from "../run.ts"
import { checksOfPlan } from "../schedule.ts"
import { fold, INITIAL, type State } from "../state.ts"
import { activityOf, plannedOrder, progressLines, publicEvents } from "../views/progress.ts"
import { markdownReport, plainReport } from "../views/report.ts"
import { remarksOf, skippedWarnings } from "../views/rows.ts"
import { Workspace } from "../workspace/workspace.ts"
import { followEdits, isSetUp, openWorktree, setUpWorktree, worktreeHome, worktreeVariables } from "../worktree.ts"
import { type Answer, printableJSON, showProgress, watchSignals } from "./terminal.ts"

interface RunOptions
  extends Pick<Settings, "by" | "tries" | "minutes" | "steps" | "maxCost" | "maxTokens" | "escalate"> {
  readonly verify?: ReadonlyArray<string>
  readonly only?: ReadonlyArray<string>
  readonly timeout: number
  readonly silence: number
  readonly wait: number
  readonly dryRun?: boolean
  readonly commit?: boolean
  readonly worktree?: boolean
  readonly setup?: string
  readonly accept?: boolean
  readonly report?: string
  readonly notify?: string
  readonly json?: boolean
}

const INTERRUPTED = "The run was interrupted. The next run goes on from where it was."
const CANNOT_REPORT = "The report cannot be written"
const NOTIFY_LIMIT = 30_000

export const run = Effect.fn("Command.run")(function* (given: string, options: RunOptions, findHost: FindHost) {
  const settings = settingsOf(options)
  // If a killed run's model has destroyed the plan, its journal brings it back.
  const read = yield* Effect.result(loadPlan(given))
  if (Result.isFailure(read) && (options.dryRun || options.worktree || !(yield* wasKilledInACommand(given))))
    return yield* read.failure
  const plan = Result.getOrUndefined(read)
  yield* refuseBadOptions(given, plan, options)
  const fresh = withPlan({ ...INITIAL, file: relative("", resolve(given)), settings }, plan?.source ?? "", "trust")
  if (options.dryRun) return yield* dryRun(given, fresh, options)

  const home = yield* options.worktree ? worktreeHome(given) : folderFor(given)
  yield* lock(home, given)
  yield* guardProcesses(journalIn(home))
  const signal = yield* watchSignals
  const progress = yield* showProgress
  for (const warning of skippedWarnings(given, fresh.plan)) progress.line(warning)
  const origin = { folder: realPath(process.cwd()), env: { ...process.env } }
  const worktree = options.worktree ? yield* openWorktree(home, origin.folder, given) : undefined
  const { folder, file } = worktree ?? { folder: origin.folder, file: given }
  if (worktree) {
    Object.assign(process.env, worktreeVariables(worktree))
    progress.line(`Working in ${folder}`)
  }

  let state = INITIAL
  const observe: Observer = (event, now, before) => {
    state = now
    for (const line of progressLines(event, now, before)) progress.line(line)
    progress.status(() => activityOf(now, Date.now()))
    for (const one of options.json || options.notify ? publicEvents(event, now, before) : [])
      announce(one, options, origin.env)
  }
  const services = Layer.mergeAll(
    Journal.layer(home, observe),
    Workspace.layer(folder, checkpointsIn(home), settings.commit),
    hostedAgent(findHost(folder), folder, () => planPath(state)),
  ).pipe(Layer.provideMerge(Checks.layer(options.timeout * 1000, origin.folder)))
  const interruption = Effect.map(signal, (exitCode) => ({ exitCode, message: INTERRUPTED }))
  const checks = [...fresh.plan.jobs.flatMap((job) => job.checks), ...settings.verify]
  const prepare =
    worktree &&
    Effect.gen(function* () {
      if (!isSetUp(home)) {
        // The plan is read first, so that the report and `status` have its items if the set-up fails.
        yield* Effect.andThen(requirePlan, record({ type: "busy", doing: "setting the worktree up" }))
        yield* setUpWorktree(worktree, { home, command: options.setup, checks, origin, say: progress.line })
      }
      yield* followEdits(home, given, worktree, progress.line)
    })
  const request = { file, settings, accept: options.accept === true, prepare, interruption }
  const ending = yield* Effect.andThen(rememberRun(origin.folder, home), runPlan(request)).pipe(
    Effect.provide(services),
  )

  // The journal may be what could not be written.
  const ended = fold(state, { type: "ended", time: state.time, ...ending })
  const hasReport = state.plan.boxes.length > 0
  const problem = options.report && hasReport ? writeReport(options.report, ended) : undefined
  progress.line("")
  const output = options.json || !hasReport ? "" : plainReport(ended, given)
  const warnings = [ending.message, problem].flatMap((one) => one ?? [])
  return { output, warnings, exitCode: problem ? 2 : ending.exitCode } satisfies Answer
}, Effect.scoped)

/** Returns the problem if it fails, so that the report is still printed. */
function writeReport(path: string, state: State): string | undefined {
  const written = Result.try(() => writeFileSync(path, markdownReport(state)))
  return Result.isFailure(written) ? `${CANNOT_REPORT}: ${(written.failure as Error).message}` : undefined
}

function settingsOf(options: RunOptions): Settings {
  return {
    ...Struct.pick(options, ["by", "tries", "steps", "minutes", "maxCost", "maxTokens", "escalate"]),
    verify: options.verify ?? [],
    only: options.only ?? [],
    commit: options.commit === true || options.worktree === true,
    silenceMinutes: options.silence,
    waitHours: options.wait,
  }
}

const refuseBadOptions = Effect.fnUntraced(function* (file: string, plan: Checklist | undefined, options: RunOptions) {
  const { report, only = [] } = options
  if (options.setup !== undefined && !options.worktree)
    return yield* refuse("--setup prepares a worktree, so it needs --worktree.")
  if (options.escalate !== undefined && options.tries < 3)
    return yield* refuse("--escalate names the model of the third try, so it needs --tries 3 or more.")
  const unknown = plan && only.find((name) => boxesNamed(plan.items, name).length === 0)
  if (unknown)
    return yield* refuse(`--only is '${unknown}', but ${file} has no item with that label, and no such heading.`)
  if (options.dryRun) return
  if (plan && !options.worktree) yield* orFail(`${file} cannot be ticked`, () => accessSync(file, constants.W_OK))
  if (report === undefined) return
  const existing = statSync(report, { throwIfNoEntry: false })
  const { ino, dev } = statSync(file, { throwIfNoEntry: false }) ?? {}
  if (existing && existing.ino === ino && existing.dev === dev) return yield* refuse("--report names the plan itself.")
  if (existing?.isDirectory()) return yield* refuse(`${CANNOT_REPORT}: ${report} is a folder.`)
  yield* orFail(CANNOT_REPORT, () => accessSync(existing ? report : dirname(report), constants.W_OK))
})

const wasKilledInACommand = Effect.fnUntraced(function* (file: string) {
  const folder = latestFolder(file)
  return folder !== undefined && (yield* readJournal(folder)).state.calls?.hasCommand === true
})

function withPlan(state: State, source: string, news: Parameters<typeof planEvent>[2]): State {
  return fold(state, { ...planEvent(state, source, news), time: 0 } as Event)
}

/** `fresh` is the state of a first run. What an earlier run holds for `--accept` is left out, as a real run leaves it. */
const dryRun = Effect.fnUntraced(function* (file: string, fresh: State, { worktree, accept }: RunOptions) {
  const home = linkTo(file, worktree ? "worktree" : "plan")
  const { plan, nextId, calls } = existsSync(journalIn(home)) ? (yield* readJournal(home)).state : INITIAL
  const news = accept ? "acceptAll" : calls?.hasCommand ? "hold" : "trust"
  const state = withPlan({ ...fresh, plan, nextId }, fresh.plan.source, news)
  return { output: describeOrder(state), warnings: remarksOf(state), exitCode: 0 } satisfies Answer
})

function describeOrder(state: State): string {
  const order = plannedOrder(state)
  const command = (check: string): string => `   $ ${oneLine(check)}`
  const checksOf = (checks: ReadonlyArray<string>) => new Set([...checks, ...state.settings.verify])
  const started = order.flatMap((job, position) => [
    `${position + 1}. ${oneLine(job.title)}`,
    ...[...checksOf(job.checks)].map(command),
  ])
  const others = checksOfPlan(state).filter((check) => !order.some((job) => checksOf(job.checks).has(check)))
  const also = others.length > 0 ? ["At the start and the end, also", ...others.map(command)] : []
  return [...(order.length > 0 ? started : ["No item can be started."]), ...also].join("\n")
}

/** The command of `--notify` runs beside the run, and what becomes of it changes nothing. */
function announce(
  event: { readonly type: string; readonly verdict?: unknown; readonly question?: unknown },
  { json, notify }: RunOptions,
  env: NodeJS.ProcessEnv,
): void {
  const line = `${printableJSON(event, 0)}\n`
  if (json) process.stdout.write(line)
  const isNews = event.type === "question" || event.type === "ended" || (event.verdict === "blocked" && !event.question)
  if (!notify || !isNews) return
  // In a process group of its own, Ctrl-C does not reach it, and whatever it has started can be ended with it.
  const options = { env: { ...env, BUN_BE_BUN: undefined }, detached: true }
  const child = spawn("sh", ["-c", notify], { ...options, stdio: ["pipe", "ignore", "inherit"] })
  const limit = setTimeout(
    () => child.pid && Result.try(() => process.kill(-Number(child.pid), "SIGKILL")),
    NOTIFY_LIMIT,
  )
  child
    .on("exit", () => clearTimeout(limit))
    .on("error", () => clearTimeout(limit))
    .stdin.on("error", () => {})
    .end(line)
}
