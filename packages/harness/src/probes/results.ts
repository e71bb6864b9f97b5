// The probes' results file. It holds every reply of the model, is rewritten after every probe, and is resumed from.
import * as Schema from "effect/Schema"
import { Arm } from "../eval/arms.ts"
import { Step, StepCall } from "../eval/metrics.ts"
import { RECEPTIONS } from "../eval/todo-calls.ts"
import { FAMILIES } from "./probe.ts"
import { HALVES } from "./projects.ts"

const Call = Schema.Struct({
  ...StepCall.fields,
  /** Null for a call to another tool than a todo tool. */
  reception: Schema.NullOr(Schema.Literals(RECEPTIONS)),
})

const Outcome = Schema.Struct({
  passed: Schema.Boolean,
  steps: Schema.Array(Schema.Struct({ ...Step.fields, calls: Schema.Array(Call) })),
})
export type Outcome = typeof Outcome.Type

const Attempt = Schema.Struct({
  probe: Schema.String,
  family: Schema.Literals(FAMILIES),
  half: Schema.Literals(HALVES),
  arm: Arm,
  build: Schema.String,
  outcome: Schema.optionalKey(Outcome),
  error: Schema.optionalKey(Schema.String),
})
export type Attempt = typeof Attempt.Type

export const ProbeResults = Schema.Struct({
  version: Schema.Literal(1),
  setup: Schema.Struct({ model: Schema.String }),
  runs: Schema.Array(Attempt),
})
