// 95% confidence intervals. Too few runs give an unbounded interval, never a narrow one.
import { sum } from "./metrics.ts"

export interface Estimate {
  readonly value: number
  readonly low: number
  readonly high: number
}

const Z = 1.96
const FEWEST = 3
/** Student's t at 97.5%, from 2 degrees of freedom. Past these, the formula is within 0.01. */
const T = [4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228]

export function mean(values: ReadonlyArray<number>): Estimate {
  const value = sum(values) / values.length
  if (values.length < FEWEST) return { value, low: Number.NEGATIVE_INFINITY, high: Number.POSITIVE_INFINITY }
  const freedom = values.length - 1
  const variance = sum(values.map((each) => (each - value) ** 2)) / freedom
  const margin = (T[freedom - 2] ?? Z + 2.6 / freedom) * Math.sqrt(variance / values.length)
  return { value, low: value - margin, high: value + margin }
}

/** Wilson's interval for a share of ones, with the continuity correction: without it, two runs an arm can look decisive. */
export function rate(values: ReadonlyArray<number>): Estimate {
  const n = values.length
  const value = sum(values) / n
  const bound = (side: 1 | -1): number => {
    const share = value + side / (2 * n)
    if (share <= 0 || share >= 1) return value
    return (
      (share + Z ** 2 / (2 * n) + side * Z * Math.sqrt((share * (1 - share)) / n + Z ** 2 / (4 * n ** 2))) /
      (1 + Z ** 2 / n)
    )
  }
  return { value, low: bound(-1), high: bound(1) }
}

/** Newcombe's interval for the difference of two rates. */
export function rateDifference(a: Estimate, b: Estimate): Estimate {
  const value = a.value - b.value
  return {
    value,
    low: value - Math.hypot(a.value - a.low, b.high - b.value),
    high: value + Math.hypot(a.high - a.value, b.value - b.low),
  }
}

export function withinNoise({ low, high }: Estimate): boolean {
  return low <= 0 && high >= 0
}
