// What became of a plan: for a terminal, and as the body of a pull request. Text from the plan, the model or a check stays
// text in both.
import { oneLine } from "#core/list/plain"
import { codeSpan } from "#core/markdown/write"
import { listed, type State } from "../state.ts"
import { describeEffort, describeFailure, isDone, outputLines, type Row, remarksOf, rowsOf, summaryOf } from "./rows.ts"

const STATUS_WIDTH = "verified".length
/** A code span, or a word that GitHub acts on even behind a backslash: an emoji's name, a mention or a reference. */
const AS_CODE = /(`[^`]+`|:[\w+-]+:|(?<!\w)@[\w/-]+|#\d+)/
const MARKDOWN = /[\\`*_~<>[\]&|#$!]|^[-+]|(?<=^\d+)[.)]/g

/** `file` is how the user names the plan. */
export function plainReport(state: State, file = state.file): string {
  const rows = rowsOf(state)
  const shown = rows.filter(({ status, effort }) => status !== "earlier" || effort.tries > 0)
  const entries = shown.flatMap((row) => {
    const effort = row.session ? [`${describeEffort(row.effort)}, ${row.session}`] : []
    const files = row.files.length > 0 ? [`Changed ${listed(row.files)}`] : []
    const failed = row.failed.flatMap((result) => [`${describeFailure(result)}.`, ...outputLines(result)])
    const details = [...row.reasons, ...failed, ...effort, ...files].map(
      (line) => `${"".padEnd(STATUS_WIDTH)}  ${oneLine(line)}`,
    )
    return [
      `${(row.status === "earlier" ? "ticked" : row.status).padEnd(STATUS_WIDTH)}  ${oneLine(row.title)}`,
      ...details,
    ]
  })
  const remarks = [...remarksOf(state), ...hintsOf(state, rows, file)].map(oneLine)
  return [entries, remarks, [summaryOf(rows)]].flatMap((lines) => lines.join("\n") || []).join("\n\n")
}

/** It has first what needs a look, and then what was done and how that was proved. */
export function markdownReport(state: State): string {
  const rows = rowsOf(state)
  const { done = [], open = [] } = Object.groupBy(rows, (row) => (isDone(row) ? "done" : "open"))
  // Sessions and saved copies are of use only on this machine.
  const forReviewer = (lines: ReadonlyArray<string>): ReadonlyArray<string> =>
    lines
      .filter((line) => !/\bses_\w+|^To answer/.test(line))
      .map((line) => line.replace(/ (?:That version is saved as|To see what it held:) .*/, ""))
  const entry = (row: Row): string => {
    const passed = isDone(row) ? row.checks.filter((command) => state.results.get(command)?.exit === 0) : []
    const proof = passed.length > 0 ? [`Passed: ${passed.map((one) => codeSpan(oneLine(one))).join(", ")}`] : []
    const files = row.files.length > 0 ? [`Changed ${listed(row.files.map((file) => codeSpan(oneLine(file))))}`] : []
    const failed = row.failed.map((result) => {
      const output = result.output.map((line) => `\n        ${line}`).join("")
      return `${asText(describeFailure(result))}.${output && `\n${output}`}`
    })
    const said = row.said && row.status !== "blocked" ? [`The model says: ${row.said}`] : []
    const details = [...forReviewer([...said, ...row.reasons]).map(asText), ...proof, ...files, ...failed]
    return [`- **${LABELS[row.status]}:** ${asText(row.title)}`, ...details.map((line) => `  - ${line}`)].join("\n")
  }
  const stopped = state.end?.message ? [state.end.message] : []
  const remarks = forReviewer([...stopped, ...remarksOf(state)]).map((remark) => `- ${asText(remark)}`)
  const section = (title: string, entries: ReadonlyArray<string>) =>
    entries.length > 0 ? [`### ${title}`, entries.join("\n")] : []
  const guards = state.settings.verify.filter((command) => !state.attempt && state.results.get(command)?.exit === 0)
  const passed =
    guards.length > 0 ? ` At the end, ${guards.map((one) => codeSpan(oneLine(one))).join(" and ")} passed.` : ""
  const title = /^# +(.+)/m.exec(state.plan.source)?.[1] ?? state.file
  const parts = [
    `## ${asText(title)}`,
    summaryOf(rows) + passed,
    ...section("Needs a look", [...open.map(entry), ...remarks]),
    ...section("Done", done.map(entry)),
  ]
  return `${parts.join("\n\n")}\n`
}

const LABELS: Record<Row["status"], string> = {
  verified: "Verified",
  ticked: "Not proved",
  earlier: "Ticked outside the run",
  review: "For review",
  blocked: "Blocked",
  failing: "Failing",
  working: "In progress",
  open: "Open",
  withdrawn: "Withdrawn",
}

function hintsOf({ start, settings }: State, rows: ReadonlyArray<Row>, file: string): ReadonlyArray<string> {
  const hasUnfinishedWork = rows.some((row) => !isDone(row) && row.files.length > 0)
  return [
    ...(hasUnfinishedWork
      ? [`\`opencode-todo diff ${file} --item TEXT\` prints an item's work as a patch for \`git apply\`.`]
      : []),
    ...(settings.commit && start?.branch && rows.some((row) => isDone(row) && row.files.length > 0)
      ? [`The run committed to the branch ${start.branch}, in ${start.root}.`]
      : []),
  ]
}

function asText(text: string): string {
  const parts = oneLine(text).split(AS_CODE)
  return parts
    .map((part, at) => (at % 2 === 0 ? part.replace(MARKDOWN, "\\$&") : part.startsWith("`") ? part : `\`${part}\``))
    .join("")
}
