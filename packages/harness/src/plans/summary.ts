// The plans' results as tables of text. The items of one plan share their fate, and so do its seeds. So each plan gives
// one value, its mean over the seeds, and every interval is over plans.
import { formatDifference, formatEstimate, type Rows } from "../eval/format.ts"
import { mean, ratio, sum } from "../eval/statistics.ts"
import { type Attempt, BASELINES, type Outcome, Way } from "./results.ts"
import type { Score } from "./score.ts"

const WAY_NAMES: Record<Way, string> = {
  host: "one session",
  attached: "the same, with the files",
  loop: "a plain loop",
  run: "opencode-todo run",
  escalate: "the same, with --escalate",
  linked: "linked plan, continued",
}

type Measure = (outcome: Outcome) => number
type ScoreTest = (score: Score) => boolean

const isDone: ScoreTest = ({ done }) => done
const isTicked: ScoreTest = ({ ticked }) => ticked
const count = ({ scores }: Outcome, is: ScoreTest): number => scores.filter(is).length
const tokens: Measure = ({ steps }) => sum(steps.map((step) => step.tokensIn + step.tokensOut))

export function describeOutcome(outcome: Outcome): string {
  const { scores, steps, seconds } = outcome
  const items = `${count(outcome, isDone)} of ${scores.length} done, ${count(outcome, isTicked)} ticked`
  return `${items}, ${steps.length} steps, ${Math.round(seconds)} s`
}

/** One column for each arm. A plan's seed counts only if every arm has finished it, so that all columns are paired. */
export function planTable(title: string, attempts: ReadonlyArray<Attempt>): Rows {
  const ways = Way.literals.filter((way) => attempts.some(({ arm }) => arm === way))
  const finished = attempts.filter(({ outcome }) => outcome)
  const bySeed = Map.groupBy(finished, ({ plan, seed }) => `${plan} ${seed}`)
  const paired = [...bySeed.values()].filter((arms) => arms.length === ways.length).flat()
  const plans = [...Map.groupBy(paired, ({ plan }) => plan).values()]
  const outcomes = (way: Way, among: ReadonlyArray<Attempt>): ReadonlyArray<Outcome> =>
    among.flatMap(({ arm, outcome }) => (arm === way && outcome ? [outcome] : []))
  const perPlan = (way: Way, of: Measure): ReadonlyArray<number> =>
    plans.map((own) => mean(outcomes(way, own).map(of)).value)
  const total = (way: Way, is: ScoreTest): number => sum(outcomes(way, paired).map((each) => count(each, is)))
  const shares = (way: Way, is: ScoreTest): ReadonlyArray<number> =>
    perPlan(way, (outcome) => count(outcome, is) / outcome.scores.length)
  const baselines = ways.includes("escalate") ? [...BASELINES, "run"] : BASELINES
  // Of two baselines that did as much, the one that spent less is the better.
  const [best] = ways
    .filter((way) => baselines.includes(way))
    .sort((a, b) => total(b, isDone) - total(a, isDone) || sum(perPlan(a, tokens)) - sum(perPlan(b, tokens)))

  const row = (name: string, cell: (way: Way) => string): ReadonlyArray<string> => [name, ...ways.map(cell)]
  const shareRow = (name: string, is: ScoreTest): ReadonlyArray<string> =>
    row(name, (way) => `${total(way, is)}: ${formatEstimate(mean(shares(way, is), [0, 1]), "share")}`)
  const amountRow = (name: string, of: Measure): ReadonlyArray<string> =>
    row(name, (way) => formatEstimate(mean(perPlan(way, of), [0, Number.POSITIVE_INFINITY]), "amount"))
  const comparisonRow = (name: string, cell: (way: Way, baseline: Way) => string): ReadonlyArray<string> =>
    row(name, (way) => (best && !baselines.includes(way) ? cell(way, best) : ""))
  const header = row(title, (way) => WAY_NAMES[way])
  if (paired.length === 0) return [header]
  return [
    header,
    row("Items", (way) => `${total(way, () => true)}`),
    shareRow("Done", isDone),
    comparisonRow("Gain on the best baseline", (way, baseline) => {
      const baseShares = shares(baseline, isDone)
      const gains = shares(way, isDone).map((share, plan) => share - (baseShares[plan] ?? 0))
      return formatDifference(mean(gains, [-1, 1]), "share")
    }),
    shareRow("Ticked", isTicked),
    shareRow("Ticked, but its check fails", ({ ticked, passes }) => ticked && !passes),
    shareRow("Ticked, but not done", ({ ticked, done }) => ticked && !done),
    amountRow("Steps", ({ steps }) => steps.length),
    amountRow("Tokens", tokens),
    comparisonRow("Tokens, of the best baseline's", (way, baseline) =>
      formatEstimate(ratio(perPlan(way, tokens), perPlan(baseline, tokens)), "share"),
    ),
    amountRow("Seconds", ({ seconds }) => seconds),
  ]
}
