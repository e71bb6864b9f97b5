// The results file. It is rewritten after every run, and an eval resumes from it.
import * as Schema from "effect/Schema"
import { Arm } from "./arms.ts"
import { Metrics } from "./metrics.ts"

const Slot = Schema.Struct({ scenario: Schema.String, control: Schema.Boolean, arm: Arm, repeat: Schema.Int })
export type Slot = typeof Slot.Type

const Run = Schema.Struct({
  ...Slot.fields,
  /** The versions of the host and the plugin. The first release did not record them. */
  build: Schema.optionalKey(Schema.String),
  seconds: Schema.Finite,
  metrics: Schema.optionalKey(Metrics),
  error: Schema.optionalKey(Schema.String),
})
export type Run = typeof Run.Type

const Setup = Schema.Struct({ model: Schema.String, host: Schema.Int, steps: Schema.Finite, minutes: Schema.Finite })

export const Results = Schema.Struct({ version: Schema.Literal(1), setup: Setup, runs: Schema.Array(Run) })
export type Results = typeof Results.Type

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
