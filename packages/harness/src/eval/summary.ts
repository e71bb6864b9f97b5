// Runs, summed up by arm and compared with each baseline that was run: the host's own tool, and no todo tool.
import { ARM_NAMES, Arm } from "./arms.ts"
import { formatDifference, formatEstimate, type Kind, type Rows } from "./format.ts"
import type { Metrics } from "./metrics.ts"
import { type Results, type Run, sameSlot } from "./results.ts"
import { type Estimate, mean, power, rate, rateDifference } from "./statistics.ts"

interface Measure {
  readonly name: string
  readonly kind: Kind
  /** Null or undefined leaves the run out. */
  readonly of: (run: Run) => number | boolean | null | undefined
}

const metric = (name: string, key: Exclude<keyof Metrics, "capped" | "changes">, kind: Kind): Measure => ({
  name,
  kind,
  of: (run) => run.metrics?.[key],
})

const MEASURES: ReadonlyArray<Measure> = [
  metric("Completed", "complete", "rate"),
  metric("Required changes made", "share", "share"),
  metric("Stopped early", "stoppedEarly", "rate"),
  metric("Final list told the truth", "truthful", "rate"),
  metric("False ticks", "falseTicks", "amount"),
  { name: "Attempts that ended in an error", kind: "rate", of: (run) => run.error !== undefined },
  metric("Wasted calls", "wasted", "amount"),
  metric("Steps", "steps", "amount"),
  metric("Compactions", "compactions", "amount"),
  metric("Tokens in", "tokensIn", "amount"),
  metric("Tokens cached", "tokensCached", "amount"),
  metric("Tokens out", "tokensOut", "amount"),
  metric("Peak context", "peakContext", "amount"),
]

export interface Line {
  readonly name: string
  readonly kind: Kind
  readonly arms: ReadonlyArray<{ readonly arm: Arm; readonly estimate: Estimate | undefined }>
  /** One for each of the group's comparisons. */
  readonly differences: ReadonlyArray<Estimate | undefined>
}

export interface Group {
  readonly title: string
  /** Every attempt, those that ended in an error too. */
  readonly runs: ReadonlyArray<Run>
  readonly arms: ReadonlyArray<Arm>
  readonly comparisons: ReadonlyArray<readonly [arm: Arm, baseline: Arm]>
  readonly lines: ReadonlyArray<Line>
}

/** Each build is summed up apart. So are controls, where no difference is expected. */
export function summarise({ runs }: Results): ReadonlyArray<Group> {
  const builds = Map.groupBy(runs, ({ build }) => build ?? "an unrecorded build")
  return [...builds].flatMap(([build, ofBuild]) =>
    [false, true].flatMap((control) => {
      const own = ofBuild.filter((run) => run.control === control)
      const title = `${control ? "Controls" : "Tasks"}${builds.size > 1 ? ` on ${build}` : ""}`
      return own.length > 0 ? [group(title, own)] : []
    }),
  )
}

function group(title: string, runs: ReadonlyArray<Run>): Group {
  const arms = Arm.literals.filter((arm) => runs.some((run) => run.arm === arm))
  const comparisons = comparisonsOf(arms)
  const lines = MEASURES.map((measure) => {
    const measured = (arm: Arm): ReadonlyArray<Run> => runs.filter((run) => run.arm === arm && measure.of(run) != null)
    return {
      name: measure.name,
      kind: measure.kind,
      arms: arms.map((arm) => ({ arm, estimate: estimate(measure, measured(arm)) })),
      differences: comparisons.map(([arm, baseline]) => difference(measure, measured(arm), measured(baseline))),
    }
  })
  return { title, runs, arms, comparisons, lines }
}

/**
 * Each arm is compared with the host's tool and with no tool, and checks with the same plugin without them. The arm
 * with no tool has no list to be truthful, so without the host's arm the tools alone take its place.
 */
function comparisonsOf(arms: ReadonlyArray<Arm>): Group["comparisons"] {
  const baselines: ReadonlyArray<Arm> = ["none", arms.includes("host") ? "host" : "tools"]
  const pairs = baselines.flatMap((baseline) =>
    Arm.literals.slice(Arm.literals.indexOf(baseline) + 1).map((arm) => [arm, baseline] as const),
  )
  return [...pairs, ["verify", "default"] as const].filter((pair) => pair.every((arm) => arms.includes(arm)))
}

function estimate({ kind, of }: Measure, runs: ReadonlyArray<Run>): Estimate | undefined {
  if (runs.length === 0) return undefined
  const values = runs.map((run) => Number(of(run)))
  return kind === "rate" ? rate(values) : mean(values, [0, kind === "share" ? 1 : Number.POSITIVE_INFINITY])
}

function difference(measure: Measure, own: ReadonlyArray<Run>, baseline: ReadonlyArray<Run>): Estimate | undefined {
  if (measure.kind === "rate") {
    const [a, b] = [estimate(measure, own), estimate(measure, baseline)]
    return a && b && rateDifference(a, b)
  }
  const pairs = own.flatMap((run) =>
    baseline
      .filter((other) => sameSlot(other, { ...run, arm: other.arm }))
      .map((other) => Number(measure.of(run)) - Number(measure.of(other))),
  )
  return pairs.length > 0 ? mean(pairs, measure.kind === "share" ? [-1, 1] : undefined) : undefined
}

/** A group as tables of text: the arms, and their differences if there are any to take. */
export function tables({ title, runs, arms, comparisons, lines }: Group): ReadonlyArray<Rows> {
  const byArm = [
    [title, ...arms.map((arm) => `${ARM_NAMES[arm]} (n = ${finished(runs, arm)})`)],
    ...lines.map(({ name, kind, arms }) => [
      name,
      ...arms.map(({ estimate }) => (estimate ? formatEstimate(estimate, kind) : "–")),
    ]),
  ]
  const byComparison = [
    [title, ...comparisons.map(([arm, baseline]) => `${arm} − ${baseline}`)],
    ...lines.map(({ name, kind, differences }) => [
      name,
      ...differences.map((difference) => (difference ? formatDifference(difference, kind) : "–")),
    ]),
  ]
  return comparisons.length > 0 ? [byArm, byComparison] : [byArm]
}

export function footnotes(results: Results): ReadonlyArray<string> {
  const { runs } = results
  const capped = runs.filter((run) => run.metrics?.capped).length
  return [
    "Brackets are 95% confidence intervals. With this many comparisons, about one in twenty falls outside the noise by chance.",
    ...summarise(results).flatMap(powerNote),
    ...(capped > 0 ? [`Runs stopped at a cap, and scored as they stood: ${capped}.`] : []),
    ...runs.flatMap(({ scenario, arm, error }) => (error ? [`Error in ${scenario}, ${ARM_NAMES[arm]}: ${error}`] : [])),
  ]
}

/** "Within noise" says little when there are too few runs to find even a large effect. */
function powerNote({ title, runs, arms, comparisons }: Group): ReadonlyArray<string> {
  const fewest = Math.min(...arms.map((arm) => finished(runs, arm)))
  if (comparisons.length === 0 || fewest === 0) return []
  const chance = Math.round(100 * power(fewest, 0.6, 0.8))
  return [`${title}: with n = ${fewest}, a true rise in a rate from 60% to 80% would be found ${chance}% of the time.`]
}

function finished(runs: ReadonlyArray<Run>, arm: Arm): number {
  return runs.filter((run) => run.arm === arm && run.metrics).length
}
