// `bun run eval --plans`: how much of a plan gets done, and whether its ticks are true, in each way of working through it.
import { join, resolve } from "node:path"
import { parseArgs } from "node:util"
import { table, UsageError } from "../cli.ts"
import { parseArms } from "../eval/arms.ts"
import { playSlots } from "../eval/attempts.ts"
import { defaultOut, describeBuild, findTarget, modelName, TARGET_FLAGS } from "../eval/target.ts"
import { codePlans } from "./code-plans.ts"
import { FILE_PLANS } from "./file-plans.ts"
import { fetchProblems } from "./human-eval.ts"
import { PARTS, type Plan } from "./plan.ts"
import { play } from "./play.ts"
import { BASELINES, PlanResults, Way } from "./results.ts"
import { describeOutcome, planTable } from "./summary.ts"

/** `longestReply` is in tokens, and holds only for a local model. */
const FILES = { results: "plans.json", steps: "4", longestReply: 320, plans: async () => FILE_PLANS }
const CODE = { results: "code.json", steps: "6", longestReply: 640, plans: () => fetchProblems().then(codePlans) }

export async function plansCommand(): Promise<void> {
  const { values } = parseArgs({
    options: {
      ...TARGET_FLAGS,
      plans: { type: "boolean" },
      code: { type: "boolean" },
      only: { type: "string", multiple: true, default: [] },
      first: { type: "string" },
      arm: { type: "string", multiple: true, default: [...BASELINES, "run"] },
      escalate: { type: "string" },
      steps: { type: "string" },
      seeds: { type: "string", default: "3" },
      temperature: { type: "string", default: "0.6" },
      jobs: { type: "string", default: "1" },
      out: { type: "string" },
    },
  })
  const kind = values.code ? CODE : FILES
  const arms = parseArms(values.arm, Way.literals)
  if (arms.includes("escalate") !== (values.escalate !== undefined))
    throw new UsageError("--arm escalate and --escalate need each other.")
  const stepsPerItem = count("steps", values.steps ?? kind.steps)
  const seeds = Array.from({ length: count("seeds", values.seeds) }, (_, at) => at + 1)
  const jobs = count("jobs", values.jobs)
  const first = values.first === undefined ? undefined : count("first", values.first)
  const temperature = Number(values.temperature)
  if (!/^\d*\.?\d+$/.test(values.temperature))
    throw new UsageError(`--temperature is "${values.temperature}", but must be a number, 0 or above.`)
  const plans = select(await kind.plans(), values.only).slice(0, first)
  await using cleanup = new AsyncDisposableStack()
  const target = await findTarget(values, kind.longestReply, cleanup)
  const path = join(resolve(values.out ?? defaultOut(target)), kind.results)
  const build = describeBuild(target)
  const buildOf = (arm: Way): string => {
    if (arm === "escalate") return `${build}, with ${target.escalate}`
    return BASELINES.includes(arm) ? target.versions : build
  }
  console.log(`${modelName(target)} on ${build}`)

  const slots = seeds.flatMap((seed) =>
    plans.flatMap((plan) => {
      const conditions = { stepsPerItem, sampling: { temperature, seed: `${plan.name} ${seed}` } }
      return arms.map((arm) => ({
        title: `${plan.name}, seed ${seed}, ${arm}`,
        label: { plan: plan.name, part: plan.part, seed, arm, build: buildOf(arm) },
        play: (stop: AbortSignal) => play(target, plan, arm, conditions, stop),
      }))
    }),
  )
  const setup = { model: modelName(target), steps: stepsPerItem, temperature: target.local ? temperature : null }
  const attempts = await playSlots({ path, schema: PlanResults, setup }, slots, describeOutcome, jobs)
  const wanted = attempts.filter((attempt) => slots.some(({ label }) => Bun.deepMatch(label, attempt)))
  for (const [part, own] of Map.groupBy(wanted, ({ part }) => part))
    console.log(`\n${table(planTable(`The ${part} plans`, own))}`)
  console.log("\nBrackets are 95% confidence intervals of the mean for a plan.")
}

function count(flag: string, given: string): number {
  if (/^[1-9]\d*$/.test(given)) return Number(given)
  throw new UsageError(`--${flag} is "${given}", but must be a whole number above 0.`)
}

function select(plans: ReadonlyArray<Plan>, words: ReadonlyArray<string>): ReadonlyArray<Plan> {
  const names = [...PARTS, ...plans.map(({ name }) => name)]
  const unknown = words.find((word) => !names.includes(word))
  if (unknown !== undefined) throw new UsageError(`--only is "${unknown}", but must be one of ${names.join(", ")}.`)
  return plans.filter(({ name, part }) => words.length === 0 || words.includes(name) || words.includes(part))
}
