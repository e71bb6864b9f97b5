// Continues a session that stops with open items. This file tracks the turn, and `continuation.ts` has the rules.

import * as Effect from "effect/Effect"
import { plural, summarise } from "../describe.ts"
import type { Task } from "../host/faults.ts"
import { changedFiles, Host, type Surface } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import { turnOf } from "../host/turn.ts"
import { isDelegated } from "../journal/journal.ts"
import { currentList } from "../journal/lists.ts"
import { syncIfInDoubt } from "../journal/timeline.ts"
import type { List } from "../list/item.ts"
import type { Journal } from "../storage/entry.ts"
import { continuation } from "../text/reminders.ts"
import { type Ending, extendStreak, NO_STREAK, type Streak } from "./continuation.ts"

interface State {
  /**
   * Present from the user's message until an interrupt or an error. Without it, as after a restart, nothing is
   * continued.
   */
  streak?: Streak | undefined
  /** The turn has edited the list or changed a file. */
  didWork: boolean
  /** Since the last continuation. */
  changedFile: boolean
  isUnattended: boolean
}

export const continuationOf = perSession((): State => ({ didWork: false, changedFile: false, isUnattended: false }), {
  prompt: (state) => Object.assign(state, { streak: NO_STREAK, didWork: false, changedFile: false }),
  halt: (state) => Object.assign(state, { streak: undefined }),
})

export const noteListEdit = (session: string): Task<unknown, never> =>
  Effect.map(continuationOf(session), (state) => Object.assign(state, { didWork: true }))

/**
 * Call this before each step of a session with a list. It reads the transcript only until it has found a changed file.
 */
export const noteStep = Effect.fnUntraced(function* (session: string, list: List, surface: Surface) {
  const host = yield* Host
  const state = yield* continuationOf(session)
  const { actions } = yield* turnOf(session)
  state.isUnattended = surface === "headless" && host.startingFile !== undefined && list.file !== undefined
  const reply = actions.at(-1)?.message
  if (!host.options.continue || !state.streak || state.changedFile || !reply) return
  const work = (yield* host.readTranscript(session, reply)).find(({ id }) => id === reply)?.work
  state.changedFile = work !== undefined && changedFiles(work).length > 0
  state.didWork ||= state.changedFile
})

function isDue({ streak, didWork, isUnattended }: State): boolean {
  return streak !== undefined && (didWork || isUnattended)
}

/** Whether a continuation may follow, should the turn end with work open. */
export const mayContinue = Effect.fnUntraced(function* (session: string, journal: Journal) {
  if (!(yield* Host).options.continue) return false
  const state = yield* continuationOf(session)
  const { lastStep } = yield* turnOf(session)
  return isDue(state) && !isDelegated(journal) && !lastStep?.planning && Boolean(lastStep?.tools.length)
})

/** Returns the message to continue the session with, if any. */
export const continueOrRest = Effect.fn("continueOrRest")(function* (session: string, ending: Ending) {
  const host = yield* Host
  const state = yield* continuationOf(session)
  if (!host.options.continue || !isDue(state)) return undefined
  const journal = yield* syncIfInDoubt(session)
  if (!state.streak || !(yield* mayContinue(session, journal))) return undefined
  const { items } = yield* currentList(journal)
  const { changedFile, isUnattended } = state
  const streak = extendStreak(state.streak, host.options.continue.limit, {
    ...ending,
    items,
    changedFile,
    isUnattended,
  })
  if (streak === "give up") {
    host.notify(`Stopped continuing after ${plural(state.streak.count, "turn")}: ${summarise(items)}.`)
    state.streak = undefined
  }
  if (typeof streak === "string") return undefined
  Object.assign(state, { streak, changedFile: false })
  return continuation(items)
})
