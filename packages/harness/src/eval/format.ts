// Estimates as text.
import { type Estimate, withinNoise } from "./statistics.ts"

/** A table of text. The first row is its header. */
export type Rows = ReadonlyArray<ReadonlyArray<string>>

/** A rate counts runs, a share is a fraction of each run, and an amount has no upper bound. */
export type Kind = "rate" | "share" | "amount"

export function formatEstimate({ value, low, high }: Estimate, kind: Kind, signDisplay?: "exceptZero"): string {
  const style: Intl.NumberFormatOptions =
    kind === "amount" ? { notation: "compact", maximumFractionDigits: 1 } : { style: "percent" }
  const format = new Intl.NumberFormat("en", { ...style, signDisplay: signDisplay ?? "negative" }).format
  return Number.isFinite(high) ? `${format(value)} [${format(low)}, ${format(high)}]` : format(value)
}

export function formatDifference(difference: Estimate, kind: Kind): string {
  const text = formatEstimate(difference, kind, "exceptZero")
  if (!Number.isFinite(difference.high)) return `${text}, no interval`
  return withinNoise(difference) ? `${text} within noise` : text
}
