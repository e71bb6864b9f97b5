// Our own work before a step, and our memory. Both are measured outside a host, whose own would drown them: the
// adapter's conversions, core and a real database, on generated messages of the host's shape.
import { rmSync } from "node:fs"
import * as Effect from "effect/Effect"
import { startingAt, type Transcript } from "#core/host/host"
import { MAX_ITEMS } from "#core/list/item"
import type { Edge } from "#plugin/edge/edge"
import { scratch, type Version } from "../host/sandbox.ts"
import { type Figure, format } from "./goals.ts"
import { planOf } from "./plan.ts"
import { quantile } from "./quantile.ts"
import { type Generated, SHAPES, type Shape } from "./shapes.ts"
import { connectWithoutHost } from "./without-host.ts"

const SAMPLES = 300

class Conversation {
  private readonly messages: Array<unknown> = []
  private readonly history: Array<Generated> = []
  private readonly edge: Edge
  private readonly shape: Shape
  private readonly session: string

  constructor(edge: Edge, shape: Shape, session: string) {
    this.edge = edge
    this.shape = shape
    this.session = session
  }

  /** The items are typed out or, with `linked`, written to a file in the project and linked. */
  async plan(amount: number, linked = false): Promise<void> {
    this.grow("user")
    await this.step()
    const todos = Array.from({ length: amount }, (_, n) => `Update the call sites in module ${n}`)
    if (linked) await Bun.write(`${this.edge.directory}/tasks.md`, planOf(todos))
    const input = { action: "create", ...(linked ? { file: "tasks.md" } : { todos }) }
    await this.edge.run((loop) =>
      loop.onCall({ session: this.session, message: this.grow("todo"), position: 0, tool: "todo", input }),
    )
  }

  end(): Promise<void> {
    return this.edge.hook((loop) => loop.onIdle(this.session))
  }

  async edit(): Promise<void> {
    const action = { session: this.session, message: this.grow("edit"), position: 0, input: {} }
    await this.edge.hook((loop) => loop.onAction({ ...action, kind: "edit" }))
  }

  grow(what: "user" | "edit" | "todo"): string {
    // The hosts' ids sort in the order of writing.
    const [id, time] = [`msg_${String(this.history.length).padStart(6, "0")}`, this.history.length + 1]
    const message = what === "user" ? this.shape.user(id, time) : this.shape.reply(id, time, what)
    this.messages.push(...message.sent)
    this.history.push(message)
    return id
  }

  transcript(from: string | undefined): Transcript {
    return startingAt(from, this.history, ({ id }) => id).flatMap((message) => message.toStored(this.edge.directory))
  }

  /** Milliseconds that the hook takes. */
  async step(): Promise<number> {
    const request = [...this.messages]
    const began = performance.now()
    await this.edge.run((loop) =>
      Effect.map(
        loop.beforeStep({
          session: this.session,
          purpose: "step",
          planning: false,
          messages: this.shape.toMessages(request),
          tools: ["todo"],
          cached: Effect.succeed(true),
          bytesAfter: () => 0,
        }),
        ({ additions }) => this.shape.attach(request, additions),
      ),
    )
    return performance.now() - began
  }
}

async function measuring<A>(
  version: Version,
  measure: (open: (session: string) => Conversation) => Promise<A>,
): Promise<A> {
  const folder = scratch()
  const faults: Array<string> = []
  let current: Conversation | undefined
  const edge = connectWithoutHost(
    folder,
    `${folder}/todo.db`,
    (fault) => faults.push(fault),
    (from) => current?.transcript(from) ?? [],
  )
  const measured = await measure((session) => {
    current = new Conversation(edge, SHAPES[version], session)
    return current
  })
  await edge.close()
  rmSync(folder, { recursive: true })
  if (faults.length > 0) throw new Error(faults.join("\n"))
  return measured
}

export async function workBeforeStep(version: Version): Promise<ReadonlyArray<Figure>> {
  const [usual, long] = [await slowSteps(version, 100, 1000), await slowSteps(version, 100, 10_000)]
  const goal = { atMost: 2 }
  return [
    { measure: "Our work before a step, p95: 100 items, 1,000 messages", value: usual, unit: "work", goal },
    {
      measure: "Its growth at 10,000 messages",
      value: long / usual,
      unit: "growth",
      goal: { atMost: 12 },
      remark: format(long, "work"),
    },
  ]
}

export async function workWithLinkedFile(version: Version): Promise<Figure> {
  // Once to warm the process up.
  await slowSteps(version, MAX_ITEMS, 1000, true)
  const measure = `Our work before a step, p95: a linked file of ${MAX_ITEMS} boxes with details, 1,000 messages`
  return { measure, value: await slowSteps(version, MAX_ITEMS, 1000, true), unit: "work", goal: { atMost: 2 } }
}

/** The 95th percentile in milliseconds. Every step edits and none ticks, which brings the most reminders. */
function slowSteps(version: Version, items: number, messages: number, linked = false): Promise<number> {
  return measuring(version, async (open) => {
    const conversation = open("long")
    await conversation.plan(items, linked)
    const times: Array<number> = []
    for (let length = 2; length < messages + SAMPLES / 2; length++) {
      await conversation.edit()
      if (length >= messages - SAMPLES / 2) times.push(await conversation.step())
      else if (length % 5 === 1) await conversation.step()
    }
    return quantile(times, 0.95)
  })
}

/** Megabytes of live heap after each of these numbers of sessions. */
export function heapOverSessions(marks: ReadonlyArray<number>): Promise<ReadonlyArray<number>> {
  return measuring(2, async (open) => {
    const sizes: Array<number> = []
    for (let session = 1; session <= Math.max(...marks); session++) {
      const conversation = open(`session ${session}`)
      await conversation.plan(20)
      conversation.grow("user")
      await conversation.step()
      await conversation.end()
      if (!marks.includes(session)) continue
      Bun.gc(true)
      sizes.push(process.memoryUsage().heapUsed / 1e6)
    }
    return sizes
  })
}
