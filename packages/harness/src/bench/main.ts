// `bun run bench`: prints the tables of docs/benchmarks.md.
import { cpus } from "node:os"
import { parseArgs } from "node:util"
import { command, hostsOf, positive, table, UsageError } from "../cli.ts"
import { Rig } from "../host/rig.ts"
import type { Version } from "../host/sandbox.ts"
import { heapOverSessions, workBeforeStep, workWithLinkedFile } from "./overhead.ts"
import { quantile } from "./quantile.ts"

const USAGE = `Usage: bun run bench [--host 1|2] [--only tokens|speed|growth] [--steps 60,600] [--pairs 9]

The real hosts and a scripted model. The 600-step tasks, and the pairs of hosts that are timed, take most of the time.`

await command(USAGE, async () => {
  const { values } = parseArgs({
    options: {
      host: { type: "string" },
      only: { type: "string" },
      steps: { type: "string", default: "60,600" },
      pairs: { type: "string", default: "9" },
    },
  })
  if (![undefined, "tokens", "speed", "growth"].includes(values.only))
    throw new UsageError(`--only is "${values.only}", but must be tokens, speed or growth.`)
  const runs = (part: string): boolean => (values.only ?? part) === part
  const lengths = values.steps.split(",").map((steps) => positive("steps", steps))
  const hosts = hostsOf(values.host)
  console.log(`${cpus().length} × ${cpus()[0]?.model}, ${process.platform}, Bun ${Bun.version}\n`)
  if (runs("speed")) await memory()
  for (const version of hosts) {
    const rig = await new Rig(version).start()
    try {
      if (runs("speed")) await speed(version, rig, positive("pairs", values.pairs))
      if (runs("growth")) await longLists(rig)
      if (runs("tokens")) await tokens(rig, lengths)
    } finally {
      await rig.stop()
    }
  }
})

async function memory(): Promise<void> {
  const marks = [500, 1000, 4000]
  const sizes = await heapOverSessions(marks)
  const cells = sizes.map((size) => `${size.toFixed(1)} MB (${(size / (sizes[0] ?? size)).toFixed(2)}×)`)
  console.log(
    `${table([
      ["Sessions", ...marks.map(String)],
      ["Live heap", ...cells],
    ])}\n`,
  )
}

// The tokenizer's tables are loaded only after the heap has been measured.
async function speed(version: Version, rig: Rig, pairs: number): Promise<void> {
  const [small, large] = [await workBeforeStep(version, 100, 1000), await workBeforeStep(version, 500, 10_000)]
  const { loadTime, stepRatios } = await import("./speed.ts")
  const ratios = await stepRatios(version, pairs)
  const [least, median, most] = [0, 0.5, 1].map((share) => `${quantile(ratios, share).toFixed(3)}×`)
  const rows = [
    [`OpenCode ${version}`, ""],
    ["Our work before a step, p95: 100 items, 1,000 messages", `${small.toFixed(2)} ms`],
    ["The same with 500 items, 10,000 messages", `${large.toFixed(2)} ms (${(large / small).toFixed(1)}×)`],
    ["A whole step against the bare host's", `${median} (pairs: ${least} to ${most})`],
    ["Plugin load", `${(await loadTime(rig)).toFixed(0)} ms`],
  ]
  console.log(`${table(rows)}\n`)
}

async function longLists(rig: Rig): Promise<void> {
  const { growth, tokensToPlan } = await import("./growth.ts")
  const { transcriptBytes, databaseBytes, stepRatio } = await growth(rig.version)
  const { linked, typed } = await tokensToPlan(rig)
  const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(2)} MB`
  const rows = [
    [`OpenCode ${rig.version}`, ""],
    ["Transcript: 300 items of 200 characters, 100 checks", megabytes(transcriptBytes)],
    ["Our database and its log", megabytes(databaseBytes)],
    ["A plain step after them, against one with a small list", `${stepRatio.toFixed(2)}×`],
    ["Output tokens to link 60 tasks", `${linked} (${typed} to type them)`],
    [
      "Our work before a step, p95: a linked file of 500 boxes",
      `${(await workWithLinkedFile(rig.version)).toFixed(2)} ms`,
    ],
  ]
  console.log(`${table(rows)}\n`)
}

async function tokens(rig: Rig, lengths: ReadonlyArray<number>): Promise<void> {
  const { bills, builtIn, bySize, fixedCost, WATCHED } = await import("./tokens.ts")
  const own = await fixedCost(rig, builtIn(rig))
  console.log(
    `OpenCode ${rig.version}: both tools and the guidance are ${await fixedCost(rig, { options: WATCHED })} tokens; the host's own todowrite is ${own}.\n`,
  )
  console.log(`${await bySize(rig)}\n`)
  for (const steps of lengths) console.log(`${await bills(rig, steps)}\n`)
}
