// Writes into the journal what happens to a linked file between the edits of the list.
import { basename } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { finalCheckOf } from "../checks/claims.ts"
import { changesFor } from "../edit/transition.ts"
import type { Fault } from "../host/faults.ts"
import { Host } from "../host/host.ts"
import { type SessionState, SessionStates } from "../host/state.ts"
import { currentEntry } from "../journal/journal.ts"
import { Lists } from "../journal/lists.ts"
import { changesBetween } from "../list/changes.ts"
import { EMPTY, type List } from "../list/item.ts"
import { holdFileToChecks } from "../list/linked.ts"
import { Records } from "../records/records.ts"
import type { Journal, NewAnchor } from "../storage/entry.ts"
import { LinkedFiles } from "./linked-files.ts"

/** Each method gives the journal as it is afterwards. */
export class FileJournal extends Context.Service<
  FileJournal,
  {
    /** Gives a new session the list of this file. If it cannot be linked, the user is told. */
    linkStartingFile(session: string, journal: Journal, path: string): Effect.Effect<Journal, Fault>
    recordOutsideEdit(session: string, journal: Journal, anchor: NewAnchor): Effect.Effect<Journal, Fault>
    /** Writes the ticks that could not be written when they were made, if that now needs no asking. */
    writeWaitingTicks(session: string, journal: Journal, anchor: NewAnchor): Effect.Effect<Journal, Fault>
  }
>()("opencode-plugin-todo/FileJournal") {
  static readonly layer = Layer.effect(
    FileJournal,
    Effect.gen(function* () {
      const host = yield* Host
      const lists = yield* Lists
      const states = yield* SessionStates
      const records = yield* Records
      const linkedFiles = yield* LinkedFiles

      const write = Effect.fnUntraced(function* (session: string, journal: Journal, anchor: NewAnchor, list: List) {
        const base = { entry: currentEntry(journal), list: yield* lists.current(journal) }
        const isNews = base.entry !== undefined && changesBetween(base.list.items, list.items).length > 0
        return yield* lists.write(
          session,
          changesFor(journal, base, { list }, { author: isNews ? "file" : "plugin", anchor }),
        )
      })

      const linkStartingFile = (session: string, journal: Journal, path: string): Effect.Effect<Journal, Fault> =>
        linkedFiles.link(session, path, EMPTY, "user").pipe(
          Effect.flatMap((list) => write(session, journal, undefined, list)),
          Effect.catchTag(["Refusal", "PermissionNeeded"], ({ message }) => {
            host.report(`The session was not linked to its starting file. ${message}`)
            return Effect.succeed(journal)
          }),
        )

      const recordOutsideEdit = Effect.fnUntraced(function* (session: string, known: Journal, anchor: NewAnchor) {
        const stored = yield* lists.current(known)
        if (linkedFiles.follow(session, stored) === stored) return known
        const journal = yield* records.catchUp(session, known)
        const before = yield* lists.current(journal)
        const followed = linkedFiles.follow(session, before)
        const state = states.of(session)
        const list = mayBeByModel(state, before)
          ? holdFileToChecks(before, followed, finalCheckOf(host.options, state))
          : followed
        return yield* write(session, journal, anchor, list)
      })

      const writeWaitingTicks = Effect.fnUntraced(function* (session: string, journal: Journal, anchor: NewAnchor) {
        const before = yield* lists.current(journal)
        const list = yield* Effect.catchTag(linkedFiles.tick(session, before, "no"), "PermissionNeeded", Effect.die)
        return list === before ? journal : yield* write(session, journal, anchor, list)
      })

      return FileJournal.of({ linkStartingFile, recordOutsideEdit, writeWaitingTicks })
    }),
  )
}

/** An edit of the file counts as the model's if its last step named the file or ran a subagent. */
function mayBeByModel({ actions }: SessionState, { file = "" }: List): boolean {
  return actions.some(({ kind, input }) => kind === "subagent" || JSON.stringify(input)?.includes(basename(file)))
}
