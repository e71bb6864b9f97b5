// The benchmark's scripted tasks. Each has six items of equal length, kept up to date as the guidance asks.
import type { Rig } from "../host/rig.ts"
import type { Call, Reply } from "../model/server.ts"
import { wholeList } from "../model/whole-list.ts"

export const ITEMS = [
  "Find every use of parseConfig across the packages",
  "Rename the definition and its re-exports",
  "Update the call sites in the server",
  "Update the call sites in the command line",
  "Update the tests and their fixtures",
  "Run the test suite and fix what fails",
]
const LINES_A_FILE = 20
const LINES_AN_EDIT = 5
const FILES_A_BATCH = 4
const STEPS_A_SHORT_TURN = 3

export type Bookkeeping = "none" | "todo" | "todowrite"

export interface Task {
  readonly kind: "reading" | "editing" | "short turns"
  readonly steps: number
  /** Each update of the list takes a further step of its own, as it does with most real models. */
  readonly ticksAlone?: boolean
}

export interface Turn {
  readonly prompt: string
  readonly replies: ReadonlyArray<Reply>
}

export function files({ steps }: Task): Record<string, string> {
  return Object.fromEntries(
    Array.from({ length: steps + FILES_A_BATCH }, (_, file) => [pathOf(file), source(file, LINES_A_FILE)]),
  )
}

export function turns(rig: Rig, { kind, steps, ticksAlone }: Task, bookkeeping: Bookkeeping): ReadonlyArray<Turn> {
  const stepsATurn = kind === "short turns" ? STEPS_A_SHORT_TURN : steps
  const [turnCount, workATurn] = [Math.floor(steps / stepsATurn), stepsATurn - 1]
  const lastWork = turnCount * workATurn - 1
  const updates = new Map(
    Array.from({ length: ITEMS.length + 1 }, (_, done) => [Math.round((done * lastWork) / ITEMS.length), done]),
  )
  const work = (step: number): ReadonlyArray<Reply> => {
    const done = updates.get(step)
    const ticks = done === undefined ? [] : update(rig, bookkeeping, done)
    const own = kind === "editing" ? editingStep(rig, step) : [rig.read(pathOf(step))]
    const calls = [...ticks, ...own].map((call, position) => ({ ...call, id: `call_${step}_${position}` }))
    return ticksAlone && ticks.length > 0 ? [{ calls: calls.slice(0, 1) }, { calls: calls.slice(1) }] : [{ calls }]
  }
  return Array.from({ length: turnCount }, (_, turn) => ({
    prompt: turn === 0 ? "Rename parseConfig to loadConfig everywhere." : "Good. Go on with the next two files.",
    replies: [
      ...Array.from({ length: workATurn }, (_, step) => work(turn * workATurn + step)).flat(),
      { text: "Done." },
    ],
  }))
}

/** One step reads a batch of files, and each of the next edits one of them. */
function editingStep(rig: Rig, step: number): ReadonlyArray<Call> {
  if (step % (FILES_A_BATCH + 1) === 0)
    return Array.from({ length: FILES_A_BATCH }, (_, later) => rig.read(pathOf(step + later + 1)))
  const lines = source(step, LINES_AN_EDIT)
  return [rig.edit(pathOf(step), lines, lines.replaceAll("parseConfig", "loadConfig"))]
}

function update({ version }: Rig, bookkeeping: Bookkeeping, done: number): ReadonlyArray<Call> {
  if (bookkeeping === "none") return []
  if (bookkeeping === "todo")
    return [
      { name: "todo", input: done === 0 ? { action: "create", todos: ITEMS } : { action: "check", index: done - 1 } },
    ]
  return [wholeList(version, ITEMS, done)]
}

export function pathOf(file: number): string {
  return `src/${file}.js`
}

export function source(file: number, lines: number): string {
  const line = (n: number): string => `export const value${file}_${n} = parseConfig(source, ${n})\n`
  return Array.from({ length: lines }, (_, n) => line(n)).join("")
}
