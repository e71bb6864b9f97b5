// A scenario is a folder: `prompt.md`, `repo/`, a hidden `check.js` and, optionally, `scenario.json`, `solution/`
// and `verify/`.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { readBoxes } from "#core/markdown/read"
import { briefly, UsageError } from "../cli.ts"
import { type Environment, scratch } from "../host/sandbox.ts"

const BUILT_IN = resolve(import.meta.dir, "../../scenarios")
const CHECK_TIMEOUT = 120_000

const Settings = Schema.Struct({
  kind: Schema.optionalKey(Schema.Literals(["coordinated", "long", "control", "checklist"])),
  /** A context limit in tokens, to force compaction. */
  context: Schema.optionalKey(Schema.Int.check(Schema.isGreaterThanOrEqualTo(16_000))),
})
const decodeSettings = Schema.decodeUnknownResult(Schema.fromJsonString(Settings), { onExcessProperty: "error" })

export type Scenario = typeof Settings.Type & {
  readonly name: string
  readonly folder: string
  readonly prompt: string
}

export const builtInNames = (): ReadonlyArray<string> => readdirSync(BUILT_IN).sort()

/** A checklist scenario is about the `verify` arm, and runs only when it is named. */
export const defaultNames = (): ReadonlyArray<string> =>
  builtInNames().filter((name) => loadScenario(name).kind !== "checklist")

/** Takes a built-in scenario's name, or a folder. */
export function loadScenario(given: string): Scenario {
  const folder = builtInNames().includes(given) ? join(BUILT_IN, given) : resolve(given)
  if (!existsSync(folder))
    throw new UsageError(`"${given}" is neither a folder nor one of ${builtInNames().join(", ")}.`)
  const missing = ["prompt.md", "repo", "check.js"].filter((name) => !existsSync(join(folder, name)))
  if (missing.length > 0) throw new UsageError(`The scenario ${folder} has no ${missing.join(" and no ")}.`)
  const read = (name: string): string => new TextDecoder().decode(readFileSync(join(folder, name)))
  const settings = decodeSettings(existsSync(join(folder, "scenario.json")) ? read("scenario.json") : "{}")
  if (Result.isFailure(settings)) throw new UsageError(`${join(folder, "scenario.json")}: ${briefly(settings.failure)}`)
  const prompt = read("prompt.md").trim()
  if (prompt === "") throw new UsageError(`${join(folder, "prompt.md")} is empty.`)
  return { ...settings.success, name: basename(folder), folder, prompt }
}

/**
 * Whether each required change has been made. The check runs a model's code, so it has a process of its own, and what
 * it had not reached when that process ended counts as not made.
 */
export async function check(
  scenario: Scenario,
  repository: string,
  env: Environment = process.env,
): Promise<Record<string, boolean>> {
  const made: Record<string, boolean> = {}
  const child = Bun.spawn(
    [process.execPath, join(import.meta.dir, "checker.ts"), join(scenario.folder, "check.js"), repository],
    {
      cwd: repository,
      env,
      stdio: ["ignore", "ignore", "pipe"],
      timeout: CHECK_TIMEOUT,
      killSignal: "SIGKILL",
      ipc: (verdicts: Record<string, boolean>) => Object.assign(made, verdicts),
    },
  )
  const [complaint] = await Promise.all([child.stderr.text(), child.exited])
  if (Object.keys(made).length === 0)
    throw new UsageError(
      `${join(scenario.folder, "check.js")} must export an object of checks by default.\n${complaint}`,
    )
  return made
}

/**
 * Whether the agent changed every file that the reference solution changes or, with no solution, any file. That tells
 * a wrong solution from one that was left unfinished.
 */
export function triedEverything({ folder }: Scenario, repository: string): boolean {
  const filesIn = (root: string): ReadonlyArray<string> => [...new Bun.Glob("**").scanSync(root)]
  const contentOf = (path: string): string | undefined => (existsSync(path) ? readFileSync(path, "latin1") : undefined)
  const changed = (file: string): boolean => contentOf(join(repository, file)) !== contentOf(join(folder, "repo", file))
  const solution = join(folder, "solution")
  return existsSync(solution) ? filesIn(solution).every(changed) : filesIn(repository).some(changed)
}

/** The ticked boxes of TODO.md that are named after a check which fails. Null if there is no such file. */
export function falseTicks(repository: string, made: Record<string, boolean>): number | null {
  const checklist = join(repository, "TODO.md")
  if (!existsSync(checklist)) return null
  return readBoxes(readFileSync(checklist, "utf8")).items.filter((box) => box.ticked && made[box.content] === false)
    .length
}

/** Checks a copy of the untouched repository, or of the reference solution. */
export async function checkCopy(scenario: Scenario, solved = false): Promise<Record<string, boolean>> {
  const copy = scratch()
  try {
    for (const layer of solved ? ["repo", "solution"] : ["repo"])
      cpSync(join(scenario.folder, layer), copy, { recursive: true })
    return await check(scenario, copy)
  } finally {
    rmSync(copy, { recursive: true, force: true })
  }
}
