// The plans' results file. It holds every reply of the model, is rewritten after every run, and is resumed from.
import * as Schema from "effect/Schema"
import { Step } from "../eval/metrics.ts"
import { PARTS } from "./plan.ts"
import { Score } from "./score.ts"

/** How a plan is worked through. */
export const Way = Schema.Literals(["host", "attached", "loop", "run", "escalate", "linked"])
export type Way = typeof Way.Type
/** The ways without the plugin. */
export const BASELINES: ReadonlyArray<Way> = ["host", "attached", "loop"]

const Outcome = Schema.Struct({
  scores: Schema.Array(Score),
  /** Every message that the model was sent as the user's. */
  prompts: Schema.Array(Schema.String),
  steps: Schema.Array(Step),
  seconds: Schema.Finite,
})
export type Outcome = typeof Outcome.Type

const Attempt = Schema.Struct({
  plan: Schema.String,
  part: Schema.Literals(PARTS),
  seed: Schema.Int,
  arm: Way,
  build: Schema.String,
  outcome: Schema.optionalKey(Outcome),
  error: Schema.optionalKey(Schema.String),
})
export type Attempt = typeof Attempt.Type

export const PlanResults = Schema.Struct({
  version: Schema.Literal(1),
  setup: Schema.Struct({ model: Schema.String, steps: Schema.Int, temperature: Schema.NullOr(Schema.Finite) }),
  runs: Schema.Array(Attempt),
})
