// `bun run eval`: the same scenarios with and without the plugin, on the user's own model.
import { join, resolve } from "node:path"
import { parseArgs } from "node:util"
import * as Schema from "effect/Schema"
import { oneLine, shorten } from "#core/list/plain"
import { command, positive, table, UsageError } from "../cli.ts"
import { page } from "./page.ts"
import { Arm, loadResults, type Run, sameSlot, saveResults, schedule } from "./results.ts"
import { run } from "./run.ts"
import { builtInNames, checkCopy, loadScenario, type Scenario } from "./scenario.ts"
import { footnotes, summarise, tables } from "./summary.ts"
import { findTarget } from "./target.ts"

const USAGE = `Usage: bun run eval --model provider/model [options]

The model edits files and runs commands on this machine, as you, without asking. It works in a scratch copy of each
scenario, which is no sandbox. Your provider bills you for every run.

  --scenario  a built-in scenario or a folder of your own; repeatable (default: all built-in)
  --arm       none, tools or full; repeatable (default: all three)
  --repeats   runs of each scenario in each arm (default: 3)
  --steps     step cap for a run (default: 100)
  --minutes   time cap for a run (default: 15)
  --host      1 or 2, to use this checkout's OpenCode instead of the one on your PATH
  --out       folder for results.json and report.html (default: eval-results/MODEL-opencodeN)

Run the same command again to resume, to retry errors or, with a higher --repeats, to add runs.`

const ERRORS_IN_A_ROW = 3

await command(USAGE, async () => {
  const { values } = parseArgs({
    options: {
      model: { type: "string" },
      host: { type: "string" },
      out: { type: "string" },
      scenario: { type: "string", multiple: true, default: [...builtInNames()] },
      arm: { type: "string", multiple: true, default: [...Arm.literals] },
      repeats: { type: "string", default: "3" },
      steps: { type: "string", default: "100" },
      minutes: { type: "string", default: "15" },
    },
  })
  const caps = { steps: positive("steps", values.steps), minutes: positive("minutes", values.minutes) }
  const arms = [...new Set(values.arm)]
  if (!arms.every(Schema.is(Arm))) throw new UsageError(`--arm must be one of ${Arm.literals.join(", ")}.`)
  const scenarios = await loadAll(values.scenario)
  const slots = schedule(
    [...scenarios.values()].map(({ name, kind }) => ({ scenario: name, control: kind === "control" })),
    arms,
    Math.ceil(positive("repeats", values.repeats)),
  )
  const target = await findTarget(values.model, values.host)
  const model = `${target.model.providerID}/${target.model.modelID}`
  const out = resolve(values.out ?? `eval-results/${model.replace(/[^\w.-]+/g, "-")}-opencode${target.version}`)
  let results = await loadResults(join(out, "results.json"), { model, host: target.version, ...caps })

  const undone = (): typeof slots =>
    slots.filter((slot) => !results.runs.some((done) => done.metrics && sameSlot(done, slot)))
  const due = undone()
  console.log(`${model} on OpenCode ${target.version}: ${due.length} of ${slots.length} runs to do.`)
  if (due.length > 0)
    console.log(
      "The model runs commands on this machine, as you, in a scratch copy of each scenario. Ctrl+C stops; the same command resumes.",
    )
  const stop = new AbortController()
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop.abort())

  let errors = 0
  for (const [position, slot] of due.entries()) {
    if (errors === ERRORS_IN_A_ROW) break
    process.stdout.write(`[${position + 1}/${due.length}] ${slot.scenario}, ${slot.arm}, repeat ${slot.repeat + 1}: `)
    const began = Date.now()
    const outcome = await run(target, scenarios.get(slot.scenario) as Scenario, slot.arm, caps, stop.signal).then(
      (metrics) => ({ metrics }),
      (error: Error) => ({ error: shorten(oneLine(error.message), 400) }),
    )
    if (stop.signal.aborted) break
    const done: Run = { ...slot, seconds: Math.round((Date.now() - began) / 1000), ...outcome }
    console.log(progress(done))
    errors = done.error ? errors + 1 : 0
    results = { ...results, runs: [...results.runs.filter((other) => !sameSlot(other, slot)), done] }
    await saveResults(join(out, "results.json"), results)
  }

  await Bun.write(join(out, "report.html"), page(results))
  for (const rows of summarise(results).flatMap(tables)) console.log(`\n${table(rows)}`)
  console.log(`\n${footnotes(results).join("\n")}\nResults and report.html are in ${out}`)
  const left = undone().length
  if (left > 0) console.log(`Runs still to do: ${left}. Run the same command again to resume.`)
  process.exitCode = left > 0 ? 1 : 0
})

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
  if (!metrics) return `error, not counted: ${error}`
  const ending = metrics.capped
    ? `stopped at the ${metrics.capped === "steps" ? "step" : "time"} cap`
    : metrics.complete
      ? "complete"
      : "stopped early"
  return `${ending}, ${Math.round(metrics.share * 100)}% of the changes, ${metrics.steps} steps, ${seconds} s`
}
