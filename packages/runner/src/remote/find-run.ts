// The run that a screen shows: from the plan's journal and, if the session started it, from what became of that process.
import { statSync } from "node:fs"
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { duration } from "#core/display"
import { locate } from "#core/files/access"
import { readChecklist } from "#core/files/checklist-file"
import { isAtWork, type RunView, type View } from "#core/host/view"
import type { Items } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { isInFile, isOpen } from "#core/list/tree"
import { Recent } from "#core/recent"
import { type Job, planOf } from "../contract/plan.ts"
import { isLocked, journalIn, lastHolder, latestFolder, latestFolderIn } from "../journal.ts"
import { planPath } from "../plan-file.ts"
import { isFinished } from "../schedule.ts"
import { openBoxes, type State } from "../state.ts"
import { readRun } from "../status.ts"
import { activityOf } from "../views/progress.ts"
import { describeFailure, isDone, remarksOf, rowOf, rowsOf, summaryOf } from "../views/rows.ts"
import { hasPlanned, type Launch, launches, logOf, printedBy } from "./launch.ts"

export interface FoundRun {
  readonly view: RunView
  /** The process to interrupt. It is given only while that process is known to be alive. */
  readonly pid?: number | undefined
  /** Absent until the run has a journal. */
  readonly state?: State
}

interface JournalReading {
  /** Changes whenever the journal, its lock or the plan does. */
  readonly version: string
  readonly state: State
  readonly isRunning: boolean
  readonly questions: RunView["questions"]
}

/** Milliseconds for which the home screen shows a run that has ended and asks nothing. */
const SHOWN_AT_HOME = 86_400_000
/** The exit code after SIGINT. */
const INTERRUPTED = 130
/** The parts of a view that only a journal can fill. */
const NO_JOURNAL = { questions: [], marks: [] }

const readings = new Recent<JournalReading>(8)

/** A session shows the run of its linked plan, and the home screen the project's latest. */
export const findRun = Effect.fnUntraced(function* (
  directory: string,
  session: string | undefined,
  { list, file }: View,
): Effect.fn.Return<FoundRun | undefined> {
  const started = launches.get(session ?? "")
  const folder = session === undefined ? latestFolderIn(directory) : file && latestFolder(resolve(directory, file))
  const read = folder ? yield* Effect.result(readIfChanged(folder)) : undefined
  const reading = read && Result.getOrUndefined(read)
  if (started && showsLaunch(started, file, reading?.state))
    return { view: viewOfLaunch(started), pid: started.end ? undefined : started.pid }
  if (file && read && Result.isFailure(read)) {
    const title = `The run of ${oneLine(file)} cannot be shown`
    const detail = oneLine(read.failure.message)
    return { view: { ...NO_JOURNAL, file, phase: "failed", title, detail, endedAt: Date.now() } }
  }
  if (!reading?.state.start) return undefined
  const { state, isRunning } = reading
  const view = viewOfJournal(reading, file ?? locate(directory, state.file).file, list)
  const isOld = !isAtWork(view) && view.questions.length === 0 && Date.now() - state.time > SHOWN_AT_HOME
  if (session === undefined && isOld) return undefined
  return { view, state, pid: isRunning && folder ? lastHolder(folder) : undefined }
})

/** Returns the open jobs that wait for an answer in this text of the plan. */
export function jobsWithQuestions(source: string, { settings }: State): ReadonlyArray<Job> {
  const { jobs } = planOf(source, [], [], settings.by)
  return jobs.filter(({ openQuestion, boxes }) => openQuestion !== undefined && boxes.some(({ ticked }) => !ticked))
}

const readIfChanged = Effect.fnUntraced(function* (folder: string) {
  const stamp = (path: string): string => {
    const stats = statSync(path, { throwIfNoEntry: false })
    return `${stats?.size} ${stats?.ctimeMs}`
  }
  const known = readings.get(folder)
  const version = `${stamp(journalIn(folder))} ${yield* isLocked(folder)}`
  if (known && known.version === `${version} ${stamp(planPath(known.state))}`) return known
  const { state, isRunning } = yield* readRun(folder)
  const planVersion = stamp(planPath(state))
  // The questions come from the file, since a run at work takes in an answer only after its present step.
  const source = Result.getOrUndefined(readChecklist(planPath(state)))?.source ?? ""
  const questions = jobsWithQuestions(source, state).map(({ title, openQuestion = "" }) => ({
    item: oneLine(title),
    text: oneLine(openQuestion),
  }))
  const reading: JournalReading = { version: `${version} ${planVersion}`, state, isRunning, questions }
  readings.set(folder, reading)
  return reading
})

/** A launch is shown until its run has a journal, or after a failure that the journal missed. A later run replaces it. */
function showsLaunch(started: Launch, linked: string | undefined, state: State | undefined): boolean {
  const { command, file, pid, end } = started
  if (!end) return command === "plan" || (file === linked && state?.start?.pid !== pid)
  if (state && state.time > end.time) return false
  if (file !== linked) return command === "plan" && !hasPlanned(end.exitCode)
  return command === "plan" || state?.start?.pid !== pid || (end.exitCode === 2 && state?.end?.exitCode !== 2)
}

function viewOfLaunch(started: Launch): RunView {
  const { command, file, goal, startedAt, end } = started
  const name = oneLine(file)
  const isPlan = command === "plan"
  if (!end) {
    const doing = (isPlan && printedBy(started).at(-1)) || "Starting"
    const detail = `${oneLine(doing)}, ${duration(Date.now() - startedAt)}`
    const title = `${isPlan ? "Planning" : "Running"} ${name}`
    return { ...NO_JOURNAL, file, phase: isPlan ? "planning" : "running", title, detail }
  }
  const ended = { ...NO_JOURNAL, file, endedAt: end.time }
  if (isPlan && hasPlanned(end.exitCode))
    return { ...ended, phase: "ready", title: `${name} is written`, detail: oneLine(end.message) }
  const wasStopped = end.exitCode === INTERRUPTED
  const cause = end.message || `It ended without saying why. Its output is in ${logOf(started)}.`
  // The prompt's history does not have the goal, since the host never saw it.
  const detail = oneLine(`${wasStopped ? "" : cause} ${goal ? `The goal was: ${goal}` : ""}`)
  const title = `${isPlan ? "Planning" : "The run of"} ${name} ${wasStopped ? "was stopped" : "failed"}`
  return { ...ended, phase: "failed", title, detail }
}

function viewOfJournal({ state, isRunning, questions }: JournalReading, file: string, list: Items): RunView {
  const name = oneLine(file)
  const rows = rowsOf(state).filter(({ status }) => status !== "withdrawn")
  const common = { file, questions, marks: marksOf(state, list) }
  const { end, waiting, attempt } = state
  if (isRunning) {
    const title = `Running ${name}, ${rows.filter(isDone).length} of ${rows.length} done`
    const item = list.length === 0 && attempt ? `${attempt.title}: ` : ""
    const activity = end ? "starting" : activityOf(state, Date.now())
    const detail = `${item}${activity}${waiting ? `. ${waiting.cause}` : ""}`
    return { ...common, phase: "running", title, detail: oneLine(detail.replace(/^./, (first) => first.toUpperCase())) }
  }
  const phase = end?.exitCode === 2 ? "failed" : isFinished(state) ? "finished" : "unfinished"
  const wasStopped = end?.exitCode === INTERRUPTED
  const outcomes = { finished: "is finished", unfinished: wasStopped ? "was stopped" : "has ended", failed: "failed" }
  const title = `The run of ${name} ${outcomes[phase]}`
  const detail = [!wasStopped && end?.message, rows.length > 0 && summaryOf(rows), ...remarksOf(state)]
    .filter(Boolean)
    .join(" ")
  return { ...common, phase, title, detail: oneLine(detail), endedAt: end?.time ?? state.time }
}

/** An item is a job's box if it has that box's position and text. The plan may have been edited since the run read it. */
function marksOf(state: State, list: Items): RunView["marks"] {
  const inFile = list.filter(isInFile)
  return state.plan.jobs.flatMap((job): RunView["marks"] => {
    const box = openBoxes(state, job)[0] ?? job.boxes[0]
    const item = box && inFile[state.plan.boxes.indexOf(box)]
    if (!item || item.content !== box.content) return []
    const { number } = item
    const { status, reasons, failed, question } = rowOf(state, job)
    const note = question ?? [...failed.map((result) => `${describeFailure(result)}.`), ...reasons].join(" ")
    if (status === "failing") return [{ number, status: "blocked", note }]
    if (!isOpen(item)) return status === "verified" ? [{ number, status: item.status, verified: true }] : []
    if (status === "working") return [{ number, status: "in_progress" }]
    if (status === "review") return [{ number, status: "blocked", note: `Needs review. ${note}` }]
    return status === "blocked" ? [{ number, status: "blocked", note }] : []
  })
}
