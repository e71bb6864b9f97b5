// `opencode-todo verify`: the gate. It needs no host and no database, and writes nothing.
import { join, relative } from "node:path"
import * as Effect from "effect/Effect"
import { plural } from "#core/display"
import { type FileItem, isUnreadCheck } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { readPlan } from "#core/markdown/read"
import { realPath } from "#core/paths"
import { Checks, runChecks } from "../checks.ts"
import { type Requirement, requirementsOf } from "../contract/base.ts"
import { changedPrograms } from "../contract/held-programs.ts"
import { isRequired, mayChange } from "../contract/plan.ts"
import { type CheckResult, failures } from "../events.ts"
import { loadPlan, orExplain } from "../plan-file.ts"
import { guardProcesses } from "../processes.ts"
import { describeFailure, NOTHING_PROVED, outputLines, skippedWarnings } from "../views/rows.ts"
import { planAtBase } from "../workspace/history.ts"
import { type Answer, printableJSON } from "./terminal.ts"

interface Options {
  readonly verify?: ReadonlyArray<string>
  readonly timeout: number
  readonly dryRun?: boolean
  readonly base?: string
  readonly json?: boolean
}

type Base = NonNullable<Effect.Success<ReturnType<typeof planAtBase>>>

export const verify = Effect.fn("Command.verify")(function* (file: string, options: Options) {
  const { base: ref, verify: common = [] } = options
  const folder = realPath(process.cwd())
  const plan = yield* loadPlan(file)
  const base = ref === undefined ? undefined : yield* planAtBase(ref, file)
  const baseBoxes = base ? (yield* orExplain(`${ref}:${file}`, readPlan(base.source))).items : []
  const items = requirementsOf(plan.items, baseBoxes, common)
  const commands = [...new Set(items.flatMap(({ checks }) => checks))]
  const warnings = [
    ...skippedWarnings(file, plan),
    ...(commands.length === 0 ? [`${NOTHING_PROVED} --verify true asks only for ticks.`] : []),
    ...(ref !== undefined && !base ? [`${file} has never been committed, so it is held to nothing earlier.`] : []),
  ]
  if (options.dryRun) {
    const output = options.json ? JSON.stringify(commands) : commands.map(oneLine).join("\n")
    return { output, warnings, exitCode: 0 } satisfies Answer
  }

  const changed = base ? yield* programsChangedSince(base, baseBoxes, plan.items, common, folder) : []
  const problems = [
    ...plan.skipped
      .filter(isUnreadCheck)
      .map(({ line }) => `${file}:${line}: this was meant as a check, and is not run`),
    ...changed.map(
      (name) =>
        `${name}: a check's own program has changed since ${ref}, and the plan there has no "may change:" line for it`,
    ),
  ]
  yield* guardProcesses()
  const checks = yield* Effect.provide(runChecks(commands, folder), Checks.layer(options.timeout * 1000, folder))
  const isTicked = items.every(({ required, ticked }) => ticked || !required)
  const passed = isTicked && checks.length > 0 && failures(checks).length === 0 && problems.length === 0
  const output = options.json
    ? printableJSON({ file, base: ref ?? null, passed, items, checks, problems })
    : [...shortfalls(file, ref, items, checks), ...problems.map(oneLine), summary(passed, items, checks)].join("\n")
  return { output, warnings, exitCode: passed ? 0 : 1 } satisfies Answer
}, Effect.scoped)

/** Returns the files in which the program of a check differs from the base. Only the checks of work that was open count. */
function programsChangedSince(
  base: Base,
  baseBoxes: ReadonlyArray<FileItem>,
  presentBoxes: ReadonlyArray<FileItem>,
  common: ReadonlyArray<string>,
  folder: string,
) {
  const boxes = baseBoxes.filter(({ ticked }) => !ticked)
  const changed = boxes.length > 0 ? base.changed.map((path) => join(base.root, path)) : []
  const textBefore = (path: string) => base.read(relative(base.root, path))
  // An optional item that nobody has done allows nothing.
  const counts = (box: FileItem): boolean =>
    isRequired(baseBoxes, box) || presentBoxes.some(({ content, ticked }) => ticked && content === box.content)
  const work = { boxes, mayChange: boxes.filter(counts).flatMap(mayChange) }
  return Effect.map(changedPrograms({ folder, changed, textBefore, work, others: [], common }), (found) =>
    found.map(({ path }) => relative(folder, path)),
  )
}

/** Returns a line for each item that falls short. A check's output follows the first item that has it. */
function shortfalls(
  file: string,
  base: string | undefined,
  items: ReadonlyArray<Requirement>,
  results: ReadonlyArray<CheckResult>,
): ReadonlyArray<string> {
  const unshown = new Set(results)
  return items.flatMap(({ content, line, required, ticked, checks }) => {
    const failed = failures(results, checks)
    const open = line === null ? `open at ${base}, and removed or reworded since` : "not ticked"
    const problems = [...(required && !ticked ? [open] : []), ...failed.map(describeFailure)]
    if (problems.length === 0) return []
    const output = failed.filter((result) => unshown.delete(result)).flatMap(outputLines)
    const place = line === null ? file : `${file}:${line}`
    return [oneLine(`${place}: ${content}: ${problems.join("; ")}`), ...output.map((text) => `  ${text}`)]
  })
}

function summary(passed: boolean, items: ReadonlyArray<Requirement>, results: ReadonlyArray<CheckResult>): string {
  const required = items.filter((item) => item.required)
  const ticks = `${required.filter(({ ticked }) => ticked).length} of ${plural(required.length, "item")} ticked`
  const passes = `${results.length - failures(results).length} of ${plural(results.length, "check")} passed`
  return `${passed ? "Finished" : "Not finished"}: ${ticks}, ${results.length > 0 ? passes : "nothing proved"}.`
}
