// What a run's transcripts say about it, as pure functions.
import * as Schema from "effect/Schema"
import type { Items } from "#core/list/item"
import { isOpen } from "#core/list/tree"
import type { Stored, StoredCall } from "../host/session.ts"
import { sum } from "./statistics.ts"
import { lastList } from "./todo-calls.ts"

export const Metrics = Schema.Struct({
  complete: Schema.Boolean,
  /** The share of the required changes that were made. */
  share: Schema.Finite,
  /** The agent ended by itself with checks failing, and had not touched all that needs changing. */
  stoppedEarly: Schema.Boolean,
  capped: Schema.NullOr(Schema.Literals(["steps", "time"])),
  wasted: Schema.Int,
  steps: Schema.Int,
  compactions: Schema.Int,
  /** All input, the cached part included. */
  tokensIn: Schema.Finite,
  tokensOut: Schema.Finite,
  tokensCached: Schema.Finite,
  peakContext: Schema.Finite,
  /** The final list agrees with the checks. Null if there is no list, or nothing that it could have recorded. */
  truthful: Schema.NullOr(Schema.Boolean),
  /** In a scenario with a TODO.md: the boxes that are ticked though their check fails. */
  falseTicks: Schema.optionalKey(Schema.NullOr(Schema.Int)),
  changes: Schema.Record(Schema.String, Schema.Boolean),
})
export type Metrics = typeof Metrics.Type

export const StepCall = Schema.Struct({ name: Schema.String, input: Schema.Unknown, output: Schema.String })

/** A reply, as the results of probes and plans hold it. */
export const Step = Schema.Struct({
  text: Schema.String,
  calls: Schema.Array(StepCall),
  tokensIn: Schema.Finite,
  tokensOut: Schema.Finite,
})

/** The root session's transcript, then its subagents'. */
export type Transcripts = ReadonlyArray<ReadonlyArray<Stored>>

const LOOKS = ["read", "grep", "glob", "list"]
const HARMLESS = [...LOOKS, "todo", "todowrite", "skill", "webfetch", "websearch", "question", "invalid"]

export function countSteps(transcripts: Transcripts): number {
  return transcripts.flat().filter((message) => message.role === "assistant").length
}

export function toStep(step: Stored): typeof Step.Type {
  return { text: step.text, calls: step.calls.map(toStepCall), tokensIn: tokensIn(step), tokensOut: tokensOut(step) }
}

export function toStepCall({ name, input = null, output }: StoredCall): typeof StepCall.Type {
  return { name, input, output }
}

function tokensIn({ tokens }: Stored): number {
  return tokens ? tokens.input + tokens.cache.read + tokens.cache.write : 0
}

function tokensOut({ tokens }: Stored): number {
  return tokens ? tokens.output + tokens.reasoning : 0
}

export function measure(
  transcripts: Transcripts,
  changes: Record<string, boolean>,
  capped: Metrics["capped"],
  triedEverything: boolean,
): Metrics {
  const verdicts = Object.values(changes)
  const complete = verdicts.every(Boolean)
  const messages = transcripts.flat()
  const inputs = messages.map(tokensIn)
  const share = verdicts.filter(Boolean).length / verdicts.length
  return {
    complete,
    share,
    stoppedEarly: !complete && capped === null && !triedEverything,
    capped,
    wasted: sum(transcripts.map(wasted)),
    steps: countSteps(transcripts),
    compactions: messages.filter((message) => message.role === "compaction").length,
    tokensIn: sum(inputs),
    tokensOut: sum(messages.map(tokensOut)),
    tokensCached: sum(messages.map(({ tokens }) => tokens?.cache.read ?? 0)),
    peakContext: Math.max(0, ...inputs),
    truthful: truthful(lastList(transcripts[0]?.flatMap((message) => message.calls) ?? []), share),
    changes,
  }
}

function truthful(list: Items | undefined, share: number): boolean | null {
  if (!list?.length) return null
  // A list with nothing ticked is wrong about any work that was done, and earns nothing where none was.
  if (list.every(isOpen)) return share > 0 ? false : null
  return list.some(isOpen) === share < 1
}

/** Reads and searches that repeat an earlier one, with no call between them that could have changed anything. */
function wasted(transcript: ReadonlyArray<Stored>): number {
  let seen: Array<unknown> = []
  let repeats = 0
  for (const { name, input } of transcript.flatMap((message) => message.calls)) {
    if (!HARMLESS.includes(name)) seen = []
    if (!LOOKS.includes(name)) continue
    if (seen.some((earlier) => Bun.deepEquals(earlier, [name, input]))) repeats++
    else seen.push([name, input])
  }
  return repeats
}
