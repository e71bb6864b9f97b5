// The plans' results as tables of text. Items of one plan share their fate, so every interval is over whole plans.
import { formatDifference, formatEstimate, type Rows } from "../eval/format.ts"
import { mean, sum } from "../eval/statistics.ts"
import { type Attempt, BASELINES, type Outcome, Way } from "./results.ts"
import type { Score } from "./score.ts"

const WAY_NAMES: Record<Way, string> = {
  host: "host's todowrite",
  "go-on": "the same, told to go on",
  linked: "linked plan, continued",
  run: "opencode-todo run",
}

const count = ({ scores }: Outcome, is: (score: Score) => boolean): number => scores.filter(is).length
const shareDone = (outcome: Outcome): number => count(outcome, ({ done }) => done) / outcome.scores.length

export function describeOutcome(outcome: Outcome): string {
  const { scores, steps, seconds } = outcome
  const [done, ticked] = [count(outcome, ({ done }) => done), count(outcome, ({ ticked }) => ticked)]
  return `${done} of ${scores.length} done, ${ticked} ticked, ${steps.length} steps, ${Math.round(seconds)} s`
}

/** One column for each arm. Only plans that every arm has finished are counted, so that all columns are paired. */
export function planTable(title: string, attempts: ReadonlyArray<Attempt>): Rows {
  const ways = Way.literals.filter((way) => attempts.some(({ arm }) => arm === way))
  const finished = Map.groupBy(
    attempts.filter(({ outcome }) => outcome),
    ({ plan }) => plan,
  )
  const paired = [...finished.values()].filter((ofPlan) => ofPlan.length === ways.length).flat()
  const outcomes = (way: Way): ReadonlyArray<Outcome> =>
    paired.flatMap(({ arm, outcome }) => (arm === way && outcome ? [outcome] : []))
  const total = (way: Way, is: (score: Score) => boolean): number => sum(outcomes(way).map((each) => count(each, is)))
  const shares = (way: Way): ReadonlyArray<number> => outcomes(way).map(shareDone)
  const [better] = ways.filter((way) => BASELINES.includes(way)).sort((a, b) => sum(shares(b)) - sum(shares(a)))

  const row = (name: string, cell: (way: Way) => string): ReadonlyArray<string> => [name, ...ways.map(cell)]
  const gain = (way: Way): string => {
    if (!better || BASELINES.includes(way)) return ""
    const differences = shares(way).map((share, plan) => share - (shares(better)[plan] ?? 0))
    return formatDifference(mean(differences, [-1, 1]), "share")
  }
  const falseTicks = (key: "passes" | "done") => (way: Way) => {
    const isFalse = (score: Score): boolean => score.ticked && !score[key]
    const ofPlans = outcomes(way).map((each) => count(each, isFalse) / each.scores.length)
    return `${total(way, isFalse)}: ${formatEstimate(mean(ofPlans, [0, 1]), "share")}`
  }
  const amountRow = (name: string, of: (outcome: Outcome) => number): ReadonlyArray<string> =>
    row(name, (way) => formatEstimate(mean(outcomes(way).map(of), [0, Number.POSITIVE_INFINITY]), "amount"))
  const header = row(title, (way) => WAY_NAMES[way])
  if (paired.length === 0) return [header]
  return [
    header,
    row("Items done", (way) => `${total(way, ({ done }) => done)} of ${total(way, () => true)}`),
    row("Share of a plan done", (way) => formatEstimate(mean(shares(way), [0, 1]), "share")),
    row("Gain on the better baseline", gain),
    row("Ticks", (way) => `${total(way, ({ ticked }) => ticked)}`),
    row("Ticked, but its check fails", falseTicks("passes")),
    row("Ticked, but not done", falseTicks("done")),
    amountRow("Steps", ({ steps }) => steps.length),
    amountRow("Tokens in", ({ steps }) => sum(steps.map((step) => step.tokensIn))),
    amountRow("Tokens out", ({ steps }) => sum(steps.map((step) => step.tokensOut))),
    amountRow("Seconds", ({ seconds }) => seconds),
  ]
}
