// What each way of keeping a list costs in tokens, from the requests of the real hosts.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import { table } from "../cli.ts"
import type { Rig } from "../host/rig.ts"
import { type ProjectOptions, pluginFolder } from "../host/sandbox.ts"
import type { Bill } from "./cache.ts"
import { type Bookkeeping, files, play } from "./task.ts"

/** The dearer surface: its guidance is longer, and it is nudged. */
export const WATCHED = { surface: "interactive" }

/** Past this many steps, only the default is compared, with reminders off and with the host's own tool. */
const LONG = 100
const OFF = "ours, `off` and no nudge"
const AUTO = "ours, `auto` (default)"
const BUILT_IN = "host's own `todowrite`"

export function builtIn(rig: Rig): ProjectOptions {
  return { options: false, config: rig.ownTodo }
}

function arms(rig: Rig): Record<string, readonly [Bookkeeping, ProjectOptions]> {
  const placed = (place: string): ProjectOptions => ({
    spec: pluginFolder(rig.sandbox.root, "placement"),
    options: { place },
  })
  return {
    "bare host, no list kept": ["none", { options: false }],
    [BUILT_IN]: ["todowrite", builtIn(rig)],
    [OFF]: ["todo", { options: { ...WATCHED, reminder: { mode: "off" }, nudge: false } }],
    [AUTO]: ["todo", { options: WATCHED }],
    "ours, `append-only`": ["todo", { options: { ...WATCHED, reminder: { mode: "append-only" } } }],
    "ours, `every-step`": ["todo", { options: { ...WATCHED, reminder: { mode: "every-step" } } }],
    "list in the system prompt": ["todo", placed("system")],
    "list in a trailing message": ["todo", placed("trailing")],
  }
}

export async function bills(rig: Rig, steps: number): Promise<string> {
  const results = new Map<string, Bill>()
  const compared = Object.entries(arms(rig)).filter(([name]) => steps <= LONG || [BUILT_IN, OFF, AUTO].includes(name))
  for (const [name, [bookkeeping, project]] of compared)
    results.set(
      name,
      (await play(rig, rig.sandbox.project({ ...project, files: files(steps) }), steps, bookkeeping)).bill,
    )
  const [off, own] = [results.get(OFF), results.get(BUILT_IN)] as [Bill, Bill]
  const whole = (amount: number): string => Math.round(amount).toLocaleString("en")
  return table([
    [
      `OpenCode ${rig.version}, ${steps} steps`,
      "Rewrites",
      "Input bill",
      "against `off`",
      "Output tokens",
      "Whole bill against `todowrite`",
    ],
    ...[...results].map(([name, bill]) => [
      name,
      `${bill.rewrites}`,
      whole(bill.input),
      `${(bill.input / off.input).toFixed(4)}×`,
      whole(bill.output),
      `${(bill.total / own.total).toFixed(3)}×`,
    ]),
  ])
}

/** Reminders are a fixed amount of text, so their share of the bill depends on how much else a step adds. */
export async function bySize(rig: Rig): Promise<string> {
  const sizes = [20, 40, 100, 200]
  const input = async (name: string, lines: number): Promise<number> => {
    const directory = rig.sandbox.project({ ...arms(rig)[name]?.[1], files: files(60, lines) })
    return (await play(rig, directory, 60, "todo")).bill.input
  }
  const ratios: Array<string> = []
  for (const lines of sizes) ratios.push(`${((await input(AUTO, lines)) / (await input(OFF, lines))).toFixed(4)}×`)
  return table([
    [`OpenCode ${rig.version}, 60 steps: lines a read`, ...sizes.map(String)],
    ["Input bill, `auto` against `off`", ...ratios],
  ])
}

/** The tokens that every request carries for todo tools and guidance. */
export async function fixedCost(rig: Rig, project: ProjectOptions): Promise<number> {
  const [request] = await rig.turn(await rig.session(rig.sandbox.project(project), "anthropic"), [])
  const ours = (request?.blocks ?? []).flatMap(({ role, text }) =>
    role === "tools" ? (text.startsWith('{"name":"todo') ? [text] : []) : (text.match(/.*source="todo".*/) ?? []),
  )
  return countTokens(ours.join(""))
}
