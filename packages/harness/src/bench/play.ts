// Plays a task in a real host with the scripted model, and takes its bill and its time.
import type { Rig } from "../host/rig.ts"
import { writeFiles } from "../host/sandbox.ts"
import type { Recorded } from "../model/request.ts"
import type { Reply, Responder } from "../model/server.ts"
import type { Arm } from "./arms.ts"
import { Bill } from "./cache.ts"
import { files, type Task, turns } from "./task.ts"

export interface Played {
  readonly bill: Bill
  /** From each prompt until the session is idle, less the scripted model's own time. */
  readonly milliseconds: number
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

export interface Conditions {
  /** The server is a local one, which keeps a cache and does not report it. */
  readonly silent?: boolean
  /** A project of the arm's that the host has loaded already. */
  readonly directory?: string
  readonly take?: Baton
}

export async function play(rig: Rig, arm: Arm, task: Task, conditions: Conditions = {}): Promise<Played> {
  const { silent = false, directory = rig.sandbox.project(arm.project(rig)), take = baton() } = conditions
  let giveBack = await take()
  writeFiles(directory, files(task))
  const session = await rig.session(directory, silent ? "chat" : "anthropic")
  const bill = new Bill()
  let [steps, milliseconds, since] = [0, 0, performance.now()]

  const billed =
    (reply: Reply): Responder =>
    async (request) => {
      steps++
      milliseconds += request.time - since
      const cached = charge(rig, bill, directory, request, reply)
      giveBack()
      giveBack = await take()
      since = performance.now()
      return silent ? reply : { ...reply, usage: { cached } }
    }
  const script = turns(rig, task, arm.bookkeeping)
  for (const { prompt, replies } of script) await rig.turn(session, replies.map(billed), prompt)
  milliseconds += performance.now() - since

  const failed = (await session.transcript()).flatMap((message) => message.calls).find((call) => !call.ok)
  giveBack()
  if (failed) throw new Error(`A call to ${failed.name} failed: ${failed.output}`)
  const scripted = script.flatMap(({ replies }) => replies).length
  if (steps !== scripted) throw new Error(`The task took ${steps} steps instead of ${scripted}.`)
  return { bill, milliseconds }
}

/** Charges a request and its reply, and gives the tokens that were read from the cache. */
export function charge(rig: Rig, bill: Bill, directory: string, request: Recorded, reply: Reply): number {
  // A long task's requests would not fit in memory.
  rig.model.requests.length = 0
  // The scratch folder's random name is in every result, and would put noise into the count.
  const cached = bill.request(
    request.blocks.map((block) => ({ ...block, text: block.text.replaceAll(directory, "/project") })),
  )
  bill.reply(reply.text ?? JSON.stringify(reply.calls?.map(({ name, input }) => ({ name, input }))))
  return cached
}
