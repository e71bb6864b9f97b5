// Runs, summed up by arm and compared with the arm that has no todo tool.
import type { Metrics } from "./metrics.ts"
import { Arm, type Results, type Run, sameSlot } from "./results.ts"
import { type Estimate, mean, rate, rateDifference, withinNoise } from "./statistics.ts"

export const ARM_NAMES: Record<Arm, string> = { none: "no todo tool", tools: "tools alone", full: "full plugin" }

type Kind = "rate" | "share" | "amount"

const MEASURES: ReadonlyArray<readonly [string, Exclude<keyof Metrics, "capped" | "changes">, Kind]> = [
  ["Completed", "complete", "rate"],
  ["Required changes made", "share", "share"],
  ["Stopped early", "stoppedEarly", "rate"],
  ["Final list told the truth", "truthful", "rate"],
  ["Wasted calls", "wasted", "amount"],
  ["Steps", "steps", "amount"],
  ["Compactions", "compactions", "amount"],
  ["Tokens in", "tokensIn", "amount"],
  ["Tokens cached", "tokensCached", "amount"],
  ["Tokens out", "tokensOut", "amount"],
  ["Peak context", "peakContext", "amount"],
]

export interface Line {
  readonly name: string
  readonly kind: Kind
  readonly arms: ReadonlyArray<{
    readonly arm: Arm
    readonly estimate: Estimate | undefined
    readonly difference: Estimate | undefined
  }>
}

export interface Group {
  readonly title: string
  readonly runs: ReadonlyArray<Run>
  readonly lines: ReadonlyArray<Line>
}

/** Controls are kept apart: no difference is expected there. */
export function summarise({ runs }: Results): ReadonlyArray<Group> {
  return [false, true].flatMap((control) => {
    const counted = runs.filter((run) => run.metrics && run.control === control)
    const lines = MEASURES.map(([name, key, kind]) => ({
      name,
      kind,
      arms: Arm.literals.map((arm) => compare(counted, arm, key, kind)),
    }))
    return counted.length > 0 ? [{ title: control ? "Controls" : "Tasks", runs: counted, lines }] : []
  })
}

function compare(
  runs: ReadonlyArray<Run>,
  arm: Arm,
  key: (typeof MEASURES)[number][1],
  kind: Kind,
): Line["arms"][number] {
  const having = (arm: Arm): ReadonlyArray<Run> => runs.filter((run) => run.arm === arm && run.metrics?.[key] !== null)
  const value = (run: Run): number => Number(run.metrics?.[key])
  const [own, baseline] = [having(arm), arm === "none" ? [] : having("none")]
  if (own.length === 0) return { arm, estimate: undefined, difference: undefined }
  if (kind === "rate") {
    const estimate = rate(own.map(value))
    return {
      arm,
      estimate,
      difference: baseline.length > 0 ? rateDifference(estimate, rate(baseline.map(value))) : undefined,
    }
  }
  const pairs = own.flatMap((run) =>
    baseline.filter((other) => sameSlot(other, { ...run, arm: "none" })).map((other) => value(run) - value(other)),
  )
  const { value: centre, low, high } = mean(own.map(value))
  const estimate = { value: centre, low: Math.max(0, low), high: kind === "share" ? Math.min(1, high) : high }
  return { arm, estimate, difference: pairs.length > 0 ? mean(pairs) : undefined }
}

/** A group as two tables of text: the arms, and their differences from the first. */
export function tables(group: Group): ReadonlyArray<ReadonlyArray<ReadonlyArray<string>>> {
  const rows = cells(group)
  const arms = Arm.literals.length
  return [rows.map((row) => row.slice(0, arms + 1)), rows.map((row) => row.toSpliced(1, arms))]
}

function cells({ title, runs, lines }: Group): ReadonlyArray<ReadonlyArray<string>> {
  const others = Arm.literals.slice(1)
  return [
    [
      title,
      ...Arm.literals.map((arm) => `${ARM_NAMES[arm]} (n = ${runs.filter((run) => run.arm === arm).length})`),
      ...others.map((arm) => `${arm} − none`),
    ],
    ...lines.map(({ name, kind, arms }) => [
      name,
      ...arms.map(({ estimate }) => (estimate ? shown(estimate, kind) : "–")),
      ...arms
        .slice(1)
        .map(({ difference }) =>
          difference
            ? `${shown(difference, kind, "exceptZero")}${withinNoise(difference) ? " within noise" : ""}`
            : "–",
        ),
    ]),
  ]
}

export function footnotes({ runs }: Results): ReadonlyArray<string> {
  const capped = runs.filter((run) => run.metrics?.capped).length
  return [
    "Brackets are 95% confidence intervals. With this many comparisons, about one in twenty falls outside the noise by chance.",
    ...(capped > 0 ? [`Runs stopped at a cap, and scored as they stood: ${capped}.`] : []),
    ...runs.flatMap(({ scenario, arm, error }) =>
      error ? [`Error, not counted: ${scenario}, ${ARM_NAMES[arm]}: ${error}`] : [],
    ),
  ]
}

function shown({ value, low, high }: Estimate, kind: Kind, signDisplay?: "exceptZero"): string {
  const style: Intl.NumberFormatOptions =
    kind === "amount" ? { notation: "compact", maximumFractionDigits: 1 } : { style: "percent" }
  const format = new Intl.NumberFormat("en", { ...style, signDisplay: signDisplay ?? "negative" }).format
  return Number.isFinite(high) ? `${format(value)} [${format(low)}, ${format(high)}]` : format(value)
}
