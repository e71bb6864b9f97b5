// `bun run eval --cache`: the tokens that a local server processes over one scripted task, in each reminder mode.
import { parseArgs } from "node:util"
import { hostsOf, interruption, positive, table, UsageError } from "../cli.ts"
import { sum } from "../eval/statistics.ts"
import { TARGET_FLAGS } from "../eval/target.ts"
import { Rig } from "../host/rig.ts"
import { FEWEST_STEPS, MODES, tokensProcessed } from "./cache.ts"
import { llamaServer } from "./llama-server.ts"

export async function cacheCommand(): Promise<void> {
  const { local, quant, host } = TARGET_FLAGS
  const { values } = parseArgs({
    options: { local, quant, host, cache: { type: "boolean" }, steps: { type: "string", default: "60" } },
  })
  if (values.local === undefined) throw new UsageError("--cache needs --local, since the server does the counting.")
  const steps = Math.ceil(positive("steps", values.steps))
  if (steps < FEWEST_STEPS) throw new UsageError(`--steps must be at least ${FEWEST_STEPS}.`)
  const hosts = hostsOf(values.host)
  await using cleanup = new AsyncDisposableStack()
  const server = await llamaServer(values.local, values.quant, cleanup)
  console.log(`${server.model} on llama-server ${server.build}: ${steps} steps with scripted replies.`)
  interruption().addEventListener("abort", () => cleanup.disposeAsync().then(() => process.exit(1)))

  for (const version of hosts) {
    const rig = new Rig(version)
    cleanup.defer(() => rig.stop())
    await rig.start()
    const rows = [[`OpenCode ${version}`, "Tokens processed", `Against ${MODES[0]?.name}`, "Most in one step"]]
    let baseline: number | undefined
    for (const mode of MODES) {
      const processed = await tokensProcessed(rig, server.url, mode, steps)
      const total = sum(processed)
      baseline ??= total
      const most = Math.max(...processed)
      rows.push([mode.name, total.toLocaleString("en"), `${(total / baseline).toFixed(2)}×`, most.toLocaleString("en")])
    }
    console.log(`\n${table(rows)}`)
  }
}
