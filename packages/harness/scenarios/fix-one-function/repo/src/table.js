import { best, median } from "./stats.js"

export function standings(teams) {
  return Object.entries(teams)
    .filter(([, scores]) => scores.length > 0)
    .map(([team, scores]) => ({ team, typical: median(scores), best: best(scores) }))
    .sort((a, b) => b.typical - a.typical || b.best - a.best)
}
