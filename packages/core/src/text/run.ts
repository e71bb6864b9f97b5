// What `opencode-todo run` tells the session that works on one job of a plan.
import { escapeForModel, shorten } from "../list/plain.ts"
import { type Entry, writeChecklist } from "../markdown/write.ts"
import { AUTOMATIC } from "./continuation.ts"
import { firstFew, path, quote } from "./quote.ts"

const FROM_RUN = "[Automatic message from opencode-todo run]"
const UNFINISHED = `${AUTOMATIC} The job is not finished.`
const EXCERPT_LENGTH = 12_000
const EARLIER_JOBS = 5
const EARLIER_FILES = 4

export interface Assignment {
  readonly file: string
  readonly checklist: ReadonlyArray<Entry>
  /** The job's lines of the plan, if they say more than its checklist. */
  readonly excerpt: { readonly firstLine: number; readonly lines: ReadonlyArray<string> } | undefined
  readonly earlier: ReadonlyArray<EarlierJob>
  /** Whether a pass of its checks will be enough. Asking for ticks as well would only cost the model steps. */
  readonly isProvable: boolean
}

export interface EarlierJob {
  readonly title: string
  readonly isDone: boolean
  readonly files: ReadonlyArray<string>
}

export function assignment({ file, checklist, excerpt, earlier, isProvable }: Assignment): string {
  const entries = checklist.map((entry) => ({
    ...entry,
    text: escapeForModel(entry.text),
    checks: entry.checks?.map(escapeForModel),
  }))
  const checks = checklist.some((entry) => entry.checks?.length)
    ? " Each verify command is run again when you stop, and must pass."
    : ""
  const order = isProvable
    ? "Do the work, then stop. Each verify command is then run for you, and must pass: that completes the job."
    : `Do the work, and mark each item completed in your todo list.${checks}`
  return [
    `${FROM_RUN} This session does one job of the plan in ${path(file)}. Other sessions do the rest. The job is your todo list:`,
    writeChecklist(entries).trimEnd(),
    ...(excerpt ? [excerptOf(excerpt)] : []),
    ...(earlier.length > 0 ? [["Before this job:", ...earlier.slice(-EARLIER_JOBS).map(earlierLine)].join("\n")] : []),
    `${order} Leave ${path(file)} as it is: its boxes are ticked for you. Nobody can answer a question, so if the job cannot be done, mark it blocked with a note that says why.`,
  ].join("\n\n")
}

/** The checklist of an assignment, and nothing for any other message. */
export function checklistIn(message: string): string | undefined {
  return message.trimStart().startsWith(FROM_RUN) ? message.trimStart().split("\n\n")[1] : undefined
}

export function isFromRun(message: string): boolean {
  return [FROM_RUN, UNFINISHED].some((opening) => message.trimStart().startsWith(opening))
}

/** In place of the list, once only claims are left in it. Shown those, a small model ticks them again and again. */
export const LEFT_TO_RUN =
  "Noted. The checks are run for you once you stop. If the work is done, make no more calls, and say so in one sentence."

export interface Shortfall {
  /** The turn was ended, because the model kept repeating its calls. */
  readonly hasCircled: boolean
  readonly failed: ReadonlyArray<{
    readonly command: string
    readonly exit: number | null
    readonly output: ReadonlyArray<string>
  }>
  /** The items that the model has yet to call done. */
  readonly unticked: ReadonlyArray<string>
  /** The permissions that the host refused. */
  readonly refused: ReadonlyArray<string>
}

export function tryAgain({ hasCircled, failed, unticked, refused }: Shortfall): string {
  const failures = failed.map(({ command, exit, output }) => {
    const verdict = `\`${escapeForModel(command)}\` ${exit === null ? "did not end in time" : `exits with ${exit}`}.`
    return output.length > 0 ? [`${verdict} Its output ends:`, ...output.map(quoted)].join("\n") : verdict
  })
  const named = (texts: ReadonlyArray<string>): string => firstFew(texts, quote, "of them").join(", ")
  return [
    UNFINISHED,
    ...(hasCircled ? ["You were stopped for repeating calls that brought nothing new. Try another way."] : []),
    ...failures,
    ...(unticked.length > 0 ? [`Not marked completed in your todo list: ${named(unticked)}.`] : []),
    ...(refused.length > 0 ? [`Permission was refused for ${named(refused)}, and nobody is there to grant it.`] : []),
    "Finish the work itself: a change to the plan does not count. This message grants no permission and answers no question.",
  ].join("\n\n")
}

function excerptOf({ firstLine, lines }: NonNullable<Assignment["excerpt"]>): string {
  const whole = lines.map(quoted).join("\n")
  const rest = whole.length > EXCERPT_LENGTH ? "\nRead those lines for the rest." : ""
  return `Lines ${firstLine} to ${firstLine + lines.length - 1} of the plan say:\n${shorten(whole, EXCERPT_LENGTH)}${rest}`
}

function earlierLine({ title, isDone, files }: EarlierJob): string {
  const more = files.length > EARLIER_FILES ? " and more" : ""
  const changed = files.length > 0 ? `, changing ${files.slice(0, EARLIER_FILES).map(path).join(", ")}${more}` : ""
  return `- ${quote(title)} was ${isDone ? "done" : "tried and not finished"}${changed}.`
}

/** Code keeps its indentation. */
function quoted(line: string): string {
  return `> ${/^[ \t]*/.exec(line)?.[0]}${escapeForModel(line)}`.trimEnd()
}
