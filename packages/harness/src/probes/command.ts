// `bun run eval --probes`: single decisions of a model, after scripted histories, in each arm.
import { join, resolve } from "node:path"
import { parseArgs } from "node:util"
import { positive, table, UsageError } from "../cli.ts"
import { type Arm, DEFAULT_ARMS, parseArms } from "../eval/arms.ts"
import { playSlots } from "../eval/attempts.ts"
import { defaultOut, describeBuild, findTarget, modelName, TARGET_FLAGS } from "../eval/target.ts"
import { Player } from "./player.ts"
import { PROBES, type Probe } from "./probe.ts"
import { HALVES } from "./projects.ts"
import { ProbeResults } from "./results.ts"
import { callTable, passTable } from "./summary.ts"

const LONGEST_LOCAL_REPLY = 256

export async function probesCommand(): Promise<void> {
  const { values } = parseArgs({
    options: {
      ...TARGET_FLAGS,
      probes: { type: "boolean" },
      only: { type: "string", multiple: true, default: [] },
      arm: { type: "string", multiple: true, default: [...DEFAULT_ARMS] },
      minutes: { type: "string", default: "15" },
      out: { type: "string" },
    },
  })
  const arms = parseArms<Arm>(values.arm, [...DEFAULT_ARMS, "todowrite"])
  const probes = select(values.only)
  const timeLimit = positive("minutes", values.minutes) * 60_000
  await using cleanup = new AsyncDisposableStack()
  const target = await findTarget(values, LONGEST_LOCAL_REPLY, cleanup)
  const path = join(resolve(values.out ?? defaultOut(target)), "probes.json")
  const build = describeBuild(target)
  const buildOf = (arm: Arm): string => (arm === "host" ? target.versions : build)
  console.log(`${modelName(target)} on ${build}`)

  // One arm after the other, so that an arm's tools and system prompt stay in the server's cache.
  const slots = arms.flatMap((arm) => {
    const player = cleanup.use(new Player(target, arm))
    return probes.map((probe) => ({
      title: `${arm}, ${probe.name}`,
      label: { probe: probe.name, family: probe.family, half: probe.half, arm, build: buildOf(arm) },
      play: (stop: AbortSignal) => player.play(probe, AbortSignal.any([stop, AbortSignal.timeout(timeLimit)])),
    }))
  })
  const file = { path, schema: ProbeResults, setup: { model: modelName(target) } }
  const attempts = await playSlots(file, slots, ({ passed }) => (passed ? "passed" : "failed"))
  for (const half of HALVES) {
    const own = attempts.filter((attempt) => attempt.half === half && attempt.build === buildOf(attempt.arm))
    if (own.length > 0) console.log(`\n${table(passTable(`The ${half} half`, own))}\n\n${table(callTable(own))}`)
  }
  console.log("\nBrackets are 95% confidence intervals.")
}

function select(words: ReadonlyArray<string>): ReadonlyArray<Probe> {
  const namesOf = ({ name, half, family, project }: Probe): ReadonlyArray<string> => [half, family, project.name, name]
  const unknown = words.find((word) => !PROBES.some((probe) => namesOf(probe).includes(word)))
  if (unknown !== undefined)
    throw new UsageError(`--only is "${unknown}", but must be a half, family, project or probe, such as tick/login.`)
  return PROBES.filter((probe) => words.length === 0 || namesOf(probe).some((name) => words.includes(name)))
}
