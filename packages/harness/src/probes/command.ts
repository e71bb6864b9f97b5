// `bun run eval --probes`: single decisions of a model, after scripted histories, in each arm.
import { join, resolve } from "node:path"
import { parseArgs } from "node:util"
import { briefly, interruption, positive, table, UsageError } from "../cli.ts"
import { type Arm, DEFAULT_ARMS, parseArms } from "../eval/arms.ts"
import { loadResults, saveResults } from "../eval/results-file.ts"
import { defaultOut, describeBuild, findTarget, modelName, TARGET_FLAGS } from "../eval/target.ts"
import { Player } from "./player.ts"
import { PROBES, type Probe } from "./probe.ts"
import { HALVES } from "./projects.ts"
import { type Attempt, ProbeResults } from "./results.ts"
import { callTable, passTable } from "./summary.ts"

const ERRORS_IN_A_ROW = 3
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
  const arms = parseArms(values.arm, DEFAULT_ARMS)
  const probes = select(values.only)
  const timeLimit = positive("minutes", values.minutes) * 60_000
  await using cleanup = new AsyncDisposableStack()
  const target = await findTarget(values, LONGEST_LOCAL_REPLY, cleanup)
  const path = join(resolve(values.out ?? defaultOut(target)), "probes.json")
  const setup = { model: modelName(target) }
  const stored = [...(await loadResults(path, ProbeResults, { version: 1, setup, runs: [] })).runs]

  // What another build played stays in the file, and is played again. The host's arm does not depend on the plugin.
  const build = describeBuild(target)
  const buildOf = (arm: Arm): string => (arm === "host" ? target.versions : build)
  const attempts = (): ReadonlyArray<Attempt> => stored.filter((each) => each.build === buildOf(each.arm))
  const undone = (arm: Arm): ReadonlyArray<Probe> =>
    probes.filter(({ name }) => !attempts().some((each) => each.outcome && each.arm === arm && each.probe === name))
  console.log(`${setup.model} on ${build}: ${arms.flatMap(undone).length} probes to play.`)
  const stop = interruption()
  let errors = 0
  // One arm after the other, so that an arm's tools and system prompt stay in the server's cache.
  for (const arm of arms) {
    await using player = new Player(target, arm)
    for (const probe of undone(arm)) {
      if (stop.aborted || errors === ERRORS_IN_A_ROW) break
      const result = await player.play(probe, AbortSignal.any([stop, AbortSignal.timeout(timeLimit)])).then(
        (outcome) => ({ outcome }),
        (error: Error) => ({ error: briefly(error) }),
      )
      if (stop.aborted) break
      const { name, family, half } = probe
      const attempt: Attempt = { probe: name, family, half, arm, build: buildOf(arm), ...result }
      console.log(`${arm}, ${probe.name}: ${attempt.error ?? (attempt.outcome?.passed ? "passed" : "failed")}`)
      errors = attempt.error ? errors + 1 : 0
      stored.push(attempt)
      await saveResults(path, { version: 1, setup, runs: stored })
    }
  }

  for (const half of HALVES) {
    const own = attempts().filter((attempt) => attempt.half === half)
    if (own.length > 0) console.log(`\n${table(passTable(`The ${half} half`, own))}\n\n${table(callTable(own))}`)
  }
  console.log(`\nBrackets are 95% confidence intervals. Every reply and error is in ${path}`)
  const left = arms.flatMap(undone).length
  if (left > 0) console.log(`Probes still to play: ${left}. Run the same command again to resume.`)
  process.exitCode = left > 0 ? 1 : 0
}

function select(words: ReadonlyArray<string>): ReadonlyArray<Probe> {
  const namesOf = ({ name, half, family, project }: Probe): ReadonlyArray<string> => [half, family, project.name, name]
  const unknown = words.find((word) => !PROBES.some((probe) => namesOf(probe).includes(word)))
  if (unknown !== undefined)
    throw new UsageError(`--only is "${unknown}", but must be a half, family, project or probe, such as tick/login.`)
  return PROBES.filter((probe) => words.length === 0 || namesOf(probe).some((name) => words.includes(name)))
}
