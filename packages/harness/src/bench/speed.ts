// Time in the real hosts: a whole task, and the plugin's load.
import { Rig } from "../host/rig.ts"
import { pluginFolder, type Version } from "../host/sandbox.ts"
import { until } from "../host/server.ts"
import { type Arm, DEFAULT, OWN_TOOL, SHIPPED } from "./arms.ts"
import { type Figure, format } from "./goals.ts"
import { baton, play } from "./play.ts"
import { quantile } from "./quantile.ts"
import type { Task } from "./task.ts"

const STEPS = 60
const KINDS = ["reading", "editing"] as const
const ROUNDS = 2
const STARTS = 7

type Totals = Map<Task["kind"], number>

/** Two processes of one host differ by a few percent, so the comparison is made in many sets of new ones. */
export async function taskTimes(version: Version, sets: number): Promise<ReadonlyArray<Figure>> {
  const measured: Array<Map<Arm, Totals>> = []
  // What one host does after its step can fall into the next one's time, so the order changes.
  const arms = [SHIPPED, OWN_TOOL, DEFAULT]
  for (let set = 0; set < sets; set++) measured.push(await inLockstep(version, set % 2 ? arms.toReversed() : arms))
  return [OWN_TOOL, SHIPPED].flatMap((baseline) =>
    KINDS.map((kind): Figure => {
      const time = (set: Map<Arm, Totals>, arm: Arm): number => set.get(arm)?.get(kind) ?? Number.NaN
      const ratios = measured.map((set) => time(set, DEFAULT) / time(set, baseline))
      return {
        measure: `Total time against the host ${baseline === SHIPPED ? "as shipped" : "with its `todowrite`"}: ${kind}, ${STEPS} steps`,
        value: quantile(ratios, 0.5),
        unit: "ratio",
        goal: { atMost: 1.05 },
        remark: [0, 1].map((share) => format(quantile(ratios, share), "ratio")).join(" to "),
      }
    }),
  )
}

/** The arms take each step in turn, so that the machine's drift falls on all of them. */
async function inLockstep(version: Version, arms: ReadonlyArray<Arm>): Promise<Map<Arm, Totals>> {
  await using cleanup = new AsyncDisposableStack()
  const rigs = new Map(arms.map((arm) => [arm, cleanup.adopt(new Rig(version), (rig) => rig.stop())]))
  for (const rig of rigs.values()) await rig.start()
  const take = baton()
  const totalsOf = async ([arm, rig]: [Arm, Rig]): Promise<[Arm, Totals]> => {
    const directory = rig.sandbox.project(arm.project(rig))
    const totals: Totals = new Map()
    for (let round = 0; round <= ROUNDS; round++)
      for (const kind of KINDS) {
        const { milliseconds } = await play(rig, arm, { kind, steps: STEPS }, { directory, take })
        // The first round warms the process up.
        if (round > 0) totals.set(kind, (totals.get(kind) ?? 0) + milliseconds)
      }
    return [arm, totals]
  }
  return new Map(await Promise.all([...rigs].map(totalsOf)))
}

/** The median time to import the plugin and set it up, each time in a new process. */
export async function loadTime(rig: Rig): Promise<Figure> {
  const directory = rig.sandbox.project({ spec: pluginFolder(rig.sandbox.root, "load-timer") })
  const times: Array<number> = []
  for (let start = 0; start < STARTS; start++) {
    await (await rig.start()).turn(await rig.session(directory), [])
    times.push(Number(await until("the load time", () => rig.server.log.match(/plugin loaded in ([\d.]+) ms/)?.[1])))
  }
  return { measure: "Plugin load", value: quantile(times, 0.5), unit: "load", goal: { atMost: 100 } }
}
