// What `opencode-todo run` itself takes: against a shell loop, as a plan grows, for a checkpoint, and to start.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { Checkpoints } from "#runner/workspace/checkpoints"
import { repositoryOf } from "#runner/workspace/git"
import { table } from "../cli.ts"
import { planRunCommand } from "../host/plan-run.ts"
import type { Rig } from "../host/rig.ts"
import { CHECKOUT, COMMAND, writeFiles } from "../host/sandbox.ts"
import { type Figure, format } from "./goals.ts"
import { quantile } from "./quantile.ts"
import { runToEnd } from "./run.ts"

const LOOPED_ITEMS = 20
const TREE_FILES = 50_000
const REPEATS = 9
const NODE = join(CHECKOUT, `node_modules/node-${process.platform}-${process.arch}/bin/node`)
const COMMIT =
  "git init -q && git add -A && git -c gc.auto=0 -c user.name=bench -c user.email=bench@example.invalid commit -qm Start"

/** Memory is sampled, since the peak that Linux reports begins at that of the parent process. */
const METER = `
let peak = 0
setInterval(() => { peak = Math.max(peak, process.memoryUsage.rss()) }, 100).unref()
process.on("exit", () => {
  const { user, system } = process.cpuUsage()
  console.log(JSON.stringify({ time: (user + system) / 1e3, memory: peak / 1e6 }))
})`

/** The loop has the bare host, runs no check and keeps no checkpoint. `run` starts its own server. */
export async function againstShellLoop(rig: Rig, pairs: number): Promise<Figure> {
  const ratios: Array<number> = []
  const seconds: Array<string> = []
  for (let pair = 0; pair < pairs; pair++) {
    const looped = await trivialPlan(rig, LOOPED_ITEMS, false)
    const turn = [rig.command, "run", ...(rig.version === 2 ? ["--standalone"] : []), "--title=Item"].join(" ")
    const script = `for item in $(seq ${LOOPED_ITEMS}); do echo "Write $item.txt" | ${turn}; done; test -f ${LOOPED_ITEMS}.txt`
    const loop = await timed(() =>
      runToEnd({ cmd: ["sh", "-c", script], cwd: looped, env: { ...rig.sandbox.env, PWD: looped } }),
    )
    const planned = await trivialPlan(rig, LOOPED_ITEMS, false)
    const run = await timed(() => runToEnd(planRunCommand(rig, planned)))
    ratios.push(run / loop)
    seconds.push(`${(run / 1000).toFixed(1)} s against ${(loop / 1000).toFixed(1)} s`)
  }
  const value = median(ratios)
  const measure = `${LOOPED_ITEMS} trivial items, against a shell loop of \`opencode run\``
  return { measure, value, unit: "ratio", goal: { atMost: 0.3 }, remark: seconds[ratios.indexOf(value)] }
}

export async function runnerCosts(rig: Rig): Promise<string> {
  const start = await usageOf(rig, 1)
  const short = await usageOf(rig, 50)
  const long = await usageOf(rig, 500)
  const perItem = (key: "time" | "wall"): [number, number] => [
    (long[key] - start[key]) / 499,
    (short[key] - start[key]) / 49,
  ]
  const { first, later, status } = await checkpointTimes(rig)
  const row = (measure: string, [value, base]: readonly [number, number], unit: Figure["unit"], goal?: number) => {
    const ratio = format(value / base, "ratio")
    const verdict = goal && value / base > goal ? `**${ratio}, missed**` : ratio
    return [measure, `${format(value, unit)} against ${format(base, unit)}`, verdict, goal ? `at most ${goal}×` : ""]
  }
  return table([
    ["Measure", "Figures", "Ratio", "Goal"],
    row("The command's processor time for an item, of 500 against of 50", perItem("time"), "load", 1.1),
    row("The whole time for an item, of 500 against of 50", perItem("wall"), "load"),
    row("The command's peak memory, for 500 items against 50", [long.memory, short.memory], "megabytes", 1.1),
    row("A checkpoint after ten edits in 50,000 files, against `git status`", [later, status], "load", 3),
    row("A plan's first checkpoint there", [first, status], "load"),
    row("The command's start on Node, against Bun", await startTimes(rig), "load", 3),
  ])
}

/** Makes a repository with a plan whose items each write one file, and scripts their sessions. */
async function trivialPlan(rig: Rig, items: number, listsPlugin: boolean): Promise<string> {
  const names = Array.from({ length: items }, (_, item) => `${item + 1}.txt`)
  const plan = names.map((name) => `- [ ] Write ${name}\n  verify: \`test -f ${name}\`\n`).join("")
  const directory = rig.sandbox.project({ files: { "TODO.md": plan }, options: listsPlugin && {} })
  await Bun.$`sh -c ${COMMIT}`.cwd(directory).env(rig.sandbox.env)
  for (const name of names) rig.model.scriptNext([{ calls: [rig.write(name, "Written.")] }, { text: "Done." }])
  return directory
}

/** Returns what the command's own process takes, without the host, git and the checks, and the time on the clock. */
async function usageOf(rig: Rig, items: number): Promise<Record<"time" | "memory" | "wall", number>> {
  writeFiles(rig.sandbox.root, { "meter.js": METER })
  const run = planRunCommand(rig, await trivialPlan(rig, items, true), { attach: true })
  const began = performance.now()
  const output = await runToEnd({ ...run, cmd: run.cmd.toSpliced(1, 0, `--preload=${rig.sandbox.root}/meter.js`) })
  return { ...JSON.parse(output.trimEnd().split("\n").at(-1) ?? ""), wall: performance.now() - began }
}

async function checkpointTimes({ sandbox }: Rig): Promise<Record<"first" | "later" | "status", number>> {
  const names = Array.from({ length: TREE_FILES }, (_, file) => `src/${file % 500}/${file}.js`)
  const root = sandbox.project({ files: Object.fromEntries(names.map((name) => [name, `// ${name}\n`])) })
  await Bun.$`sh -c ${`sleep 1; ${COMMIT}`}`.cwd(root).env(sandbox.env)
  const checkpoints = new Checkpoints(join(sandbox.root, "store"), root, await Effect.runPromise(repositoryOf(root)))
  const first = await timed(() => Effect.runPromise(Effect.andThen(checkpoints.create(), checkpoints.fixScope())))
  const later: Array<number> = []
  const status: Array<number> = []
  for (let round = 0; round < REPEATS; round++) {
    const before = await Effect.runPromise(checkpoints.take())
    writeFiles(root, Object.fromEntries(names.slice(0, 10).map((name) => [name, `// Round ${round}\n`])))
    later.push(
      await timed(() =>
        Effect.runPromise(Effect.flatMap(checkpoints.take(), (tree) => checkpoints.between(before, tree))),
      ),
    )
    status.push(await timed(() => Bun.$`git status --porcelain`.cwd(root).quiet()))
  }
  return { first, later: median(later), status: median(status) }
}

/** A dry run loads all of the command's code. Node's first start fills its cache, and the median leaves that out. */
async function startTimes({ sandbox }: Rig): Promise<[number, number]> {
  const cwd = sandbox.project({ files: { "TODO.md": "- [ ] Start\n" } })
  const start = (...program: Array<string>) =>
    timed(() => runToEnd({ cmd: [...program, "run", "TODO.md", "--dry-run"], cwd, env: sandbox.env }))
  const onNode: Array<number> = []
  const onBun: Array<number> = []
  for (let round = 0; round < REPEATS; round++) {
    onNode.push(await start(NODE, join(COMMAND, "../launcher.js")))
    onBun.push(await start(process.execPath, COMMAND))
  }
  return [median(onNode), median(onBun)]
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now()
  await work()
  return performance.now() - began
}

function median(values: ReadonlyArray<number>): number {
  return quantile(values, 0.5)
}
