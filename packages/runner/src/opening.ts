// The message that opens a turn: the whole job for a new session, and only the news for one that goes on.
import * as Effect from "effect/Effect"
import { Agent } from "./agent/agent.ts"
import type { Attempt } from "./attempt-state.ts"
import { assignmentOf, namedFiles, shortfallOf } from "./briefing.ts"
import { Checks } from "./checks.ts"
import { type Job, wordingOf } from "./contract/plan.ts"
import { type Dictation, dictationOf } from "./dictation.ts"
import { currentState, type Journal } from "./journal.ts"
import { planPath } from "./plan-file.ts"
import * as Text from "./prompts.ts"
import { isProvable } from "./schedule.ts"
import type { State } from "./state.ts"
import { Workspace } from "./workspace/workspace.ts"

export interface Opening {
  readonly text: string
  readonly hasList: boolean
  /** The file that the message asks for, if it is a dictation. */
  readonly dictation?: Dictation
}

export const openingOf = Effect.fnUntraced(function* (
  job: Job,
  attempt: Attempt,
): Effect.fn.Return<Opening, never, Agent | Checks | Journal | Workspace> {
  const state = yield* currentState
  const hasList = attempt.session?.hasList ?? !isProvable(state, job, attempt)
  if (attempt.session) return { hasList, text: newsFor(state, job, attempt, hasList) }
  const agent = yield* Agent
  const { mask } = yield* Checks
  const mayRead = (path: string): boolean => path !== planPath(state) && agent.allows("read", path)
  const files = namedFiles(job, (yield* Workspace).folder, mayRead).filter(({ text }) => mask(text) === text)
  const given = { ...assignmentOf(state, job, attempt, hasList), files }
  // A session with no tools cannot tick a list, or read the lines of the plan that are too long to send.
  const needsTools = hasList || given.job.text === undefined || given.context.text === undefined
  const dictation = needsTools ? undefined : yield* dictationOf(attempt, files)
  return { hasList, dictation, text: dictation ? Text.askForDictation(given, dictation) : Text.assignment(given) }
})

function newsFor(state: State, job: Job, attempt: Attempt, hasList: boolean): string {
  const isEdited = attempt.wording !== wordingOf(job)
  const edit = isEdited ? [Text.jobAgain(assignmentOf(state, job, attempt, hasList), "edit")] : []
  if (attempt.isPrompted) return edit[0] ?? Text.GO_ON
  const { changes = [], decision } = state.records.get(job.id) ?? {}
  const isBroughtBack = decision?.keepsWork === true || attempt.changes.length >= changes.length
  const news =
    attempt.retries.length > 0
      ? Text.tryAgain(shortfallOf(state, attempt))
      : Text.answered(job.answers.at(-1) ?? "", isBroughtBack)
  return [news, ...edit].join("\n\n")
}
