// Which checks stand as passed, read off the transcript. We run nothing, and what cannot be told counts as a change.
import type { Transcript } from "../host/host.ts"
import { type Action, editedFiles, type Work } from "../host/work.ts"

export interface Watched {
  readonly checks: ReadonlySet<string>
  /** The linked file, whose ticks are no change. */
  readonly ownFile: string | undefined
}

/** The checks whose latest run exited 0, with no file changed since. */
export function passingChecks(transcript: Transcript, watched: Watched): ReadonlySet<string> {
  const verdicts = new Map<string, boolean>()
  const sources = new Set(transcript.flatMap(({ work }) => editedFiles(work?.actions ?? [])))
  let nextStart: string | undefined
  let userWroteSince = false
  for (const { work } of transcript.toReversed()) {
    userWroteSince ||= !work
    if (!work) continue
    // Between two steps of a turn, a difference may be our own tick.
    const mayBeOurTick = watched.ownFile !== undefined && !userWroteSince
    const end = work.snapshot?.end
    if (end && nextStart && end !== nextStart && !mayBeOurTick) break

    for (const action of work.actions.toReversed())
      if (isCheck(action, watched) && !verdicts.has(action.command))
        verdicts.set(action.command, action.exit === 0 && !changedAfter(action, work, watched))
    if (changedAnything(work, watched, sources)) break
    nextStart = work.snapshot?.start
    userWroteSince = false
  }
  return new Set([...verdicts].flatMap(([command, passed]) => (passed ? [command] : [])))
}

function isCheck(action: Action, { checks }: Watched): action is Action & { kind: "command" } {
  return action.kind === "command" && checks.has(action.command)
}

/**
 * What another check writes is no change, or two that each write a report could never both stand. But it is one if the
 * file is among the `sources` that the model has edited, as where a linter mends code.
 */
function changedAnything(work: Work, watched: Watched, sources: ReadonlySet<string>): boolean {
  const actions = work.actions.filter((action) => action.kind !== "todo")
  const onlyChecks = actions.length > 0 && actions.every((action) => isCheck(action, watched))
  const reports = onlyChecks ? (work.snapshot?.files.filter((file) => !sources.has(file)) ?? []) : []
  return changedBy(actions, work, reports, watched)
}

/** Whether a call of the same step, which had not ended when the check began, may have changed a file. */
function changedAfter(check: Action, work: Work, watched: Watched): boolean {
  const position = work.actions.indexOf(check)
  const isEarlier = (action: Action, at: number): boolean => at < position && (action.end ?? Number.NaN) <= check.start
  const later = work.actions.filter(
    (action, at) => !isEarlier(action, at) && action.kind !== "todo" && !isCheck(action, watched),
  )
  if (later.every((action) => action.kind === "edit"))
    return editedFiles(later).some((file) => file !== watched.ownFile)
  return changedBy(later, work, editedFiles(work.actions.filter(isEarlier)), watched)
}

/** A snapshot does not say who changed a file, so all that `explained` does not account for is put down to these. */
function changedBy(
  actions: ReadonlyArray<Action>,
  { snapshot }: Work,
  explained: ReadonlyArray<string>,
  { ownFile }: Watched,
): boolean {
  const unexplained = snapshot?.files.filter((file) => !explained.includes(file)) ?? []
  const mayHaveEditedUnseen = !snapshot && actions.some(({ kind }) => kind === "subagent" || kind === "other")
  return mayHaveEditedUnseen || [...editedFiles(actions), ...unexplained].some((file) => file !== ownFile)
}
