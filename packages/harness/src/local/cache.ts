// What a real llama-server has to process over one task. The replies are scripted, so that every mode takes the same
// steps. Each request that the host sends is passed to the server, which counts the tokens that its cache did not hold.
import * as Schema from "effect/Schema"
import { UsageError } from "../cli.ts"
import type { Rig } from "../host/rig.ts"
import type { Body } from "../model/request.ts"
import type { Call, Reply, Responder } from "../model/server.ts"

export interface Mode {
  readonly name: string
  readonly mode: "every-step" | "append-only" | "auto"
  /** Whether the host is told how much the server took from its cache. */
  readonly reportsCache: boolean
}

export const MODES: ReadonlyArray<Mode> = [
  { name: "append-only", mode: "append-only", reportsCache: true },
  { name: "default", mode: "auto", reportsCache: true },
  { name: "default, cache report withheld", mode: "auto", reportsCache: false },
  { name: "every-step", mode: "every-step", reportsCache: true },
]

const ITEMS = ["parser", "router", "storage", "billing", "mailer", "reports"].map((part) => `Review the ${part} files`)
export const FEWEST_STEPS = ITEMS.length + 2
const LINES_A_FILE = 20

const Counted = Schema.Struct({ timings: Schema.Struct({ prompt_n: Schema.Int, cache_n: Schema.Int }) })

/** The tokens that the server processed at each step. */
export async function tokensProcessed(
  rig: Rig,
  url: string,
  mode: Mode,
  steps: number,
): Promise<ReadonlyArray<number>> {
  const paths = Array.from({ length: steps - 1 }, (_, file) => `src/${file}.js`)
  const directory = rig.sandbox.project({
    options: { surface: "interactive", reminder: { mode: mode.mode } },
    files: Object.fromEntries(paths.map((path, file) => [path, source(file)])),
  })
  const processed: Array<number> = []
  let failure: Error | undefined
  const counted =
    (reply: Reply): Responder =>
    (request) =>
      count(url, request.body, processed.length > 0).then(
        ({ prompt_n, cache_n }) => {
          processed.push(prompt_n)
          const usage = mode.reportsCache ? { input: prompt_n, cached: cache_n } : { input: prompt_n + cache_n }
          return { ...reply, usage }
        },
        (error) => {
          failure = error
          return { text: "Stopped." }
        },
      )
  const replies = [
    ...paths.map((path, at) => ({ calls: [...bookkeeping(at, paths.length), rig.read(path)] })),
    { text: "Done." },
  ]
  await rig.turn(await rig.session(directory), replies.map(counted), "Review every file in src.")
  if (failure) throw failure
  if (processed.length !== steps) throw new Error(`The task took ${processed.length} steps instead of ${steps}.`)
  return processed
}

/** The list is made with the first read, and its items are ticked at even intervals up to the last. */
function bookkeeping(read: number, reads: number): ReadonlyArray<Call> {
  if (read === 0) return [{ name: "todo", input: { action: "create", todos: ITEMS } }]
  const index = ITEMS.findIndex((_, item) => Math.round(((item + 1) * (reads - 1)) / ITEMS.length) === read)
  return index < 0 ? [] : [{ name: "todo", input: { action: "check", index } }]
}

function source(file: number): string {
  return Array.from({ length: LINES_A_FILE }, (_, line) => `export const limit${line} = setting(${file})\n`).join("")
}

/** A task's first request does not use the cache, which holds the last mode's task. */
async function count(url: string, { messages, tools }: Body, useCache: boolean): Promise<typeof Counted.Type.timings> {
  const response = await fetch(`${url}/v1/chat/completions`, {
    method: "POST",
    body: JSON.stringify({ messages, tools, max_tokens: 1, cache_prompt: useCache }),
    timeout: false,
  } as BunFetchRequestInit)
  if (!response.ok) throw new UsageError(`llama-server refused a request. Try fewer --steps. ${await response.text()}`)
  return Schema.decodeUnknownSync(Counted)(await response.json()).timings
}
