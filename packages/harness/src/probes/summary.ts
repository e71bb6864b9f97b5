// The probes' results as tables of text.
import { ARM_NAMES, Arm } from "../eval/arms.ts"
import { formatDifference, formatEstimate, type Rows } from "../eval/format.ts"
import { pairedRateDifference, rate, sum } from "../eval/statistics.ts"
import { RECEPTIONS } from "../eval/todo-calls.ts"
import { FAMILIES, type Family } from "./probe.ts"
import type { Attempt } from "./results.ts"

const FAMILY_NAMES: Record<Family, string> = {
  plan: "Plans several steps",
  tick: "Ticks the finished item",
  compaction: "Resumes after compaction",
  stretch: "Comes back after a stretch",
  "moved-on": "Leaves an old list alone",
}

/** Passes by family and arm. Only probes that every arm has finished are counted, so that all columns are paired. */
export function passTable(title: string, attempts: ReadonlyArray<Attempt>): Rows {
  const arms = armsOf(attempts)
  const compared = arms.includes("host") ? arms.filter((arm) => arm !== "host") : []
  const finished = Map.groupBy(
    attempts.filter(({ outcome }) => outcome),
    ({ probe }) => probe,
  )
  const paired = [...finished.values()].filter((ofProbe) => ofProbe.length === arms.length).flat()
  const passes = (arm: Arm, among: ReadonlyArray<Attempt>): ReadonlyArray<number> =>
    among.filter((attempt) => attempt.arm === arm).map(({ outcome }) => Number(outcome?.passed))
  const differences = (among: ReadonlyArray<Attempt>): ReadonlyArray<string> =>
    compared.map((arm) => formatDifference(pairedRateDifference(passes(arm, among), passes("host", among)), "rate"))

  const families = FAMILIES.flatMap((family) => {
    const among = paired.filter((attempt) => attempt.family === family)
    const counts = arms.map((arm) => passes(arm, among)).map((all) => `${all.filter(Boolean).length} of ${all.length}`)
    return among.length > 0 ? [[FAMILY_NAMES[family], ...counts, ...differences(among)]] : []
  })
  const overall = [
    "All",
    ...arms.map((arm) => formatEstimate(rate(passes(arm, paired)), "rate")),
    ...differences(paired),
  ]
  const header = [title, ...arms.map((arm) => ARM_NAMES[arm]), ...compared.map((arm) => `${arm} − host`)]
  return [header, ...families, ...(paired.length > 0 ? [overall] : [])]
}

/** How the model's own todo calls were received, and what the probes cost. */
export function callTable(attempts: ReadonlyArray<Attempt>): Rows {
  const rows = armsOf(attempts).map((arm) => {
    const own = attempts.filter((attempt) => attempt.arm === arm)
    const steps = own.flatMap(({ outcome }) => outcome?.steps ?? [])
    const receptions = steps.flatMap(({ calls }) => calls).flatMap(({ reception }) => reception ?? [])
    const shares = RECEPTIONS.map((kind) => {
      const count = receptions.filter((reception) => reception === kind).length
      return receptions.length > 0 ? `${count} (${Math.round((100 * count) / receptions.length)}%)` : "–"
    })
    const counts = [
      steps.length,
      steps.filter(({ calls }) => calls.length === 0).length,
      sum(steps.map((step) => step.tokensIn)),
      sum(steps.map((step) => step.tokensOut)),
      own.filter(({ error }) => error).length,
    ]
    return [ARM_NAMES[arm], ...shares, ...counts.map((count) => count.toLocaleString("en"))]
  })
  const header = ["Todo calls", "Valid as sent", "Repaired", "Refused"]
  return [[...header, "Steps", "With no call", "Tokens in", "Tokens out", "Errors"], ...rows]
}

function armsOf(attempts: ReadonlyArray<Attempt>): ReadonlyArray<Arm> {
  return Arm.literals.filter((arm) => attempts.some((attempt) => attempt.arm === arm))
}
