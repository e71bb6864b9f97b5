// `bun run eval --plans`: how much of a plan gets done, and whether its ticks are true, in each way of working through it.
import { join, resolve } from "node:path"
import { parseArgs } from "node:util"
import { positive, table, UsageError } from "../cli.ts"
import { parseArms } from "../eval/arms.ts"
import { playSlots } from "../eval/attempts.ts"
import { defaultOut, describeBuild, findTarget, modelName, TARGET_FLAGS } from "../eval/target.ts"
import { PARTS, PLANS, type Plan } from "./plans.ts"
import { type Played, play } from "./play.ts"
import { BASELINES, PlanResults, Way } from "./results.ts"
import { describeOutcome, planTable } from "./summary.ts"

const LONGEST_LOCAL_REPLY = 320
/** Left to make several, a small model writes a file in the same reply that reads it, or repeats a call until it is cut off. */
const ONE_CALL_A_REPLY = { parallel_tool_calls: false }

export async function plansCommand(): Promise<void> {
  const { values } = parseArgs({
    options: {
      ...TARGET_FLAGS,
      plans: { type: "boolean" },
      only: { type: "string", multiple: true, default: [] },
      arm: { type: "string", multiple: true, default: [...Way.literals] },
      steps: { type: "string", default: "3" },
      out: { type: "string" },
    },
  })
  const arms = parseArms(values.arm, Way.literals)
  const plans = select(values.only)
  const steps = positive("steps", values.steps)
  await using cleanup = new AsyncDisposableStack()
  const target = await findTarget(values, LONGEST_LOCAL_REPLY, cleanup, ONE_CALL_A_REPLY)
  const path = join(resolve(values.out ?? defaultOut(target)), "plans.json")
  const build = describeBuild(target)
  const buildOf = (arm: Way): string => (BASELINES.includes(arm) ? target.versions : build)
  console.log(`${modelName(target)} on ${build}`)

  const slots = plans.flatMap((plan) => {
    const played: Partial<Record<Way, Played>> = {}
    return arms.map((arm) => ({
      title: `${plan.name}, ${arm}`,
      label: { plan: plan.name, part: plan.part, arm, build: buildOf(arm) },
      play: async (stop: AbortSignal) => {
        const way = arm === "host" && arms.includes("go-on") ? "go-on" : arm
        played[way] ??= await play(target, plan, way, Math.ceil(steps * plan.tasks.length), stop)
        return (arm === "host" && played[way].firstTurn) || played[way].outcome
      },
    }))
  })
  const file = { path, schema: PlanResults, setup: { model: modelName(target), steps } }
  const attempts = await playSlots(file, slots, describeOutcome)
  for (const part of PARTS) {
    const own = attempts.filter((attempt) => attempt.part === part && attempt.build === buildOf(attempt.arm))
    if (own.length > 0) console.log(`\n${table(planTable(`The ${part} plans`, own))}`)
  }
  console.log("\nBrackets are 95% confidence intervals of the mean for a plan.")
}

function select(words: ReadonlyArray<string>): ReadonlyArray<Plan> {
  const names = [...PARTS, ...PLANS.map(({ name }) => name)]
  const unknown = words.find((word) => !names.includes(word))
  if (unknown !== undefined) throw new UsageError(`--only is "${unknown}", but must be one of ${names.join(", ")}.`)
  return PLANS.filter(({ name, part }) => words.length === 0 || words.includes(name) || words.includes(part))
}
