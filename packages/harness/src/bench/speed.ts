// Time in the real hosts: a whole step, and the plugin's load.
import { Rig } from "../host/rig.ts"
import { type Config, pluginFolder, type Version } from "../host/sandbox.ts"
import { until } from "../host/server.ts"
import { quantile } from "./quantile.ts"
import { files, type Played, play } from "./task.ts"
import { WATCHED } from "./tokens.ts"

const STEPS = 60
const ROUNDS = 4
const PAIRS = 9
const STARTS = 7

/** Two processes of one host differ by several percent, so the comparison is made in many pairs of them. */
export async function stepRatios(version: Version): Promise<ReadonlyArray<number>> {
  const ratios: Array<number> = []
  for (let pair = 0; pair < PAIRS; pair++) ratios.push(await stepRatio(version, pair))
  return ratios
}

/** Our median step over the bare host's. Two new processes take turns, in alternating order, after a round to warm up. */
async function stepRatio(version: Version, pair: number): Promise<number> {
  const arm = async (options: Config | false): Promise<{ rig: Rig; run(): Promise<Played>; gaps: Array<number> }> => {
    const rig = await new Rig(version).start()
    const directory = rig.sandbox.project({ options, files: files(STEPS) })
    return { rig, run: () => play(rig, directory, STEPS, options ? "todo" : "none"), gaps: [] }
  }
  const [bare, ours] = [await arm(false), await arm(WATCHED)]
  try {
    for (let round = 0; round <= ROUNDS; round++)
      for (const { run, gaps } of (pair + round) % 2 ? [bare, ours] : [ours, bare]) {
        const played = await run()
        if (round > 0) gaps.push(...played.gaps)
      }
    return quantile(ours.gaps, 0.5) / quantile(bare.gaps, 0.5)
  } finally {
    await Promise.all([bare.rig.stop(), ours.rig.stop()])
  }
}

/** Median milliseconds to import the plugin and set it up, each time in a new process. */
export async function loadTime(rig: Rig): Promise<number> {
  const directory = rig.sandbox.project({ spec: pluginFolder(rig.sandbox.root, "load-timer") })
  const times: Array<number> = []
  for (let start = 0; start < STARTS; start++) {
    await (await rig.start()).turn(await rig.session(directory), [])
    times.push(Number(await until("the load time", () => rig.server.log.match(/plugin loaded in ([\d.]+) ms/)?.[1])))
  }
  return quantile(times, 0.5)
}
