// `bun run eval`: the same scenarios in each arm, on the user's own model or a local one.
import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { parseArgs } from "node:util"
import { briefly, interruption, positive, table, UsageError } from "../cli.ts"
import { Arm, DEFAULT_ARMS, parseArms } from "./arms.ts"
import { page } from "./page.ts"
import { Results, type Run, sameSlot, schedule } from "./results.ts"
import { loadResults, saveResults } from "./results-file.ts"
import { run } from "./run.ts"
import { checkCopy, defaultNames, loadScenario, type Scenario } from "./scenario.ts"
import { footnotes, summarise, tables } from "./summary.ts"
import { defaultOut, describeBuild, findTarget, modelName, TARGET_FLAGS } from "./target.ts"

const ERRORS_IN_A_ROW = 3
const LONGEST_LOCAL_REPLY = 1024
const FIRST_RELEASE_ARMS: ReadonlyArray<Arm> = ["none", "tools", "full"]

export async function scenariosCommand(): Promise<void> {
  const { values } = parseArgs({
    options: {
      ...TARGET_FLAGS,
      out: { type: "string" },
      scenario: { type: "string", multiple: true, default: [...defaultNames()] },
      arm: { type: "string", multiple: true },
      repeats: { type: "string", default: "3" },
      steps: { type: "string", default: "100" },
      minutes: { type: "string", default: "15" },
    },
  })
  const caps = { steps: positive("steps", values.steps), minutes: positive("minutes", values.minutes) }
  const repeats = Math.ceil(positive("repeats", values.repeats))
  const namedArms = values.arm && parseArms(values.arm, Arm.literals)
  const scenarios = await loadAll(values.scenario)
  const unchecked = [...scenarios.values()].find(({ folder }) => !existsSync(join(folder, "verify")))
  if (namedArms?.includes("verify") && unchecked)
    throw new UsageError(`The arm verify needs scenarios with a verify folder, and ${unchecked.name} has none.`)
  if (namedArms?.includes("verify") && values.local !== undefined)
    throw new UsageError("The arm verify needs a shell, which a --local model does not get.")
  await using cleanup = new AsyncDisposableStack()
  const target = await findTarget(values, LONGEST_LOCAL_REPLY, cleanup)
  const out = resolve(values.out ?? defaultOut(target))
  const path = join(out, "results.json")
  const build = describeBuild(target)
  const setup = { model: modelName(target), host: target.version, ...caps }
  let results = await loadResults(path, Results, { version: 1, setup, runs: [] })

  // The command that began a file under the first release still resumes it, with the arms that it had then.
  const fromFirstRelease = results.runs.some(({ build }) => build === undefined)
  const slots = schedule(
    [...scenarios.values()].map(({ name, kind }) => ({ scenario: name, control: kind === "control" })),
    namedArms ?? (fromFirstRelease ? FIRST_RELEASE_ARMS : DEFAULT_ARMS),
    repeats,
  )
  const undone = (): typeof slots =>
    slots.filter((slot) => !results.runs.some((done) => done.metrics && sameSlot(done, slot)))
  const due = undone()
  console.log(`${setup.model} on ${build}: ${due.length} of ${slots.length} runs to do.`)
  const risk = target.local
    ? "The model has only file tools, but each scenario's checks run its code on this machine, as you."
    : "The model runs commands on this machine, as you, in a scratch copy of each scenario."
  if (due.length > 0) console.log(`${risk} Ctrl+C stops; the same command resumes.`)
  const stop = interruption()

  let errors = 0
  for (const [position, slot] of due.entries()) {
    if (errors === ERRORS_IN_A_ROW) break
    process.stdout.write(`[${position + 1}/${due.length}] ${slot.scenario}, ${slot.arm}, repeat ${slot.repeat + 1}: `)
    const began = Date.now()
    const outcome = await run(target, scenarios.get(slot.scenario) as Scenario, slot.arm, caps, stop).then(
      (metrics) => ({ metrics }),
      (error: Error) => ({ error: briefly(error) }),
    )
    if (stop.aborted) break
    const done: Run = { ...slot, build, seconds: Math.round((Date.now() - began) / 1000), ...outcome }
    console.log(progress(done))
    errors = done.error ? errors + 1 : 0
    // A failed attempt stays beside its retry, since an arm may be what causes a provider's errors.
    results = { ...results, runs: [...results.runs, done] }
    saveResults(path, results)
  }

  await Bun.write(join(out, "report.html"), page(results))
  for (const rows of summarise(results).flatMap(tables)) console.log(`\n${table(rows)}`)
  console.log(`\n${footnotes(results).join("\n")}\nResults and report.html are in ${out}`)
  const left = undone().length
  if (left > 0) console.log(`Runs still to do: ${left}. Run the same command again to resume.`)
  process.exitCode = left > 0 ? 1 : 0
}

/** A scenario that is broken, or solved from the start, is found before anything is spent on it. */
async function loadAll(given: ReadonlyArray<string>): Promise<ReadonlyMap<string, Scenario>> {
  const scenarios = new Map<string, Scenario>()
  for (const scenario of [...new Set(given)].map(loadScenario)) {
    if (scenarios.has(scenario.name)) throw new UsageError(`Two scenarios are named ${scenario.name}.`)
    if (Object.values(await checkCopy(scenario)).every(Boolean))
      throw new UsageError(`Every check of ${scenario.name} passes on its untouched repository.`)
    scenarios.set(scenario.name, scenario)
  }
  return scenarios
}

function progress({ metrics, error, seconds }: Run): string {
  if (!metrics) return `error: ${error}`
  return `${ending(metrics)}, ${Math.round(metrics.share * 100)}% of the changes, ${metrics.steps} steps, ${seconds} s`
}

function ending({ capped, complete, stoppedEarly }: NonNullable<Run["metrics"]>): string {
  if (capped) return `stopped at the ${capped === "steps" ? "step" : "time"} cap`
  if (complete) return "complete"
  return stoppedEarly ? "stopped early" : "ended with checks failing"
}
