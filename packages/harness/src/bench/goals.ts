// The benchmark's results as one table: a row for each measure, a column for each host, and every miss marked.
import { table } from "../cli.ts"
import type { Version } from "../host/sandbox.ts"

export interface Figure {
  readonly measure: string
  readonly value: number
  readonly unit: keyof typeof FORMATS
  readonly goal?: { readonly atMost: number } | { readonly below: number }
  /** Follows the value, in brackets. */
  readonly remark?: string
}

const FORMATS = {
  ratio: { digits: 3, suffix: "×" },
  growth: { digits: 1, suffix: "×" },
  tokens: { digits: 0, suffix: "" },
  work: { digits: 2, suffix: " ms" },
  load: { digits: 0, suffix: " ms" },
  megabytes: { digits: 2, suffix: " MB" },
}

export function goalTable(figures: ReadonlyMap<Version, ReadonlyArray<Figure>>): string {
  const byMeasure = Map.groupBy([...figures.values()].flat(), (figure) => figure.measure)
  const rows = [...byMeasure].map(([measure, own]) => [
    measure,
    [...new Set(own.map(goalOf))].join("; "),
    ...own.map(cell),
  ])
  return table([["Measure", "Goal", ...[...figures.keys()].map((version) => `OpenCode ${version}`)], ...rows])
}

export function format(value: number, unit: Figure["unit"]): string {
  const { digits, suffix } = FORMATS[unit]
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }) + suffix
}

function goalOf({ goal, unit }: Figure): string {
  if (!goal) return ""
  return ("below" in goal ? `below ${goal.below}` : `at most ${goal.atMost}`) + FORMATS[unit].suffix
}

function cell({ value, unit, goal, remark }: Figure): string {
  const isMet = !goal || ("below" in goal ? value < goal.below : value <= goal.atMost)
  return (isMet ? format(value, unit) : `**${format(value, unit)}, missed**`) + (remark ? ` (${remark})` : "")
}
