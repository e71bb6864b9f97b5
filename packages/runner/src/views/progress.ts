// A run as it goes: the lines that each event adds to the screen, what it is doing now, and its events for a script.
import { dateAndTime, duration, plural } from "#core/display"
import type { Job } from "../contract/plan.ts"
import type { Event } from "../events.ts"
import { isReady, selectedJobs } from "../schedule.ts"
import { jobInHand, openBoxes, type State } from "../state.ts"
import { describeFailure, type Row, remarksOf, rowOf, rowsOf, summaryOf } from "./rows.ts"

export function progressLines(event: Event, state: State, before: State): ReadonlyArray<string> {
  const tries = state.attempt?.effort.tries
  switch (event.type) {
    case "surveyed": {
      const open = selectedJobs(state).filter((job) => openBoxes(state, job).length > 0)
      if (!before.survey) return [`${state.file}: ${plural(open.length, "item")} to do`]
      return event.reopen.length > 0
        ? ["Later work has broken the check of a finished item, which gets one more round."]
        : []
    }
    case "began":
      return [`${positionOf(state)} ${state.attempt?.title}`]
    case "started":
      return state.attempt ? [`Going on with ${positionOf(state)} ${state.attempt.title}`] : []
    case "retry": {
      const isDictation = before.attempt?.reply?.isDictation
      const callsItDone = !isDictation && event.reasons.length + event.unticked.length === 0
      const claim = callsItDone ? ["The model calls it done, but"] : []
      const words = [...claim, ...event.reasons, ...event.failed.map((result) => `${describeFailure(result)}.`)]
      const which = isDictation ? "dictation" : `try ${Math.max(tries ?? 1, 1)}`
      return [`  ${which}: ${words.join(" ")}`]
    }
    case "waiting": {
      const isNews = !event.byHost || before.waiting?.cause !== event.cause || event.until - event.time > 60_000
      return isNews ? [`  ${event.cause} The next try is ${whenIs(event.until, event.time)}.`] : []
    }
    case "notice":
      return [event.text]
    case "finished": {
      const { verdict, question } = before.attempt?.decision ?? {}
      return [
        `  ${verdict}`,
        ...(question ? [`  question: ${question}`, `  Write "answer: …" below it in ${state.file}.`] : []),
      ]
    }
    default:
      return []
  }
}

/** Returns what the run is doing or waiting for, and for how long. */
export function activityOf({ waiting, activity, attempt }: State, now: number): string {
  const time = duration(now - activity.since)
  if (waiting)
    return `waiting for the provider, ${time}; the next try is ${whenIs(waiting.until, now)} (${waiting.cause.replace(/\.$/, "")})`
  const tries = attempt && attempt.effort.tries + (attempt.reply ? 0 : 1)
  return `${attempt ? `try ${tries}, ${plural(attempt.effort.steps, "step")}: ` : ""}${activity.doing}, ${time}`
}

/** Returns the events that `run --json` prints for one of the journal's. docs/command.md describes them. */
export function publicEvents(event: Event, state: State, before: State): ReadonlyArray<{ readonly type: string }> {
  const common = { time: new Date(event.time).toISOString(), file: state.file }
  const item = (state.attempt ?? before.attempt)?.title ?? null
  const one = (type: string, fields: object) => ({ type, ...common, ...fields })
  switch (event.type) {
    case "started":
      return [one("started", { folder: event.folder, branch: event.branch ?? null })]
    case "began":
      return [one("began", { item })]
    case "step":
      return [one("step", { item, tokens: event.tokens, cost: event.cost })]
    case "waiting":
      return [one("waiting", { item, cause: event.cause, until: new Date(event.until).toISOString() })]
    case "retry":
      return [one("retry", { item, reasons: event.reasons, failed: event.failed })]
    case "notice":
      return [one("notice", { text: event.text })]
    case "finished": {
      const job = jobInHand(before)
      const { verdict, question } = before.attempt?.decision ?? {}
      const finished = one("finished", { item, ...(job && rowFields(rowOf(state, job))), verdict })
      return question ? [one("question", { item, question }), finished] : [finished]
    }
    case "ended":
      return [one("ended", statusFields(state))]
    default:
      return []
  }
}

export function statusFields(state: State): object {
  const rows = rowsOf(state)
  const { exitCode = null, message = null } = state.end ?? {}
  return {
    file: state.file,
    exitCode,
    message,
    summary: summaryOf(rows),
    remarks: remarksOf(state),
    items: rows.map(rowFields),
  }
}

/** Returns the jobs that can be started, in the order in which they would be if all went well. */
export function plannedOrder(start: State): ReadonlyArray<Job> {
  const ticked = new Set(start.ticked)
  const state = { ...start, ticked }
  const jobs = selectedJobs(state)
  const order: Array<Job> = []
  for (let next = jobs.find((job) => isReady(state, job)); next; next = jobs.find((job) => isReady(state, job))) {
    order.push(next)
    for (const { id } of next.boxes) ticked.add(id)
  }
  return order
}

function rowFields({ title, effort, status, ...rest }: Row): object {
  return { item: title, verdict: status, ...rest, ...effort }
}

function positionOf(state: State): string {
  const jobs = selectedJobs(state)
  return `[${jobs.findIndex(({ id }) => id === state.attempt?.job) + 1}/${jobs.length}]`
}

function whenIs(time: number, now: number): string {
  if (time - now < 1000) return "now"
  return `in ${duration(time - now)}${time - now > 600_000 ? `, at ${dateAndTime(time)}` : ""}`
}
