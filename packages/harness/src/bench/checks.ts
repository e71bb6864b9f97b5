// What watching a check costs in a large repository: the plugin's own hooks, on real git, outside a host.
import { execFileSync } from "node:child_process"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { git } from "#core/checks/fingerprint"
import { Calls } from "#plugin/edge/calls"
import { table } from "../cli.ts"
import { scratch, writeFiles } from "../host/sandbox.ts"
import { quantile } from "./quantile.ts"
import { connectWithoutHost } from "./without-host.ts"

const [FILES, FOLDERS, CHANGED, ROUNDS] = [50_000, 1000, 50, 11]
const GOAL_MS = 200

interface Sample {
  readonly time: number
  /** The longest wait of a timer that is due every millisecond. */
  readonly stall: number
  readonly gitCalls: number
}

export async function checkCosts(): Promise<string> {
  const root = scratch()
  const [directory, trace] = [`${root}/project`, `${root}/trace`]
  const samples = new Map<string, Array<Sample>>()
  const measure = async (name: string, work: () => Promise<unknown>): Promise<void> => {
    writeFileSync(trace, "")
    const ticks = [performance.now()]
    const timer = setInterval(() => ticks.push(performance.now()), 1)
    await work()
    clearInterval(timer)
    const gaps = [...ticks, performance.now()].map((tick, at) => tick - (ticks[at - 1] ?? tick))
    const gitCalls = readFileSync(trace, "utf8").split("built-in: git").length - 1
    const sample = { time: gaps.reduce((sum, gap) => sum + gap), stall: Math.max(...gaps), gitCalls }
    samples.set(name, [...(samples.get(name) ?? []), sample])
  }

  const edge = connectWithoutHost(directory, `${root}/todo.db`, console.error)
  const calls = new Calls(edge)
  const playItem = async (label: string, verify: string | undefined): Promise<void> => {
    const [session, input] = [crypto.randomUUID(), { command: "npm test 2>&1" }]
    const todo = (message: string, input: object): ReturnType<Calls["apply"]> =>
      calls.apply("0", { session, message, tool: "todo", input })
    await todo("plan", { action: "create", todos: [{ content: "Mend it", verify }] })
    await measure(`${label}: before the command`, async () => {
      await calls.noteOther("0", { session, message: "run", tool: "shell", input })
      await calls.commands.beforeShell("bash", {}, () => true)
    })
    await measure(`${label}: after it`, () => calls.commands.end(session, "0", input, { exit: 0 }))
    await measure(`${label}: the tick`, async () => {
      const [item] = (await todo("tick", { action: "check", index: 0 }))?.list.items ?? []
      if (item?.status !== "completed") throw new Error("The item did not close.")
    })
  }

  try {
    await makeRepository(directory)
    process.env.GIT_TRACE = trace
    for (let round = 0; round < ROUNDS; round++) {
      await measure("`git status` alone", () => git(directory, "status"))
      await playItem("With a check", "npm test")
      await playItem("With none", undefined)
    }
  } finally {
    delete process.env.GIT_TRACE
    await edge.close()
    rmSync(root, { recursive: true })
  }
  return report(samples)
}

async function makeRepository(directory: string): Promise<void> {
  const files = (amount: number, name: string, text: string): Record<string, string> =>
    Object.fromEntries(
      Array.from({ length: amount }, (_, n) => [`src/${n % FOLDERS}/${name}${n}.ts`, `${text} ${n % 100}`]),
    )
  writeFiles(directory, files(FILES, "module", "// Committed"))
  // Git reads every file that is no older than its index.
  await Bun.sleep(1100)
  const commit = "git -c gc.auto=0 -c user.name=bench -c user.email=bench@example.invalid commit -qm Start"
  execFileSync("sh", ["-c", `git init -q && git add -A && ${commit}`], { cwd: directory })
  writeFiles(directory, { ...files(CHANGED, "module", "// Edited"), ...files(CHANGED, "new", "// Untracked") })
}

function report(samples: ReadonlyMap<string, ReadonlyArray<Sample>>): string {
  const medians = [...samples].map(([name, all]) => {
    const median = (key: keyof Sample): number =>
      quantile(
        all.map((sample) => sample[key]),
        0.5,
      )
    return { name, time: median("time"), stall: median("stall"), gitCalls: median("gitCalls") }
  })
  const rows = medians.map(({ name, time, stall, gitCalls }) => [
    name,
    time < GOAL_MS ? `${time.toFixed(1)} ms` : `**${time.toFixed(1)} ms, missed**`,
    `${(time / (medians[0]?.time ?? Number.NaN)).toFixed(2)}×`,
    `${stall.toFixed(1)} ms`,
    String(gitCalls),
  ])
  return table([
    ["Moment", `Time (goal: under ${GOAL_MS} ms)`, "Against `git status`", "Longest stall", "Calls to git"],
    ...rows,
  ])
}
