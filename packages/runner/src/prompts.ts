// What `opencode-todo run` and `opencode-todo plan` tell their sessions.
import { escapeForModel, escapeReminderTags, firstFew, path, quote } from "#core/list/plain"

const FROM_RUN = "[Automatic message from opencode-todo]"
const EARLIER_FILES = 4

/** Lines of the plan. If `text` is absent they are too long to send, and the model is told where to read them. */
export interface Excerpt {
  readonly ranges: ReadonlyArray<string>
  readonly text: string | undefined
}

export interface Assignment {
  readonly file: string
  readonly job: Excerpt
  /** The plan's own words outside its items. */
  readonly context: Excerpt
  readonly earlier: ReadonlyArray<EarlierJob>
  /** The checks that are not written under the job. */
  readonly otherChecks: ReadonlyArray<string>
  readonly files: ReadonlyArray<NamedFile>
  /** How many items its todo list has. A job that its checks can prove has no list. */
  readonly listed: number
  /** Its checks passed once, and later work broke them. */
  readonly isReopened: boolean
  /** How the last try fell short, if this one starts in a new session. `isUndone` means that its work was taken back. */
  readonly lastTry: (Shortfall & { readonly lastWords: string; readonly isUndone: boolean }) | undefined
}

export interface NamedFile {
  readonly name: string
  readonly text: string
}

export interface EarlierJob {
  readonly title: string
  readonly isDone: boolean
  readonly files: ReadonlyArray<string>
  readonly lastWords: string
}

export interface Shortfall {
  readonly hasCircled: boolean
  readonly failed: ReadonlyArray<{
    readonly command: string
    readonly exit: number | null
    readonly output: ReadonlyArray<string>
  }>
  /** The items that the model has yet to call done. */
  readonly unticked: ReadonlyArray<string>
  readonly refusedPermissions: ReadonlyArray<string>
  /** The programs of checks that the model changed, and that the run put back. */
  readonly putBack: ReadonlyArray<string>
  /** This one included. */
  readonly triesLeft: number
}

const HOW_TO_STOP =
  'If it cannot be done, end with a line that begins "Blocked:" and gives the reason or your question.'
/** Without this, a small model that is to add one line writes a file with that line alone. */
const KEEP_THE_REST = "Keep all that the job does not change: a write replaces the whole file."

export function assignment(given: Assignment): string {
  const { file, earlier, files, lastTry } = given
  return paragraphs(
    `${FROM_RUN} ${oneJobOf(file)}`,
    rulesOf(given),
    earlier.length > 0 && ["Before this job:", ...earlier.map(earlierLine)].join("\n"),
    ...jobParagraphs(given),
    ...files.map(presentText),
    lastTry &&
      `An earlier session failed at this job${lastTry.isUndone ? ", and its changes were taken back. Try another way" : ""}.`,
    lastTry?.lastWords && `It ended with: ${escapeForModel(lastTry.lastWords)}`,
    ...(lastTry ? shortfalls(lastTry) : []),
    orders(given),
  )
}

/** Asks a session that has no tools for one file's new text. A small model does that best with no other orders. */
export function askForDictation(given: Assignment, { name }: NamedFile): string {
  return paragraphs(
    rulesOf(given),
    ...given.files.map(presentText),
    ...jobParagraphs(given),
    `You have no tools. Do the job in your reply: give the whole new text of ${path(name)} in one fenced block, with no other words. Keep all that the job does not change.`,
  )
}

/** For a session that was compacted, or whose job the user has edited. */
export function jobAgain(given: Assignment, cause: "compaction" | "edit"): string {
  const opening = cause === "edit" ? "The job has been edited in the plan." : oneJobOf(given.file)
  const rules = cause === "compaction" && rulesOf(given)
  return paragraphs(`${FROM_RUN} ${opening}`, rules, ...jobParagraphs(given), orders(given))
}

export function tryAgain(shortfall: Shortfall): string {
  return paragraphs(
    `${FROM_RUN} The job is not finished.`,
    ...shortfalls(shortfall),
    "Change the files so that the job is finished, then stop.",
  )
}

export function answered(answer: string, isBroughtBack: boolean): string {
  const files = isBroughtBack
    ? "Your earlier changes are in place."
    : "Not all of your earlier changes could be brought back, so look at the files first."
  return `${FROM_RUN} The user has answered in the plan: ${escapeForModel(answer)}\n\n${files} Finish the job, then stop.`
}

export const GO_ON = `${FROM_RUN} The session was interrupted. Go on with the job from where you were.`
export const PERMISSION_REFUSED =
  "Nobody is there to grant this permission. Do the job without it, or say that you are blocked."
export const OUTSIDE_A_TURN = "The run has ended this session's turn. Make no more calls."
export const PLAN_IS_NOT_YOURS = "The plan is the user's, and its boxes are ticked for you. Leave it as it is."
export const OUTSIDE_THE_PROJECT = "This file is outside the project, and a run may not edit it."

const GOOD_CHECK =
  "A check is a shell command that runs in the project's folder, fails today, and passes once its item is done. Prefer the project's own tests. You have no shell: the user sees the checks, and then they are run."
const OTHER_LINES =
  'Where an item must change existing tests or the script that its check runs, add the line "  - may change: `PATH`". Where it needs an earlier item, add "  - Depends on: LABEL".'

export function draftPlan(file: string, goal: string): string {
  return paragraphs(
    `${FROM_RUN} Study this project, and write a plan to ${path(file)}. Do none of the work, and change no other file. The goal is:\n${quoted(goal)}`,
    "Each item will go to a session that sees only the goal, the rules and that item. So keep the items small, and name the files that each one touches. Use this form:",
    fenced(
      "# Title\n\nThe goal, in a sentence or two.\n\n## Rules\n\n- What holds for all items.\n\n## Items\n\n1. [ ] What to do, and in which files\n   - verify: `COMMAND`",
    ),
    `Give every item a check. ${GOOD_CHECK} ${OTHER_LINES}`,
  )
}

export function completePlan(file: string): string {
  return paragraphs(
    `${FROM_RUN} Read the plan in ${path(file)}, and study this project. Do none of the work, and change no other file.`,
    'Under each open box that has no check, add the line "  - verify: `COMMAND`". If the box itself names a command that would prove it, take that. Only add lines: every line that the plan has must stay as it is.',
    `${GOOD_CHECK} ${OTHER_LINES}`,
  )
}

export function mendPlan(file: string, problems: ReadonlyArray<string>): string {
  return paragraphs(
    `${FROM_RUN} Mend these in ${path(file)}:`,
    firstFew(problems, (one) => `- ${escapeForModel(one)}`, "problems").join("\n"),
    GOOD_CHECK,
  )
}

export function onlyThePlan(file: string): string {
  return `This session may change only ${path(file)}, and may run no command.`
}

function oneJobOf(file: string): string {
  return `This session does only one job of the plan in ${path(file)}. Its checks are run for you when you stop, and must pass. Leave the plan and the checks' scripts as they are.`
}

function rulesOf({ context }: Assignment): string | false {
  return context.ranges.length > 0 && excerpt("The plan says, for all its jobs", context)
}

function presentText({ name, text }: NamedFile): string {
  return `${path(name)} now holds:\n${fenced(text)}`
}

function jobParagraphs({ job, otherChecks, isReopened }: Assignment): ReadonlyArray<string | false> {
  return [
    excerpt("Your job", job),
    isReopened &&
      "This job was done once, and later work broke its check. Mend that, and keep the other jobs' checks passing.",
    otherChecks.length > 0 &&
      `This must pass too: ${otherChecks.map((command) => `\`${escapeForModel(command)}\``).join(", ")}.`,
  ]
}

function orders({ listed, files }: Assignment): string {
  const list =
    listed === 1
      ? "The job is item 0 of your todo list. Do the work, and mark it"
      : "The job's boxes are your todo list, from index 0. Do the work, and mark each"
  const work = listed === 0 ? "Do the work, then" : `${list} completed. Then`
  const keep = files.length > 0 ? `${KEEP_THE_REST} ` : ""
  return `${keep}${work} stop and say in one sentence what you did. ${HOW_TO_STOP}`
}

function shortfalls({
  hasCircled,
  failed,
  unticked,
  refusedPermissions,
  putBack,
  triesLeft,
}: Shortfall): ReadonlyArray<string | false> {
  const named = (texts: ReadonlyArray<string>): string => firstFew(texts, quote, "of them").join(", ")
  return [
    hasCircled && "The last turn was stopped for repeating calls that brought nothing new.",
    putBack.length > 0 &&
      `A check's own program may not be changed, so the change to it in ${named(putBack)} was taken back.`,
    ...failed.map(({ command, exit, output }) => {
      const verdict = `\`${escapeForModel(command)}\` ${exit === null ? "did not end in time" : `exits with ${exit}`}.`
      return output.length > 0 ? `${verdict} Its output ends:\n${quoted(output.join("\n"))}` : verdict
    }),
    failed.length === 0 && unticked.length > 0 && `Not marked completed in the todo list: ${named(unticked)}.`,
    refusedPermissions.length > 0 &&
      `Permission was refused for ${named(refusedPermissions)}, and nobody is there to grant it.`,
    triesLeft === 1 ? "This is the last try." : `${triesLeft} tries are left, this one included.`,
  ]
}

function excerpt(heading: string, { ranges, text }: Excerpt): string {
  if (text !== undefined) return `${heading}:\n${quoted(text)}`
  return `${heading}: read lines ${firstFew(ranges, String, "ranges").join(", ")} of the plan.`
}

function earlierLine({ title, isDone, files, lastWords }: EarlierJob): string {
  const more = files.length > EARLIER_FILES ? " and more" : ""
  const changed = files.length > 0 ? `, changing ${files.slice(0, EARLIER_FILES).map(path).join(", ")}${more}` : ""
  const said = lastWords ? ` Its session said: ${escapeForModel(lastWords)}` : ""
  return `- ${quote(title)} was ${isDone ? "done" : "tried and not finished"}${changed}.${said}`
}

/** Code keeps its indentation. */
function quoted(text: string): string {
  return text
    .split("\n")
    .map((line) => `> ${/^[ \t]*/.exec(line)?.[0]}${escapeForModel(line)}`.trimEnd())
    .join("\n")
}

/** The text stays as it is, since the model has to quote it exactly to edit it. */
function fenced(text: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1)
  return `${fence}\n${escapeReminderTags(text).replace(/\n$/, "")}\n${fence}`
}

function paragraphs(...all: ReadonlyArray<string | false | undefined>): string {
  return all.filter(Boolean).join("\n\n")
}
