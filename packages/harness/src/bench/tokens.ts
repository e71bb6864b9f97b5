// What each way of keeping a list costs in tokens: the real hosts' requests, under the modelled caches of `cache.ts`.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import { table } from "../cli.ts"
import type { Rig } from "../host/rig.ts"
import {
  APPEND_ONLY,
  type Arm,
  DEFAULT,
  EVERY_STEP,
  IN_SYSTEM,
  OFF,
  OWN_TOOL,
  REWRITING,
  SHIPPED,
  TRAILING,
} from "./arms.ts"
import type { Bill } from "./cache.ts"
import { type Figure, format } from "./goals.ts"
import { play } from "./play.ts"
import type { Task } from "./task.ts"

const USUAL = 60
const READING: Task = { kind: "reading", steps: USUAL }
const SHORT_TURNS: Task = { kind: "short turns", steps: USUAL }
const TICKS_ALONE: Task = { kind: "editing", steps: USUAL, ticksAlone: true }
const MOST_AGAINST_OFF = { reading: 1.01, editing: 1.02 }

type Bills = (arm: Arm) => Bill

/** Prints its tables as it goes, and gives the figures that have goals. */
export async function tokens(rig: Rig, lengths: ReadonlyArray<number>): Promise<ReadonlyArray<Figure>> {
  const host = `OpenCode ${rig.version}`
  const figures: Array<Figure> = []
  const rows = [
    [
      host,
      "Input bill",
      "against `off`",
      "Whole bill against own `todowrite`",
      "against as shipped",
      "own `todowrite` against as shipped",
    ],
  ]
  const tasks = (["reading", "editing"] as const).flatMap((kind) => lengths.map((steps): Task => ({ kind, steps })))
  for (const task of [...tasks, TICKS_ALONE, SHORT_TURNS]) {
    const bill = await billsOf(rig, task, [SHIPPED, OWN_TOOL, OFF, DEFAULT])
    const { input, total } = bill(DEFAULT)
    const [off, own, shipped] = [input / bill(OFF).input, total / bill(OWN_TOOL).total, total / bill(SHIPPED).total]
    rows.push([
      nameOf(task),
      format(input, "tokens"),
      ...[off, own, shipped, shipped / own].map((ratio) => format(ratio, "ratio")),
    ])
    if (task.kind === "short turns" || task.ticksAlone) continue
    const goal = { atMost: MOST_AGAINST_OFF[task.kind] }
    figures.push({ measure: `Input bill against reminders off: ${nameOf(task)}`, value: off, unit: "ratio", goal })
    const measure = `Whole bill against the host's own \`todowrite\`: ${nameOf(task)}`
    if (task.steps === USUAL) figures.push({ measure, value: own, unit: "ratio", goal: { below: 1 } })
  }
  const silent = await unreportedCache(rig)
  for (const printed of [rows, await placements(rig), silent.rows]) console.log(`${table(printed)}\n`)
  return [...figures, silent.figure]
}

export async function toolTokens(rig: Rig): Promise<Figure> {
  const [ours, own] = [await fixedCost(rig, DEFAULT), await fixedCost(rig, OWN_TOOL)]
  const measure = "Tokens of both tools and the guidance"
  return { measure, value: ours, unit: "tokens", goal: { atMost: 450 }, remark: `its own tool: ${own}` }
}

async function placements(rig: Rig): Promise<Array<Array<string>>> {
  const arms = [DEFAULT, REWRITING, EVERY_STEP, IN_SYSTEM, TRAILING]
  const bill = await billsOf(rig, READING, [OWN_TOOL, ...arms])
  return [
    [`OpenCode ${rig.version}: ${nameOf(READING)}`, "Rewrites", "Whole bill against own `todowrite`"],
    ...arms.map((arm) => [arm.name, `${bill(arm).rewrites}`, format(bill(arm).total / bill(OWN_TOOL).total, "ratio")]),
  ]
}

async function unreportedCache(rig: Rig): Promise<{ readonly rows: Array<Array<string>>; readonly figure: Figure }> {
  const arms = [DEFAULT, APPEND_ONLY, EVERY_STEP]
  const rows = [[`OpenCode ${rig.version}: tokens processed`, OWN_TOOL.name, ...arms.map(({ name }) => name)]]
  let value = Number.NaN
  for (const task of [READING, SHORT_TURNS]) {
    const bill = await billsOf(rig, task, [OWN_TOOL, ...arms], true)
    const { processed } = bill(OWN_TOOL)
    const ratios = arms.map((arm) => format(bill(arm).processed / processed, "ratio"))
    rows.push([nameOf(task), format(processed, "tokens"), ...ratios])
    if (task === SHORT_TURNS) value = bill(DEFAULT).processed / bill(APPEND_ONLY).processed
  }
  const measure = "Twenty short turns on a silent server, against `append-only`"
  return { rows, figure: { measure, value, unit: "ratio", goal: { atMost: 1.1 } } }
}

async function billsOf(rig: Rig, task: Task, arms: ReadonlyArray<Arm>, silent = false): Promise<Bills> {
  const bills = new Map<Arm, Bill>()
  for (const arm of arms) bills.set(arm, (await play(rig, arm, task, { silent })).bill)
  return (arm) => bills.get(arm) as Bill
}

/** The tokens that every request carries for todo tools and guidance. */
async function fixedCost(rig: Rig, arm: Arm): Promise<number> {
  const [request] = await rig.turn(await rig.session(rig.sandbox.project(arm.project(rig)), "anthropic"), [])
  const ours = (request?.blocks ?? []).flatMap(({ role, text }) =>
    role === "tools" ? (text.startsWith('{"name":"todo') ? [text] : []) : (text.match(/.*source="todo".*/) ?? []),
  )
  return countTokens(ours.join(""))
}

function nameOf({ kind, steps, ticksAlone }: Task): string {
  return `${kind}, ${steps} steps${ticksAlone ? ", ticks alone" : ""}`
}
