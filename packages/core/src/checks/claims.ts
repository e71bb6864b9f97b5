// Watches the checks of a list. The transcript is read once for each reply that makes a todo call, and at each step while
// a claim waits. A list with no check costs nothing here.

import { resolve } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { changesFor } from "../edit/transition.ts"
import { type Fault, orReport } from "../host/faults.ts"
import { Host, type StoredMessage, type Transcript } from "../host/host.ts"
import { type SessionState, SessionStates } from "../host/state.ts"
import { currentEntry } from "../journal/journal.ts"
import { Lists } from "../journal/lists.ts"
import { checksOf, closeClaims, type Evidence, isClaimed } from "../list/checks.ts"
import type { List } from "../list/item.ts"
import { startNext } from "../list/progress.ts"
import { same } from "../list/same.ts"
import type { Options } from "../options.ts"
import { Records } from "../records/records.ts"
import type { Journal, NewAnchor } from "../storage/entry.ts"
import { passingChecks } from "./evidence.ts"

export class Claims extends Context.Service<
  Claims,
  {
    /** The checks that stood as passed when a reply began. None does if the transcript cannot be read. */
    evidenceBefore(session: string, reply: string, list: List): Effect.Effect<Evidence>
    /** Completes the claims whose commands have passed, and gives the journal. */
    closePassed(session: string, journal: Journal, anchor: NewAnchor): Effect.Effect<Journal, Fault>
  }
>()("opencode-plugin-todo/Claims") {
  static readonly layer = Layer.effect(
    Claims,
    Effect.gen(function* () {
      const host = yield* Host
      const lists = yield* Lists
      const states = yield* SessionStates
      const records = yield* Records

      const evidenceIn = (transcript: Transcript, { items, file }: List, finalCheck: string | undefined): Evidence => {
        const watched = { checks: checksOf(items, finalCheck), ownFile: file && resolve(host.directory, file) }
        return { finalCheck, passing: passingChecks(transcript, watched) }
      }

      const evidenceBefore = Effect.fnUntraced(function* (session: string, reply: string, list: List) {
        const state = states.of(session)
        if (state.evidence?.reply === reply) return state.evidence
        const finalCheck = finalCheckOf(host.options, state)
        const hasChecks = checksOf(list.items, finalCheck).size > 0
        const transcript = hasChecks ? yield* host.readTranscript(session).pipe(orReport(host, [])) : []
        // The reply's own calls are judged when it has ended. Until then it only shows how the files stood at its start.
        const earlier = transcript.map((message) => (message.id === reply ? withoutActions(message) : message))
        state.evidence = { reply, ...evidenceIn(earlier, list, finalCheck) }
        return state.evidence
      })

      const closePassed = Effect.fnUntraced(function* (session: string, known: Journal, anchor: NewAnchor) {
        const claimed = yield* lists.current(known)
        if (!claimed.items.some(isClaimed)) return known
        const state = states.of(session)
        const transcript = yield* host.readTranscript(session)
        const evidence = evidenceIn(transcript, claimed, finalCheckOf(host.options, state))
        if (same(closeClaims(claimed.items, evidence), claimed.items)) return known

        const journal = yield* records.catchUp(session, known, transcript)
        const before = yield* lists.current(journal)
        const closed = { ...before, items: closeClaims(before.items, evidence) }
        const list = state.lastStep?.planning ? closed : startNext(closed)
        const base = { entry: currentEntry(journal), list: before }
        return yield* lists.write(session, changesFor(journal, base, { list }, { author: "check", anchor }))
      })

      return Claims.of({ evidenceBefore, closePassed })
    }),
  )
}

/** The project's check is for the whole task, of which a subagent has only a part. */
export function finalCheckOf({ verify }: Options, { audience }: SessionState): string | undefined {
  return verify && !audience?.isChild ? verify.trim() : undefined
}

function withoutActions(message: StoredMessage): StoredMessage {
  const start = message.work?.snapshot?.start
  const snapshot = start === undefined ? undefined : { start, end: undefined, files: [] }
  return { ...message, work: { ended: undefined, actions: [], snapshot } }
}
