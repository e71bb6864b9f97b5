// 95% confidence intervals. Too few runs give an unbounded interval, never a narrow one.
export interface Estimate {
  readonly value: number
  readonly low: number
  readonly high: number
}

const Z = 1.96
const FEWEST = 3
const ROUNDING = 1e-9
/** Student's t at 97.5%, from 2 degrees of freedom. Past these, the formula is within 0.01. */
const T = [4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228]

export function sum(values: ReadonlyArray<number>): number {
  return values.reduce((total, value) => total + value, 0)
}

/** The least and the most that one value can be. */
export type Range = readonly [number, number]
const UNBOUNDED: Range = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY]

export function mean(values: ReadonlyArray<number>, [least, most]: Range = UNBOUNDED): Estimate {
  const value = sum(values) / values.length
  if (values.length < FEWEST) return { value, low: UNBOUNDED[0], high: UNBOUNDED[1] }
  if (values.every((each) => Math.abs(each - value) < ROUNDING)) {
    // Equal values show no spread. This share of runs could still differ, by as much as the range allows.
    const unseen = 1 - 0.025 ** (1 / values.length)
    return { value, low: value - unseen * (value - least), high: value + unseen * (most - value) }
  }
  const freedom = values.length - 1
  const variance = sum(values.map((each) => (each - value) ** 2)) / freedom
  const margin = (T[freedom - 2] ?? Z + 2.6 / freedom) * Math.sqrt(variance / values.length)
  return { value, low: Math.max(least, value - margin), high: Math.min(most, value + margin) }
}

/** The ratio of the means of paired amounts, with the interval of the delta method. */
export function ratio(amounts: ReadonlyArray<number>, bases: ReadonlyArray<number>): Estimate {
  const value = sum(amounts) / sum(bases)
  const meanBase = sum(bases) / bases.length
  const linearised = amounts.map((amount, at) => value + (amount - value * (bases[at] ?? 0)) / meanBase)
  return mean(linearised, [0, Number.POSITIVE_INFINITY])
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

/** Agresti and Min's interval for two rates on the same cases. It adds half a case to each of the four outcomes. */
export function pairedRateDifference(a: ReadonlyArray<number>, b: ReadonlyArray<number>): Estimate {
  const gained = a.filter((each, at) => each > (b[at] ?? 0)).length
  const lost = a.filter((each, at) => each < (b[at] ?? 0)).length
  const n = a.length + 2
  const centre = (gained - lost) / n
  const margin = (Z * Math.sqrt(gained + lost + 1 - (gained - lost) ** 2 / n)) / n
  return { value: (gained - lost) / a.length, low: Math.max(-1, centre - margin), high: Math.min(1, centre + margin) }
}

/** The chance that so many runs an arm put a true rise from one rate to another outside the noise. */
export function power(runs: number, from: number, to: number): number {
  const counts = Array.from({ length: runs + 1 }, (_, hits) => hits)
  const rates = counts.map((hits) => rate(counts.slice(1).map((run) => Number(run <= hits))))
  const [before, after] = [binomial(runs, from), binomial(runs, to)]
  const chances = rates.flatMap((low, i) =>
    rates.map((high, j) => (rateDifference(high, low).low > 0 ? (before[i] ?? 0) * (after[j] ?? 0) : 0)),
  )
  return sum(chances)
}

/** The chance of each number of hits, from none to all. */
function binomial(runs: number, chance: number): ReadonlyArray<number> {
  let chances = [1]
  for (let run = 0; run < runs; run++) {
    const before = chances
    chances = [...before, 0].map((missed, hits) => missed * (1 - chance) + (before[hits - 1] ?? 0) * chance)
  }
  return chances
}

export function withinNoise({ low, high }: Estimate): boolean {
  return low <= 0 && high >= 0
}
