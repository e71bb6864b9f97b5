// What became of each job, for a terminal and as Markdown. Text from the plan, the model or a check stays text in both.
import { statSync, writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import { duration, plural } from "#core/describe"
import { oneLine } from "#core/list/plain"
import type { RunRequest } from "../arguments.ts"
import { CommandError } from "../error.ts"
import { describeFailure, outputLines } from "../plan/checks.ts"
import { isDone, type Outcome } from "./outcome.ts"

const MOST_FILES = 10
const STATE_WIDTH = "verified".length
const MARKDOWN = /[\\`*_~<>[\]&|#@]/g

type Outcomes = ReadonlyArray<Outcome>

export function toPlain(outcomes: Outcomes, remarks: ReadonlyArray<string>): string {
  const entries = shown(outcomes).flatMap((outcome) => {
    const { state, job, tries, milliseconds, session } = outcome
    const effort = [triesOf(tries), duration(milliseconds), `${tokensOf(outcome)} tokens`, session.id]
    const facts = session.id
      ? [effort.join(", "), ...(outcome.files.length > 0 ? [`Changed ${filesOf(outcome)}`] : [])]
      : []
    const details = [...explanation(outcome), ...facts].map((line) => `${"".padEnd(STATE_WIDTH)}  ${oneLine(line)}`)
    return [`${state.padEnd(STATE_WIDTH)}  ${oneLine(job.title)}`, ...details]
  })
  return [entries, remarks.map(oneLine), [summary(outcomes)]].flatMap((lines) => lines.join("\n") || []).join("\n\n")
}

export function toMarkdownReport(file: string, outcomes: Outcomes, remarks: ReadonlyArray<string>): string {
  const escaped = (text: string): string => oneLine(text).replace(MARKDOWN, "\\$&")
  const row = (cells: ReadonlyArray<string>): string => `| ${cells.map(escaped).join(" | ")} |`
  const header = ["Item", "Result", "Tries", "Time", "Tokens", "Files", "Session"]
  const rows = shown(outcomes).map((outcome) => {
    const { job, state, reasons, tries, milliseconds, session } = outcome
    const result = isDone(outcome) ? `${state}: ${reasons.join(" ")}` : state
    return [
      job.title,
      result,
      `${tries}`,
      duration(milliseconds),
      tokensOf(outcome),
      filesOf(outcome),
      session.id ?? "",
    ]
  })
  const problems = shown(outcomes)
    .filter((outcome) => !isDone(outcome) || outcome.session.refused.size > 0)
    .flatMap((outcome) => [
      `### ${escaped(outcome.job.title)}`,
      explanation(outcome)
        .map((line) => `    ${oneLine(line)}`)
        .join("\n"),
    ])
  const table = rows.length > 0 ? [[header, header.map(() => "---"), ...rows].map(row).join("\n")] : []
  return `${[`## ${escaped(file)}`, summary(outcomes), ...remarks.map(escaped), ...table, ...problems].join("\n\n")}\n`
}

export function writeReport({ report, file }: RunRequest, text: string): Effect.Effect<void, CommandError> {
  if (report === undefined) return Effect.void
  if (isSameFile(report, file)) return Effect.fail(new CommandError({ message: "--report names the plan itself." }))
  return Effect.try({
    try: () => writeFileSync(report, text),
    catch: (error) => new CommandError({ message: `The report cannot be written: ${(error as Error).message}` }),
  })
}

function isSameFile(...paths: ReadonlyArray<string>): boolean {
  const [one, other] = paths.map((path) => statSync(path, { throwIfNoEntry: false }))
  return one !== undefined && one.ino === other?.ino && one.dev === other.dev
}

/** Jobs that the run has not touched, and has nothing to say about, are only counted. */
function shown(outcomes: Outcomes): Outcomes {
  return outcomes.filter((outcome) => explanation(outcome).length > 0)
}

function explanation({ reasons, failed, session }: Outcome): ReadonlyArray<string> {
  return [
    ...reasons,
    ...[...session.refused].map((permission) => `OpenCode refused a permission: ${permission}`),
    ...failed.flatMap((run) => [`${describeFailure(run)}.`, ...outputLines(run)]),
  ]
}

function summary(outcomes: Outcomes): string {
  const done = outcomes.filter(isDone).length
  const counts = [...Map.groupBy(outcomes, ({ state }) => (state === "earlier" ? "ticked earlier" : state))]
  const parts = counts.map(([state, all]) => `${all.length} ${state}`)
  return `${done} of ${plural(outcomes.length, "item")} done${parts.length > 0 ? `: ${parts.join(", ")}` : ""}.`
}

const triesOf = (tries: number): string => (tries === 1 ? "1 try" : `${tries} tries`)
const tokensOf = ({ session }: Outcome): string => session.tokens.toLocaleString("en")

function filesOf({ files }: Outcome): string {
  const rest = files.length - MOST_FILES
  return files.slice(0, MOST_FILES).join(", ") + (rest > 0 ? ` and ${rest} more` : "")
}
