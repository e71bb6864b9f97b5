// `status`, `diff` and `watch`: a plan's runs, from its journal, while one lasts and afterwards.
import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import { dateAndTime } from "#core/describe"
import { comparable, oneLine } from "#core/list/plain"
import { boxesNamed } from "#core/markdown/order"
import { refuse } from "#runner/error"
import { checkpointsIn, latestFolder, latestFolderIn } from "#runner/journal"
import { askRuns } from "#runner/link"
import { planPath } from "#runner/plan-file"
import { isFinished } from "#runner/schedule"
import { listed } from "#runner/state"
import { readRun } from "#runner/status"
import { activityOf, statusFields } from "#runner/views/progress"
import { plainReport } from "#runner/views/report"
import { Checkpoints } from "#runner/workspace/checkpoints"
import { printableJSON } from "./json.ts"
import { listStatus } from "./lists.ts"
import type { Answer } from "./terminal.ts"

/** Without a file, it gives the project's todo list or, if there is none, the latest run in this folder. */
export const status = Effect.fn("Command.status")(function* (
  file: string | undefined,
  options: { session?: string; json?: boolean },
) {
  if (file !== undefined && options.session !== undefined)
    return yield* refuse("Name a plan or a --session, and not both.")
  if (file !== undefined) return yield* runStatus(yield* folderOf(file), file, options.json)
  if (options.json)
    return yield* refuse(
      "--json needs a plan, as in: opencode-todo status TODO.md --json. For a list, use show --json.",
    )
  const latest = options.session === undefined ? latestFolderIn(process.cwd()) : undefined
  return yield* Effect.catchTag(listStatus(options), "CommandError", (error) =>
    latest ? runStatus(latest) : Effect.fail(error),
  )
})

const runStatus = Effect.fnUntraced(function* (folder: string, file?: string, json = false) {
  const { state, isRunning } = yield* readRun(folder)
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
  const { attempt, plan } = state
  const records = [...state.records].sort(([, one], [, other]) => one.time - other.time)
  const work = new Map(
    records.map(([id, { title, earlierWork, changes }]) => [id, { title, versions: [...earlierWork, changes] }]),
  )
  if (attempt) {
    const versions = [...(work.get(attempt.job)?.versions ?? []), ...attempt.putAside, attempt.changes]
    work.set(attempt.job, { title: attempt.title, versions: versions.filter((one) => one.length > 0) })
  }
  const labelled = new Set(boxesNamed(plan.boxes, item ?? ""))
  const all = [...work].map(([id, one]) => ({
    ...one,
    isLabelled: plan.jobs.find((job) => job.id === id)?.boxes.some((box) => labelled.has(box)),
  }))
  const wanted = comparable(item ?? "")
  const exact = all.filter(({ title, isLabelled }) => isLabelled || comparable(title) === wanted)
  const chosen =
    item !== undefined && exact.length > 0 ? exact : all.filter(({ title }) => comparable(title).includes(wanted))
  const titles = (some: typeof all): string => listed(some.map(({ title }) => `"${title}"`))
  if (item !== undefined && chosen.length === 0)
    return yield* refuse(`No item that a run has worked on matches '${item}'. There are: ${titles(all) || "none"}.`)
  if (item !== undefined && exact.length === 0 && chosen.length > 1)
    return yield* refuse(`'${item}' matches several items: ${titles(chosen)}. Give more of its title.`)
  if (!existsSync(checkpointsIn(folder)))
    return yield* refuse(`The checkpoints of ${file} have been cleared, since it was not run for 30 days.`)
  const checkpoints = new Checkpoints(checkpointsIn(folder), folder)
  const patches = yield* Effect.forEach(chosen, ({ versions }) => checkpoints.patch(versions.at(-1 - earlier) ?? []))
  const bytes = Buffer.concat(patches)
  // A file may hold control characters, which a patch needs and a terminal would obey.
  const output = process.stdout.isTTY
    ? bytes
        .toString()
        .trimEnd()
        .replace(/[^\P{Cc}\n\t]/gu, "\ufffd")
    : bytes
  const nothing = earlier > 0 ? `--earlier ${earlier} finds no work that far back.` : "No file was changed."
  return { output, warnings: bytes.length === 0 ? [nothing] : [], exitCode: 0 } satisfies Answer
})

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
  return {
    output: "",
    warnings: [],
    exitCode: spawnSync(command, args, { cwd, env, stdio: "inherit" }).status ?? 2,
  } satisfies Answer
})

function folderOf(file: string) {
  const folder = latestFolder(file)
  return folder ? Effect.succeed(folder) : refuse(`${file} has not been run. Start with: opencode-todo run ${file}`)
}
