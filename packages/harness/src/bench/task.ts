// The benchmark's scripted task: six items, each an equal run of file reads, kept up to date as the guidance asks.
import type { Rig } from "../host/rig.ts"
import type { Call, Reply } from "../model/server.ts"
import { Bill } from "./cache.ts"

const ITEMS = [
  "Find every use of parseConfig across the packages",
  "Rename the definition and its re-exports",
  "Update the call sites in the server",
  "Update the call sites in the command line",
  "Update the tests and their fixtures",
  "Run the test suite and fix what fails",
]

export type Bookkeeping = "none" | "todo" | "todowrite"

/** One file a step. */
export function files(steps: number, lines = 20): Record<string, string> {
  const source = (file: number): string =>
    Array.from(
      { length: lines },
      (_, line) => `export const value${file}_${line} = parseConfig(source, ${line})\n`,
    ).join("")
  return Object.fromEntries(Array.from({ length: steps }, (_, file) => [`src/${file}.js`, source(file)]))
}

export interface Played {
  readonly bill: Bill
  /** Milliseconds from each reply to the next request. */
  readonly gaps: ReadonlyArray<number>
}

/** Tasks that share a baton take their steps in turn: each waits for it, and gives it back by the function that it gets. */
export type Baton = () => Promise<() => void>

export function baton(): Baton {
  let free = Promise.resolve()
  return async () => {
    const [mine, next] = [free, Promise.withResolvers<void>()]
    free = next.promise
    await mine
    return next.resolve
  }
}

export async function play(
  rig: Rig,
  directory: string,
  steps: number,
  bookkeeping: Bookkeeping,
  take = baton(),
): Promise<Played> {
  let giveBack = await take()
  const bill = new Bill()
  const gaps: Array<number> = []
  let answered: number | undefined
  const replies = script(rig, steps, bookkeeping)
  await rig.turn(
    await rig.session(directory, "anthropic"),
    replies.map((reply) => async (request) => {
      if (answered) gaps.push(request.time - answered)
      // A long task's requests would not fit in memory.
      rig.model.requests.length = 0
      // The scratch folder's random name is in every result, and would put noise into the count.
      const cached = bill.request(
        request.blocks.map((block) => ({ ...block, text: block.text.replaceAll(directory, "/project") })),
      )
      bill.reply(reply.text ?? JSON.stringify(reply.calls?.map(({ name, input }) => ({ name, input }))))
      giveBack()
      giveBack = await take()
      answered = performance.now()
      return { ...reply, usage: { cached } }
    }),
    "Rename parseConfig to loadConfig everywhere.",
  )
  giveBack()
  if (gaps.length !== steps - 1) throw new Error(`The task took ${gaps.length + 1} steps instead of ${steps}.`)
  return { bill, gaps }
}

function script(rig: Rig, steps: number, bookkeeping: Bookkeeping): ReadonlyArray<Reply> {
  const reads = steps - 1
  const updates = new Map(
    Array.from({ length: ITEMS.length + 1 }, (_, done) => [Math.round((done * (reads - 1)) / ITEMS.length), done]),
  )
  const work = Array.from({ length: reads }, (_, step): Reply => {
    const done = updates.get(step)
    const calls = [...(done === undefined ? [] : update(bookkeeping, done)), rig.read(`src/${step}.js`)]
    return { calls: calls.map((call, position) => ({ ...call, id: `call_${step}_${position}` })) }
  })
  return [...work, { text: "Done." }]
}

function update(bookkeeping: Bookkeeping, done: number): ReadonlyArray<Call> {
  if (bookkeeping === "none") return []
  if (bookkeeping === "todo")
    return [
      { name: "todo", input: done === 0 ? { action: "create", todos: ITEMS } : { action: "check", index: done - 1 } },
    ]
  const status = (index: number): string => (index < done ? "completed" : index === done ? "in_progress" : "pending")
  return [
    {
      name: "todowrite",
      input: { todos: ITEMS.map((content, index) => ({ content, status: status(index), priority: "medium" })) },
    },
  ]
}
