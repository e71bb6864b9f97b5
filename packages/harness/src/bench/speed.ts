// Time in the real hosts: a whole step, and the plugin's load.
import { Rig } from "../host/rig.ts"
import { type ProjectOptions, pluginFolder, type Version } from "../host/sandbox.ts"
import { until } from "../host/server.ts"
import { quantile } from "./quantile.ts"
import { type Bookkeeping, baton, files, play } from "./task.ts"
import { builtIn, WATCHED } from "./tokens.ts"

const STEPS = 60
const ROUNDS = 4
const STARTS = 7

/** Two processes of one host differ by a few percent, so the comparison is made in many pairs of them. */
export async function stepRatios(version: Version, pairs: number): Promise<ReadonlyArray<number>> {
  const ratios: Array<number> = []
  for (let pair = 0; pair < pairs; pair++) ratios.push(await stepRatio(version))
  return ratios
}

/** Our median step over the bare host's. The two take each step in turn, so that the machine's drift falls on both. */
async function stepRatio(version: Version): Promise<number> {
  const [bare, ours] = [await new Rig(version).start(), await new Rig(version).start()]
  const take = baton()
  const median = async (rig: Rig, project: ProjectOptions, bookkeeping: Bookkeeping): Promise<number> => {
    const directory = rig.sandbox.project({ ...project, files: files(STEPS) })
    const gaps: Array<number> = []
    for (let round = 0; round <= ROUNDS; round++) {
      const played = await play(rig, directory, STEPS, bookkeeping, take)
      // The first round warms the process up.
      if (round > 0) gaps.push(...played.gaps)
    }
    return quantile(gaps, 0.5)
  }
  try {
    const [without, using] = await Promise.all([
      median(bare, builtIn(bare), "todowrite"),
      median(ours, { options: WATCHED }, "todo"),
    ])
    return using / without
  } finally {
    await Promise.all([bare.stop(), ours.stop()])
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
