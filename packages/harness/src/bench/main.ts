// `bun run bench`: prints the tables of docs/benchmarks.md.
import { cpus } from "node:os"
import { parseArgs } from "node:util"
import { command, hostsOf, positive, table, UsageError } from "../cli.ts"
import { Rig } from "../host/rig.ts"
import type { Version } from "../host/sandbox.ts"
import { checkCosts } from "./checks.ts"
import { type Figure, format, goalTable } from "./goals.ts"
import { heapOverSessions, workBeforeStep, workWithLinkedFile } from "./overhead.ts"
import { readingTable } from "./plan.ts"

const USAGE = `Usage: bun run bench [--host 1|2] [--only tokens|speed|growth|plans|checks|run|run-process] [--steps 60,600] [--pairs 5]

  --steps  the lengths of the tasks that are billed
  --pairs  how many times new hosts are started and timed against each other

The real hosts and a scripted model. The 600-step tasks and the timed hosts take most of the time.`

const SESSIONS = [500, 1000, 4000]

await command(USAGE, async () => {
  const { values } = parseArgs({
    options: {
      host: { type: "string" },
      only: { type: "string" },
      steps: { type: "string", default: "60,600" },
      pairs: { type: "string", default: "5" },
    },
  })
  if (![undefined, "tokens", "speed", "growth", "plans", "checks", "run", "run-process"].includes(values.only))
    throw new UsageError(
      `--only is "${values.only}", but must be tokens, speed, growth, plans, checks, run or run-process.`,
    )
  const runs = (part: string): boolean => (values.only ?? part) === part
  const lengths = values.steps.split(",").map((steps) => positive("steps", steps))
  const pairs = positive("pairs", values.pairs)
  const figures = new Map(hostsOf(values.host).map((version): [Version, Array<Figure>] => [version, []]))
  console.log(`${cpus().length} × ${cpus()[0]?.model}, ${process.platform}, Bun ${Bun.version}\n`)

  // These run in this process, so they come before the tokenizer's tables and any host's requests are in its heap.
  if (runs("speed")) {
    const sizes = (await heapOverSessions(SESSIONS)).map((size) => format(size, "megabytes"))
    console.log(
      `${table([
        ["Sessions", ...SESSIONS.map(String)],
        ["Live heap", ...sizes],
      ])}\n`,
    )
    for (const [version, own] of figures) own.push(...(await workBeforeStep(version)))
  }
  if (runs("plans")) {
    for (const [version, own] of figures) own.push(await workWithLinkedFile(version))
    console.log(`${readingTable()}\n`)
  }
  if (runs("checks")) console.log(`${await checkCosts()}\n`)
  if (values.only === "checks") return
  const { tokens, toolTokens } = await import("./tokens.ts")
  const { loadTime, taskTimes } = await import("./speed.ts")
  const { growth, tokensToPlan } = await import("./growth.ts")
  const { runBills } = await import("./run.ts")
  const { againstShellLoop, runnerCosts } = await import("./runner.ts")
  for (const [version, own] of figures) {
    const rig = await new Rig(version).start()
    try {
      if (runs("speed")) own.push(...(await taskTimes(version, pairs)), await loadTime(rig))
      if (runs("growth")) own.push(...(await growth(version)))
      if (runs("plans")) own.push(await tokensToPlan(rig), await toolTokens(rig))
      if (runs("run")) own.push(...(await runBills(rig)))
      if (runs("run-process")) own.push(await againstShellLoop(rig, pairs))
      // The command does the same with either host, and this one takes its turns sooner.
      if (runs("run-process") && version === 2) console.log(`${await runnerCosts(rig)}\n`)
      if (runs("tokens")) own.unshift(...(await tokens(rig, lengths)))
    } finally {
      await rig.stop()
    }
  }
  console.log(goalTable(figures))
})
