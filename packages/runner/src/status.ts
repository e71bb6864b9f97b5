// A plan's runs as another process sees them. It only reads.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { readChecklist } from "#core/files/checklist-file"
import type { Event } from "./events.ts"
import { isLocked, readJournal } from "./journal.ts"
import { planEvent, planPath } from "./plan-file.ts"
import { fold } from "./state.ts"

const KILLED = "It was killed. The next run goes on from where it was."

/** After a run, the state follows what the user has since done to the plan, such as ticking a box that they reviewed. */
export const readRun = Effect.fn("Run.read")(function* (folder: string) {
  const isRunning = yield* isLocked(folder)
  const { state: stored } = yield* readJournal(folder)
  if (isRunning) return { state: stored, isRunning }
  const state = stored.end ? stored : fold(stored, { type: "ended", time: stored.time, exitCode: 137, message: KILLED })
  const source = Result.getOrUndefined(readChecklist(planPath(state)))?.source
  // After a kill in the middle of a command, the edit may be the model's.
  if (source === undefined || source === state.known.source || state.calls?.hasCommand) return { state, isRunning }
  return { state: fold(state, { ...planEvent(state, source, "trust"), time: state.time } as Event), isRunning }
})
