// What a long list costs in the real hosts: room in the transcript and in our database, and time in the steps after it.
import { statSync } from "node:fs"
import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import { Rig } from "../host/rig.ts"
import type { Version } from "../host/sandbox.ts"
import type { Session } from "../host/session.ts"
import { call, type Reply } from "../model/server.ts"
import type { Figure } from "./goals.ts"
import { planOf } from "./plan.ts"
import { quantile } from "./quantile.ts"

const ITEMS = 300
const CHARACTERS = 200
const CHECKS = 100
const ROUNDS = 8
const STEPS_A_ROUND = 10

export async function growth(version: Version): Promise<ReadonlyArray<Figure>> {
  const rig = await new Rig(version).start()
  try {
    const directory = rig.sandbox.project()
    const [large, small] = [await rig.session(directory), await rig.session(directory)]
    await rig.turn(large, [
      create(ITEMS, CHARACTERS),
      ...times(CHECKS, (index) => call("todo", { action: "check", index })),
    ])
    const transcriptBytes = Buffer.byteLength(JSON.stringify((await large.transcript()).map(({ raw }) => raw)))
    const databaseBytes = statSync(rig.sandbox.database).size + statSync(`${rig.sandbox.database}-wal`).size
    await rig.turn(small, [
      create(6, 40),
      ...times(CHECKS, (n) => call("todo", { action: "update", index: 0, note: `${n}` })),
    ])

    const gaps = new Map<Session, Array<number>>([large, small].map((session) => [session, []]))
    for (let round = 0; round < ROUNDS; round++)
      for (const [session, measured] of gaps) measured.push(...(await plainSteps(rig, session)))
    const [withLarge = 0, withSmall = 0] = [...gaps.values()].map((measured) => quantile(measured, 0.5))
    const size = (measure: string, bytes: number, below: number): Figure => ({
      measure,
      value: bytes / 1e6,
      unit: "megabytes",
      goal: { below },
    })
    return [
      size(`Transcript after ${ITEMS} items of ${CHARACTERS} characters and ${CHECKS} checks`, transcriptBytes, 1.5),
      size("Our database and its log after them", databaseBytes, 5),
      {
        measure: "A plain step after them, against one with a small list",
        value: withLarge / withSmall,
        unit: "ratio",
        goal: { atMost: 1.2 },
      },
    ]
  } finally {
    await rig.stop()
  }
}

/** The output tokens with which a model takes up 60 tasks: by linking their file, and by typing them out. */
export async function tokensToPlan(rig: Rig): Promise<Figure> {
  const tasks = times(60, (n) => `Update the call sites of parseConfig in module ${n}`)
  const file = "specs/rename/tasks.md"
  const directory = rig.sandbox.project({ files: { [file]: planOf(tasks) } })
  const cost = async (input: object): Promise<number> => {
    const session = await rig.session(directory)
    await rig.turn(session, [call("todo", input)])
    const [made] = (await session.transcript()).flatMap((message) => message.calls)
    if (!made?.output.includes("of 60")) throw new Error(`The list was not made: ${made?.output}`)
    return countTokens(JSON.stringify({ name: made.name, input: made.input }))
  }
  const [value, typed] = [await cost({ action: "create", file }), await cost({ action: "create", todos: tasks })]
  return {
    measure: "Output tokens to link 60 tasks with details",
    value,
    unit: "tokens",
    goal: { below: 50 },
    remark: `their texts alone, typed: ${typed}`,
  }
}

/** Milliseconds from each reply to the next request, in a turn that only reads. */
async function plainSteps(rig: Rig, session: Session): Promise<ReadonlyArray<number>> {
  const gaps: Array<number> = []
  let answered: number | undefined
  await rig.turn(
    session,
    times(STEPS_A_ROUND + 1, () => ({ time }: { readonly time: number }): Reply => {
      if (answered) gaps.push(time - answered)
      rig.model.requests.length = 0
      answered = performance.now()
      return { calls: [rig.read()] }
    }),
  )
  return gaps
}

function create(items: number, characters: number): Reply {
  const todos = times(items, (n) => `Step ${n}: `.padEnd(characters, "update the call sites "))
  return call("todo", { action: "create", todos })
}

function times<A>(amount: number, make: (n: number) => A): ReadonlyArray<A> {
  return Array.from({ length: amount }, (_, n) => make(n))
}
