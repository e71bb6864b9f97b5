// `status`, `diff` and `watch`: a plan's runs, from its journal, while one lasts and afterwards.
import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import { dateAndTime } from "#core/display"
import { comparable, oneLine } from "#core/list/plain"
import { boxesNamed } from "#core/markdown/order"
import { type CommandError, refuse } from "../error.ts"
import type { Change } from "../events.ts"
import { checkpointsIn, latestFolder, latestFolderIn } from "../journal.ts"
import { askRuns } from "../link.ts"
import { planPath } from "../plan-file.ts"
import { isFinished } from "../schedule.ts"
import { listed, type State } from "../state.ts"
import { readRun } from "../status.ts"
import { activityOf, statusFields } from "../views/progress.ts"
import { plainReport } from "../views/report.ts"
import { Checkpoints } from "../workspace/checkpoints.ts"
import { type Answer, printableJSON } from "./terminal.ts"

const CONTROLS = /[^\P{Cc}\n\t]/gu

export function status(file: string, json = false): Effect.Effect<Answer, CommandError> {
  return Effect.flatMap(folderOf(file), (folder) => runStatus(folder, file, json))
}

/** Returns undefined if no plan has been run in this folder. */
export function latestStatus(directory: string): Effect.Effect<Answer, CommandError> | undefined {
  const latest = latestFolderIn(directory)
  return latest === undefined ? undefined : runStatus(latest)
}

const runStatus = Effect.fnUntraced(function* (folder: string, file?: string, json = false) {
  const { state, isRunning } = yield* readRun(folder)
  if (!state.start) return yield* refuse("The run has not got as far as reading the plan.")
  const heading = isRunning
    ? `A run is working on ${state.file}: ${activityOf(state, Date.now())}.`
    : `The last run of ${state.file} ended at ${dateAndTime(state.end?.time ?? 0)}. ${state.end?.message ?? ""}`
  const output = json
    ? printableJSON({ running: isRunning, ...statusFields(state) })
    : `${oneLine(heading)}\n\n${plainReport(state, file)}`
  return { output, warnings: [], exitCode: !isRunning && isFinished(state) ? 0 : 1 } satisfies Answer
})

/** `earlier` counts back from an item's latest work, through what its earlier tries and runs have left. */
export const diff = Effect.fn("Command.diff")(function* (
  file: string,
  { item, earlier = 0 }: { item?: string; earlier?: number },
) {
  const folder = yield* folderOf(file)
  const { state } = yield* readRun(folder)
  const chosen = item === undefined ? workOf(state) : yield* workOn(item, state)
  if (!existsSync(checkpointsIn(folder)))
    return yield* refuse(`The checkpoints of ${file} have been cleared, since it was not run for 30 days.`)
  const checkpoints = new Checkpoints(checkpointsIn(folder), folder)
  const patches = yield* Effect.forEach(chosen, ({ versions }) => checkpoints.patch(versions.at(-1 - earlier) ?? []))
  const bytes = Buffer.concat(patches)
  // A file may hold control characters, which a patch needs and a terminal would obey.
  const output = process.stdout.isTTY ? bytes.toString().trimEnd().replace(CONTROLS, "\ufffd") : bytes
  const nothing = earlier > 0 ? `--earlier ${earlier} finds no work that far back.` : "No file was changed."
  return { output, warnings: bytes.length === 0 ? [nothing] : [], exitCode: 0 } satisfies Answer
})

interface ItemWork {
  readonly job: number
  readonly title: string
  /** What each of its tries and runs has changed, the latest last. */
  readonly versions: ReadonlyArray<ReadonlyArray<Change>>
}

/** Returns the work of each item that has been begun, in the order in which it was done. */
function workOf({ records, attempt }: State): ReadonlyArray<ItemWork> {
  const work = new Map<number, ItemWork>()
  for (const [job, { title, earlierWork, changes }] of [...records].sort(([, a], [, b]) => a.time - b.time))
    work.set(job, { job, title, versions: [...earlierWork, changes] })
  if (attempt) {
    const { job, title, putAside, changes } = attempt
    const versions = [...(work.get(job)?.versions ?? []), ...putAside, changes]
    work.set(job, { job, title, versions: versions.filter((one) => one.length > 0) })
  }
  return [...work.values()]
}

/** Returns the work of the items with this label or title, or else of the only one whose title has these words. */
function workOn(item: string, state: State): Effect.Effect<ReadonlyArray<ItemWork>, CommandError> {
  const all = workOf(state)
  const named = new Set(boxesNamed(state.plan.boxes, item))
  const labelled = state.plan.jobs.filter(({ boxes }) => boxes.some((box) => named.has(box))).map(({ id }) => id)
  const exact = all.filter(({ job, title }) => labelled.includes(job) || comparable(title) === comparable(item))
  if (exact.length > 0) return Effect.succeed(exact)
  const partial = all.filter(({ title }) => comparable(title).includes(comparable(item)))
  if (partial.length === 1) return Effect.succeed(partial)
  const titles = (some: ReadonlyArray<ItemWork>): string => listed(some.map(({ title }) => `"${title}"`))
  if (partial.length > 1) return refuse(`'${item}' matches several items: ${titles(partial)}. Give more of its title.`)
  return refuse(`No item that a run has worked on matches '${item}'. There are: ${titles(all) || "none"}.`)
}

export const watch = Effect.fn("Command.watch")(function* (file: string) {
  const { state, isRunning } = yield* readRun(yield* folderOf(file))
  if (!isRunning)
    return yield* refuse(`No run is working on ${file}. opencode-todo status ${file} says how the last one ended.`)
  const answer = yield* Effect.promise(() =>
    askRuns(state.start?.folder ?? "", { type: "watch", file: planPath(state) }),
  )
  const [command, ...args] = answer?.command ?? []
  if (!command) return yield* refuse(`The run has no session yet: ${activityOf(state, Date.now())}.`)
  const cwd = state.start?.folder
  const env = { ...process.env, ...answer?.env, PWD: cwd, BUN_BE_BUN: undefined } as NodeJS.ProcessEnv
  const { status } = spawnSync(command, args, { cwd, env, stdio: "inherit" })
  return { output: "", warnings: [], exitCode: status ?? 2 } satisfies Answer
})

function folderOf(file: string): Effect.Effect<string, CommandError> {
  const folder = latestFolder(file)
  return folder ? Effect.succeed(folder) : refuse(`${file} has not been run. Start with: opencode-todo run ${file}`)
}
