// Each job as every view shows it: the report, the status, the JSON and the checklist.
import { duration, plural, skippedPhrases } from "#core/display"
import { oneLine } from "#core/list/plain"
import { addEffort, type Effort, NO_EFFORT } from "../attempt-state.ts"
import { HELD, type Job, type Plan } from "../contract/plan.ts"
import { type CheckResult, failures, lacksProgram } from "../events.ts"
import { awaitedBox, blockedBox, selectedJobs } from "../schedule.ts"
import { type JobRecord, openBoxes, type State, shownPath } from "../state.ts"
import { ending } from "../verdict.ts"

export interface Row {
  readonly title: string
  readonly line: number | null
  /** `earlier` was ticked by someone else, and `failing` is ticked though its check fails. */
  readonly status:
    | "verified"
    | "ticked"
    | "earlier"
    | "review"
    | "blocked"
    | "failing"
    | "working"
    | "open"
    | "withdrawn"
  readonly reasons: ReadonlyArray<string>
  readonly checks: ReadonlyArray<string>
  readonly failed: ReadonlyArray<CheckResult>
  readonly question: string | null
  /** The end of what the model last said. */
  readonly said: string
  readonly effort: Effort
  readonly files: ReadonlyArray<string>
  readonly session: string | null
}

export function isDone({ status }: Row): boolean {
  return status === "verified" || status === "ticked" || status === "earlier"
}

/** Returns the jobs of the plan, and those that the user took out of it while the model worked on them. */
export function rowsOf(state: State): ReadonlyArray<Row> {
  const jobs = new Set([...selectedJobs(state), ...state.plan.jobs.filter(({ id }) => state.records.has(id))])
  const withdrawn = [...state.records].flatMap(([id, record]) => {
    const isGone =
      record.round === state.round &&
      record.decision.verdict === "withdrawn" &&
      !state.plan.jobs.some((job) => job.id === id)
    return isGone
      ? [
          {
            ...factsOf(state, record),
            ...AS_WITHDRAWN,
            title: record.title,
            reasons: [...record.decision.reasons, ...record.remarks],
          },
        ]
      : []
  })
  return [...state.plan.jobs.filter((job) => jobs.has(job)).map((job) => rowOf(state, job)), ...withdrawn]
}

const AS_WITHDRAWN = { line: null, status: "withdrawn", checks: [], failed: [], question: null } as const

export function rowOf(state: State, job: Job): Row {
  const record = state.records.get(job.id)
  const results = job.checks.flatMap((command) => state.results.get(command) ?? [])
  const row = {
    ...factsOf(state, record),
    title: job.title,
    line: job.boxes[0]?.line ?? null,
    checks: job.checks,
    failed: [],
    question: job.openQuestion ?? null,
  }
  const { verdict, reasons = [], failed = [] } = record?.decision ?? {}
  const recorded = [...reasons, ...(record?.remarks ?? [])]
  const { attempt } = state
  if (attempt?.job === job.id) {
    const files = attempt.changes.map(({ path }) => shownPath(state, path))
    const stopped = `The run ended in the middle of it${files.length > 0 ? ", and its work so far is in the project" : ""}.`
    const facts = { files, effort: addEffort(row.effort, attempt.effort), session: attempt.session?.id ?? null }
    return { ...row, ...facts, status: state.end ? "open" : "working", reasons: state.end ? [stopped] : [] }
  }
  if (openBoxes(state, job).length === 0) {
    if (failures(results).length > 0)
      return {
        ...row,
        status: "failing",
        failed: failures(results),
        reasons: ["It is ticked, but its check fails. Untick it to have it done again."],
      }
    const isOurs = verdict === "verified" || verdict === "ticked"
    return { ...row, question: null, status: isOurs ? verdict : "earlier", reasons: isOurs ? recorded : [] }
  }
  if (job.needsReview)
    return {
      ...row,
      status: "review",
      reasons: [...(verdict === "review" ? recorded : []), "Look at its work, and tick its box if it is right."],
    }
  if (job.unreadCheck) {
    const advice = "Put its command in backticks, on a verify: line of its own."
    return {
      ...row,
      status: "blocked",
      reasons: [`${state.file}:${job.unreadCheck} was meant as a check, and cannot be read. ${advice}`],
    }
  }
  const marked = blockedBox(state, job)
  if (marked)
    return { ...row, status: "blocked", reasons: [`The plan marks it as blocked. ${marked.note ?? ""}`.trim()] }
  const answer = row.question ? [`To answer, write "answer: …" below its question in ${state.file}.`] : []
  if (verdict === "blocked") {
    // A check that the item's own work broke passes again once that work is put aside, which is no news.
    const isAside = !record?.decision.keepsWork && row.files.length > 0
    const passesNow =
      !isAside && failures(failed, job.checks).length > 0 && results.length > 0 && failures(results).length === 0
    const handOver = record?.handOver ? [`You can go on with it in the session ${record.handOver}.`] : []
    const missing = failed.some(lacksProgram) ? [`The program of its check is missing: ${state.file}:${row.line}.`] : []
    const truth = passesNow ? ["Its check failed then, and passes now."] : missing
    return {
      ...row,
      status: "blocked",
      failed: passesNow ? [] : failed,
      reasons: [...recorded, ...truth, ...answer, ...handOver],
    }
  }
  const awaited = awaitedBox(state, job)
  const isReopened = state.reopened.get(job.id) === state.round
  const waits = [
    ...(awaited ? [`It waits for "${awaited.content}".`] : []),
    ...(isReopened ? ["Later work broke its check."] : []),
    ...answer,
  ]
  return { ...row, status: row.question ? "blocked" : "open", reasons: waits }
}

/** Returns what the user should know that belongs to no one job. */
export function remarksOf(state: State): ReadonlyArray<string> {
  const { plan, settings, results, notices, ticked } = state
  const ofNoJob = plan.boxes
    .flatMap(({ id, checks }) => (ticked.has(id) ? checks : []))
    .filter((one) => !plan.jobs.some(({ checks }) => checks.includes(one)))
  const failing = (commands: ReadonlyArray<string>) =>
    failures(state.attempt ? [] : commands.flatMap((one) => results.get(one) ?? []))
  const held = plan.held.map((key) => {
    const box = plan.boxes.find(({ id }) => key === HELD.box(id) || key === HELD.cancellation(id))
    return box
      ? `${key === HELD.box(box.id) ? "the item" : "the cancellation of"} "${box.content}"`
      : `the ${key.replace(/^(check|may change)(?: \d+(?= ))? (.*)/, "$1 `$2`")}`
  })
  const hasChecks = settings.verify.length > 0 || plan.jobs.some(({ checks }) => checks.length > 0)
  return [
    ...skippedWarnings(state.file, plan),
    ...notices,
    ...(held.length > 0 ? [`Waiting until you have looked and used \`run --accept\`: ${held.join(", ")}.`] : []),
    ...failing(settings.verify).map((result) => `--verify fails: ${describeFailure(result)}.`),
    ...failing(ofNoJob).map((result) => `The check of an optional item fails: ${describeFailure(result)}.`),
    ...(hasChecks ? [] : [NOTHING_PROVED]),
  ]
}

export function skippedWarnings(file: string, { skipped }: Pick<Plan, "skipped">): ReadonlyArray<string> {
  return skippedPhrases(skipped).map((phrase) => `Passed over in ${file}, ${phrase}.`)
}

export const NOTHING_PROVED =
  "The plan names no checks, so nothing was proved. --verify COMMAND gives one to every item."

export function summaryOf(all: ReadonlyArray<Row>): string {
  const rows = all.filter(({ status }) => status !== "withdrawn")
  const words: Partial<Record<Row["status"], string>> = {
    earlier: "ticked earlier",
    review: "for review",
    working: "in progress",
  }
  const counts = [...Map.groupBy(rows, ({ status }) => words[status] ?? status)].map(
    ([word, same]) => `${same.length} ${word}`,
  )
  return `${rows.filter(isDone).length} of ${plural(rows.length, "item")} done${counts.length > 0 ? `: ${counts.join(", ")}` : ""}.`
}

export function describeFailure(result: CheckResult): string {
  const outcome = result.exit === null ? "was ended at its time limit" : `exits with ${result.exit}`
  return `\`${oneLine(result.command)}\` ${outcome}${lacksProgram(result) ? ", since its program is missing" : ""}`
}

/** The bar keeps a line from being read as one of ours, or as a command to a CI runner. */
export function outputLines({ output }: CheckResult): ReadonlyArray<string> {
  return output.map((line) => `| ${line}`)
}

export function describeEffort({ tries, milliseconds, tokens, cost }: Effort): string {
  const price = cost > 0 ? `, $${cost.toFixed(cost < 0.1 ? 4 : 2)}` : ""
  // A try counts once it has ended.
  const ended = tries === 0 ? "" : `${tries} ${tries === 1 ? "try" : "tries"}, `
  return `${ended}${duration(milliseconds)}, ${tokens.toLocaleString("en")} tokens${price}`
}

function factsOf(state: State, record: JobRecord | undefined): Pick<Row, "effort" | "files" | "session" | "said"> {
  const files = record?.changes.map(({ path }) => shownPath(state, path)) ?? []
  return {
    effort: record?.effort ?? NO_EFFORT,
    files,
    session: record?.session?.id ?? null,
    said: ending(record?.lastWords ?? ""),
  }
}
