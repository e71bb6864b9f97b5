// What became of a job. It is kept true at every moment, since a run may end at any.
import type { CheckRun } from "../plan/checks.ts"
import type { Job } from "./jobs.ts"
import type { Session } from "./turn.ts"

export interface Outcome {
  readonly job: Job
  /** `ticked` rests on the model's word alone, and `earlier` was ticked before the run. */
  state: "verified" | "ticked" | "earlier" | "open" | "blocked" | "reopened" | "failing"
  reasons: ReadonlyArray<string>
  failed: ReadonlyArray<CheckRun>
  tries: number
  milliseconds: number
  files: ReadonlyArray<string>
  readonly session: Session
}

export function outcomeAtStart(job: Job): Outcome {
  const blocked = job.open.find(({ status }) => status === "blocked")
  const state = job.open.length === 0 ? "earlier" : blocked ? "blocked" : "open"
  const reasons = blocked ? [`The plan marks it as blocked. ${blocked.note ?? ""}`] : []
  const session = { title: job.title, id: undefined, tokens: 0, refused: new Set<string>() }
  return { job, state, reasons, failed: [], tries: 0, milliseconds: 0, files: [], session }
}

export function isDone({ state }: Outcome): boolean {
  return state === "verified" || state === "ticked" || state === "earlier"
}
