// The results as one HTML page, with no script and nothing to fetch.
import { ARM_NAMES, type Arm } from "./arms.ts"
import type { Rows } from "./format.ts"
import type { Results } from "./results.ts"
import { footnotes, type Group, type Line, summarise, tables } from "./summary.ts"

const COLORS: Record<Arm, string> = {
  none: "#8a8a8a",
  host: "#3a9d5d",
  tools: "#d98e04",
  default: "#2a7de1",
  todowrite: "#1b9aaa",
  full: "#8e5bd9",
  verify: "#d1495b",
}
const PLOTTED = ["Completed", "Required changes made", "Wasted calls", "Tokens in"]
const escaped = Bun.escapeHTML

export function page(results: Results): string {
  const { model, host, steps, minutes } = results.setup
  const runs = results.runs.map(({ scenario, arm, repeat, metrics }) => [
    scenario,
    ARM_NAMES[arm],
    `${repeat + 1}`,
    metrics ? `${Math.round(metrics.share * 100)}%` : "error",
    `${metrics?.steps ?? ""}`,
    Object.entries(metrics?.changes ?? {})
      .flatMap(([name, made]) => (made ? [] : [name]))
      .join("; "),
  ])
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Todo eval: ${escaped(model)}</title>
<style>
:root { color-scheme: light dark }
body { font: 14px/1.5 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .25rem 1rem .25rem 0; text-align: left; border-bottom: 1px solid #8884 }
svg { width: 18rem; fill: currentColor; font-size: 11px }
</style>
<h1>Does a todo list help ${escaped(model)}?</h1>
<p>OpenCode ${host}, at most ${steps} steps and ${minutes} minutes a run.</p>
${summarise(results).map(section).join("\n")}
${footnotes(results)
  .map((note) => `<p>${escaped(note)}</p>`)
  .join("\n")}
<h2>Runs</h2>
${grid([["Scenario", "Arm", "Repeat", "Changes made", "Steps", "Missing"], ...runs])}
</html>
`
}

function section(group: Group): string {
  return `<h2>${escaped(group.title)}</h2>\n${group.lines
    .filter((line) => PLOTTED.includes(line.name))
    .map(plot)
    .join("")}\n${tables(group).map(grid).join("\n")}`
}

function grid([header = [], ...rows]: Rows): string {
  const row = (tag: string, cells: ReadonlyArray<string>): string =>
    `<tr>${cells.map((cell) => `<${tag}>${escaped(cell)}</${tag}>`).join("")}</tr>`
  return `<table>${row("th", header)}${rows.map((each) => row("td", each)).join("\n")}</table>`
}

/** A dot for each arm's mean, on a bar for its interval. */
function plot({ name, kind, arms }: Line): string {
  const reach = arms.flatMap(({ estimate }) =>
    estimate ? [estimate.value, estimate.high].filter(Number.isFinite) : [],
  )
  const top = kind === "amount" ? Math.max(1, ...reach) : 1
  const x = (value: number): string => (100 + (165 * Math.max(0, Math.min(value, top))) / top).toFixed(1)
  const marks = arms.map(({ arm, estimate }, position) => {
    const y = 38 + position * 22
    const label = `<text x="0" y="${y + 4}">${escaped(ARM_NAMES[arm])}</text>`
    if (!estimate) return label
    return `${label}<path d="M${x(estimate.low)} ${y}H${x(estimate.high)}" stroke="${COLORS[arm]}" stroke-width="2"/><circle cx="${x(estimate.value)}" cy="${y}" r="4.5" fill="${COLORS[arm]}"/>`
  })
  const end = kind === "amount" ? top.toLocaleString("en", { notation: "compact" }) : "100%"
  const axis = 32 + arms.length * 22
  return `<svg viewBox="0 0 288 ${axis + 22}" role="img" aria-label="${name}, by arm"><text y="14" font-weight="bold">${name}</text>${marks.join("")}<path d="M100 ${axis}H265" stroke="#888"/><text x="100" y="${axis + 14}">0</text><text x="265" y="${axis + 14}" text-anchor="end">${end}</text></svg>`
}
