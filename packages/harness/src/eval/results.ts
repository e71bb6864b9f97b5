// The results file. It is rewritten after every run, and an eval resumes from it.
import { renameSync } from "node:fs"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { UsageError } from "../cli.ts"
import { Metrics } from "./metrics.ts"

export const Arm = Schema.Literals(["none", "tools", "full"])
export type Arm = typeof Arm.Type

const Slot = Schema.Struct({ scenario: Schema.String, control: Schema.Boolean, arm: Arm, repeat: Schema.Int })
export type Slot = typeof Slot.Type

const Run = Schema.Struct({
  ...Slot.fields,
  seconds: Schema.Finite,
  metrics: Schema.optionalKey(Metrics),
  error: Schema.optionalKey(Schema.String),
})
export type Run = typeof Run.Type

const Setup = Schema.Struct({ model: Schema.String, host: Schema.Int, steps: Schema.Finite, minutes: Schema.Finite })
export type Setup = typeof Setup.Type

const Results = Schema.Struct({ version: Schema.Literal(1), setup: Setup, runs: Schema.Array(Run) })
export type Results = typeof Results.Type

export async function loadResults(path: string, setup: Setup): Promise<Results> {
  if (!(await Bun.file(path).exists())) return { version: 1, setup, runs: [] }
  const stored = Schema.decodeUnknownResult(Schema.fromJsonString(Results))(await Bun.file(path).text())
  if (Result.isFailure(stored)) throw new UsageError(`${path} is not a results file. Move it, or choose another --out.`)
  if (Bun.deepEquals(stored.success.setup, setup)) return stored.success
  throw new UsageError(
    `${path} was made with ${JSON.stringify(stored.success.setup)}. Repeat those settings, or choose another --out.`,
  )
}

export async function saveResults(path: string, results: Results): Promise<void> {
  await Bun.write(`${path}.new`, JSON.stringify(results, null, 2))
  renameSync(`${path}.new`, path)
}

export function sameSlot(a: Slot, b: Slot): boolean {
  return a.scenario === b.scenario && a.arm === b.arm && a.repeat === b.repeat
}

/** Each scenario's arms run together, in an order that rotates, so that a provider's drift falls on all alike. */
export function schedule(
  scenarios: ReadonlyArray<Pick<Slot, "scenario" | "control">>,
  arms: ReadonlyArray<Arm>,
  repeats: number,
): ReadonlyArray<Slot> {
  return Array.from({ length: repeats }, (_, repeat) =>
    scenarios.flatMap((scenario, position) => {
      const turn = (repeat + position) % arms.length
      return [...arms.slice(turn), ...arms.slice(0, turn)].map((arm) => ({ ...scenario, arm, repeat }))
    }),
  ).flat()
}
