// The bill of `opencode-todo run`, against that of the same plan in one session.
import { join } from "node:path"
import { table } from "../cli.ts"
import { planRunCommand } from "../host/plan-run.ts"
import type { Rig } from "../host/rig.ts"
import type { Call, Reply, Responder } from "../model/server.ts"
import { Bill } from "./cache.ts"
import { type Figure, format } from "./goals.ts"
import { charge } from "./play.ts"
import { files, ITEMS, pathOf, source } from "./task.ts"

const STEPS_AN_ITEM = [10, 100]
/** What a session reads to get its bearings, a step for each. */
const BEARINGS = Object.fromEntries([0, 1, 2, 3].map((file) => [`docs/${file}.js`, source(file, 100)]))
const DONE: Reply = { text: "Done." }

const tick = (index: number): Call => ({ name: "todo", input: { action: "check", index } })

export async function runBills(rig: Rig): Promise<ReadonlyArray<Figure>> {
  const rows = [
    [`OpenCode ${rig.version}`, "Bill: one session", "`run`", "Ratio", "Peak context: one session", "`run`"],
  ]
  const figures: Array<Figure> = []
  for (const steps of STEPS_AN_ITEM) {
    const [one, fresh] = [await billOf(rig, steps, "one session"), await billOf(rig, steps, "run")]
    const [name, value] = [`${ITEMS.length} items of ${steps} steps`, fresh.total / one.total]
    const tokens = (...amounts: Array<number>): Array<string> => amounts.map((amount) => format(amount, "tokens"))
    rows.push([name, ...tokens(one.total, fresh.total), format(value, "ratio"), ...tokens(one.peak, fresh.peak)])
    const measure = `Bill of \`run\` against one session: ${name}`
    if (steps === STEPS_AN_ITEM.at(-1)) figures.push({ measure, value, unit: "ratio", goal: { atMost: 0.5 } })
  }
  console.log(`${table(rows)}\n`)
  return figures
}

async function billOf(rig: Rig, steps: number, arm: "one session" | "run"): Promise<Bill> {
  const plan = ITEMS.map((item) => `- [ ] ${item}\n`).join("")
  const work = files({ kind: "reading", steps: steps * ITEMS.length })
  const directory = rig.sandbox.project({ files: { ...work, ...BEARINGS, "TODO.md": plan } })
  const bill = new Bill()
  const billed =
    (reply: Reply): Responder =>
    (request) => ({ ...reply, usage: { cached: charge(rig, bill, directory, request, reply) } })
  const bearings = (...first: ReadonlyArray<Call>): Array<Reply> =>
    Object.keys(BEARINGS).map((path, at) => ({ calls: [...(at === 0 ? first : []), rig.read(path)] }))
  const item = (position: number, index: number): Array<Reply> =>
    Array.from({ length: steps }, (_, step) => ({
      calls: [
        rig.read(pathOf(position * steps + step)),
        ...(step === steps - 1 ? [rig.write(`done-${position}`, ""), tick(index)] : []),
      ],
    }))

  if (arm === "run") {
    for (const position of ITEMS.keys()) rig.model.scriptNext([...bearings(), ...item(position, 0), DONE].map(billed))
    await runToEnd(planRunCommand(rig, directory, { attach: true, flags: ["--model=mock-anthropic/scripted"] }))
  } else {
    const link: Call = { name: "todo", input: { action: "create", file: "TODO.md" } }
    const replies = [...bearings(link), ...ITEMS.flatMap((_, position) => item(position, position)), DONE]
    await rig.turn(await rig.session(directory, "anthropic"), replies.map(billed), "Work through TODO.md.")
  }
  if ((await Bun.file(join(directory, "TODO.md")).text()).includes("[ ]")) throw new Error(`${arm} left a box open.`)
  return bill
}

export async function runToEnd(command: ReturnType<typeof planRunCommand>): Promise<string> {
  const child = Bun.spawn({ ...command, stderr: "pipe" })
  const [output, progress, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited])
  if (exitCode !== 0) throw new Error(`The run exited with ${exitCode}:\n${progress}${output}`)
  return output
}
