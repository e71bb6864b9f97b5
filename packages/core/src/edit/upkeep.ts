// What happens to a list between the model's calls: its file is followed, claims close, and work is recorded.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Claims } from "../checks/claims.ts"
import { FileJournal } from "../files/file-journal.ts"
import { orReport } from "../host/faults.ts"
import { Host, lastReply, type Step } from "../host/host.ts"
import { SessionStates } from "../host/state.ts"
import { currentEntry } from "../journal/journal.ts"
import { type SyncedStep, Timeline } from "../journal/timeline.ts"
import { Records } from "../records/records.ts"
import type { Journal } from "../storage/entry.ts"

export class Upkeep extends Context.Service<
  Upkeep,
  /** Gives the journal as it then is. Each part may fail alone. */
  { beforeStep(step: Step, synced: SyncedStep): Effect.Effect<Journal> }
>()("opencode-plugin-todo/Upkeep") {
  static readonly layer = Layer.effect(
    Upkeep,
    Effect.gen(function* () {
      const host = yield* Host
      const states = yield* SessionStates
      const fileJournal = yield* FileJournal
      const timeline = yield* Timeline
      const records = yield* Records
      const claims = yield* Claims

      /** The summary may hide replies that have not been recorded yet. */
      const beforeCompaction = Effect.fnUntraced(function* (session: string, synced: SyncedStep) {
        const journal = synced.listIsCertain ? yield* records.catchUp(session, synced.journal) : synced.journal
        const last = synced.messages.at(-1)
        if (last) yield* timeline.markCompaction(session, last.id).pipe(orReport(host, undefined))
        return journal
      })

      const beforeStep = Effect.fnUntraced(function* ({ session, purpose }: Step, synced: SyncedStep) {
        let { journal } = synced
        if (purpose === "compaction") return yield* beforeCompaction(session, synced)
        if (purpose !== "step" || !synced.listIsCertain) return journal

        const state = states.of(session)
        const current = currentEntry(journal)
        const reply = synced.messages[lastReply(synced.messages)]
        if (!current) {
          const file = reply || state.audience?.isChild ? undefined : host.startingFile
          return file
            ? yield* fileJournal.linkStartingFile(session, journal, file).pipe(orReport(host, journal))
            : journal
        }

        if (reply && state.streak && !state.didWork && state.actions.length > 0)
          state.didWork = yield* records.changedFilesIn(session, reply.id).pipe(orReport(host, false))
        if (state.actions.some(({ kind }) => kind === "subagent")) journal = yield* records.catchUp(session, journal)
        const anchor = reply ? { message: reply.id } : current.anchor
        for (const part of [fileJournal.recordOutsideEdit, claims.closePassed, fileJournal.writeWaitingTicks])
          journal = yield* part(session, journal, anchor).pipe(orReport(host, journal))
        return journal
      })

      return Upkeep.of({ beforeStep })
    }),
  )
}
