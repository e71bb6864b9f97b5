// `opencode-todo verify`: the gate. It needs no host and no database, and writes nothing.
import { basename, dirname } from "node:path"
import * as Effect from "effect/Effect"
import { git } from "#core/checks/git"
import { plural } from "#core/describe"
import type { FileItem } from "#core/list/file-item"
import { oneLine } from "#core/list/plain"
import { readPlan } from "#core/markdown/plan"
import type { Answer } from "../answer.ts"
import type { VerifyRequest } from "../arguments.ts"
import { CommandError } from "../error.ts"
import { printableJSON } from "../json.ts"
import { type CheckRun, describeFailure, failures, outputLines, runChecks } from "./checks.ts"
import {
  type Boxes,
  checksOf,
  counterparts,
  isRequired,
  loadPlan,
  NOTHING_PROVED,
  orExplain,
  skippedWarnings,
  stillSays,
} from "./plan.ts"

/** An item that the file has, or had at the base. Its keys are those of the JSON. */
interface Demand {
  readonly content: string
  /** Null if only the base has it. */
  readonly line: number | null
  readonly required: boolean
  readonly ticked: boolean
  readonly checks: ReadonlyArray<string>
}

/** How git marks a symbolic link, whose blob holds the path that it leads to. */
const LINK_MODE = "120000"

export const verify = Effect.fn("Command.verify")(function* (
  request: VerifyRequest,
): Effect.fn.Return<Answer, CommandError> {
  const { file, base } = request
  const plan = yield* loadPlan(file)
  const items = demands(plan.items, base === undefined ? [] : yield* boxesAt(base, file), request.verify)
  const commands = [...new Set(items.flatMap(({ checks }) => checks))]
  const warnings = [...skippedWarnings(file, plan), ...(commands.length === 0 ? [NOTHING_PROVED] : [])]
  if (request.dryRun) {
    const output = request.json ? JSON.stringify(commands) : commands.map(oneLine).join("\n")
    return { output, warnings, exitCode: 0 }
  }

  const checks = yield* runChecks(commands, request.timeout)
  const passed = items.every(({ required, ticked }) => ticked || !required) && failures(checks).length === 0
  const output = request.json
    ? printableJSON({ file, base: base ?? null, passed, items, checks })
    : [...shortfalls(request, items, checks), summary(passed, items, checks)].join("\n")
  return { output, warnings, exitCode: passed ? 0 : 1 }
})

function demands(present: Boxes, base: Boxes, common: ReadonlyArray<string>): ReadonlyArray<Demand> {
  const demandOf = (boxes: Boxes, box: FileItem): Demand => ({
    content: box.content,
    line: boxes === present ? box.line : null,
    required: isRequired(boxes, box),
    ticked: box.ticked,
    checks: checksOf(boxes, box, common),
  })
  const found = new Map(present.map((box) => [box, demandOf(present, box)]))
  const pairs = counterparts(base, present)
  const unpaired = new Set(present).difference(new Set(pairs.values()))
  for (const old of base) {
    // A finished item may have been both added to and moved, as to a "Done" section.
    const box = pairs.get(old) ?? unpaired.values().find((other) => stillSays(other, old))
    if (box) unpaired.delete(box)
    const before = demandOf(base, old)
    const now = stillSays(box, old) ? found.get(box) : undefined
    if (!box || !now) {
      found.set(old, before)
      continue
    }
    const checks = [...now.checks, ...before.checks, ...(box.ticked ? old.checks : [])]
    found.set(box, { ...now, required: now.required || before.required, checks })
  }
  return [...found.values()].map((demand) => ({ ...demand, checks: [...new Set(demand.checks)] }))
}

const boxesAt = Effect.fnUntraced(function* (ref: string, file: string): Effect.fn.Return<Boxes, CommandError> {
  const ask = (cause: string, ...args: ReadonlyArray<string>): Effect.Effect<string, CommandError> =>
    Effect.flatMap(
      Effect.promise(() => git(dirname(file), ...args)),
      (output) => (output === undefined ? Effect.fail(new CommandError({ message: cause })) : Effect.succeed(output)),
    )
  yield* ask(`--base needs git, and ${file} is in no repository that git can read.`, "rev-parse", "--git-dir")
  const unknown = `Git knows no commit '${ref}'. In a shallow clone, fetch it first.`
  const commit = (yield* ask(unknown, "rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`)).trim()
  const absent = `${file} does not exist at '${ref}'. Name a commit that has the plan.`
  const source = yield* ask(absent, "cat-file", "blob", `${commit}:./${basename(file)}`)
  const entry = yield* ask(absent, "--literal-pathspecs", "ls-tree", commit, "--", basename(file))
  if (entry.startsWith(LINK_MODE))
    return yield* new CommandError({
      message: `${file} is a symbolic link to ${source} at '${ref}'. With --base, name the plan itself.`,
    })
  return (yield* orExplain(`${ref}:${file}`, readPlan(source))).items
})

/** A line for each item that falls short. A check's output follows the first item that has it. */
function shortfalls(
  { file, base }: VerifyRequest,
  items: ReadonlyArray<Demand>,
  runs: ReadonlyArray<CheckRun>,
): ReadonlyArray<string> {
  const unshown = new Set(runs)
  return items.flatMap(({ content, line, required, ticked, checks }) => {
    const failed = failures(runs, checks)
    const open = line === null ? `open at ${base}, and removed or reworded since` : "not ticked"
    const problems = [...(required && !ticked ? [open] : []), ...failed.map(describeFailure)]
    if (problems.length === 0) return []
    const output = failed.filter((run) => unshown.delete(run)).flatMap(outputLines)
    const place = line === null ? file : `${file}:${line}`
    return [oneLine(`${place}: ${content}: ${problems.join("; ")}`), ...output.map((text) => `  ${text}`)]
  })
}

function summary(passed: boolean, items: ReadonlyArray<Demand>, runs: ReadonlyArray<CheckRun>): string {
  const required = items.filter((item) => item.required)
  const ticks = `${required.filter(({ ticked }) => ticked).length} of ${plural(required.length, "item")} ticked`
  const passes = `${runs.length - failures(runs).length} of ${plural(runs.length, "check")} passed`
  return `${passed ? "Finished" : "Not finished"}: ${ticks}, ${runs.length > 0 ? passes : "nothing proved"}.`
}
