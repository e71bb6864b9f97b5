// What the user's interface can ask of a session. None of it calls the model, which is told at its next step.

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { changesFor } from "../edit/transition.ts"
import type { PermissionNeeded } from "../files/access.ts"
import { exportList } from "../files/export.ts"
import { FileJournal } from "../files/file-journal.ts"
import { LinkedFiles } from "../files/linked-files.ts"
import { type Fault, retryOnConflict } from "../host/faults.ts"
import { Host } from "../host/host.ts"
import { SessionStates } from "../host/state.ts"
import { Refusal } from "../input/refusal.ts"
import { currentEntry, lastUserEdit } from "../journal/journal.ts"
import { Lists, type Offer, toOffer, type View } from "../journal/lists.ts"
import { Timeline } from "../journal/timeline.ts"
import { type StagedUndo, visibleDuring } from "../journal/undo.ts"
import type { List } from "../list/item.ts"
import { same } from "../list/same.ts"
import { SESSIONS_SEARCHED } from "../plans/shelf.ts"
import { Records } from "../records/records.ts"
import type { Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { refusals } from "../text/refusals.ts"
import { editInPlace, exchange, revert, type UserEdit, type UserTransition } from "./edit.ts"

/** A session as the user sees it. */
export interface Shown {
  readonly session: string
  readonly undo?: StagedUndo | undefined
}

type Failure = Refusal | PermissionNeeded | Fault

export class UserActions extends Context.Service<
  UserActions,
  {
    /** With no session, the empty list of one that is yet to begin. */
    view(shown: Shown | undefined): Effect.Effect<View, Fault>
    offers(shown: Shown | undefined): Effect.Effect<ReadonlyArray<Offer>, Fault>
    edit(shown: Shown, edit: UserEdit): Effect.Effect<View & { readonly remark?: string }, Failure>
    /** Gives false, and writes nothing, if the file exists and may not be overwritten. */
    exportTo(shown: Shown, path: string, overwrite: boolean): Effect.Effect<boolean, Failure>
  }
>()("opencode-plugin-todo/UserActions") {
  static readonly layer = Layer.effect(
    UserActions,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const states = yield* SessionStates
      const lists = yield* Lists
      const timeline = yield* Timeline
      const linkedFiles = yield* LinkedFiles
      const fileJournal = yield* FileJournal
      const records = yield* Records

      const sync = Effect.fnUntraced(function* ({ session, undo }: Shown) {
        const { transcript, ...synced } = yield* timeline.sync(session)
        let { journal } = synced
        if (!undo) {
          journal = yield* records.catchUp(session, journal, transcript)
          // An edit of the file is not the user's next edit, and must not be undone with it.
          const anchor = visibleDuring(undo, journal, transcript).lastReply ?? currentEntry(journal)?.anchor
          journal = yield* fileJournal.recordOutsideEdit(session, journal, anchor)
        }
        // Whatever follows a staged undo changes the transcript, and may do so without a step.
        if (undo) states.of(session).synced = false
        return { whole: journal, ...visibleDuring(undo, journal, transcript) }
      })

      const visibleJournal = (shown: Shown | undefined): Effect.Effect<Journal, Fault> => {
        if (!shown) return Effect.succeed([])
        return shown.undo ? Effect.map(sync(shown), ({ journal }) => journal) : timeline.syncIfInDoubt(shown.session)
      }

      /** An outside edit of the file shows at once, and is recorded when the list is next used. */
      const viewOf = Effect.fnUntraced(function* (session: string | undefined, journal: Journal) {
        const isFresh = session === undefined || states.of(session).lastStep === undefined
        const view = yield* lists.view(journal, isFresh)
        if (session === undefined || view.file === undefined) return view
        return { ...view, list: linkedFiles.follow(session, yield* lists.current(journal)).items }
      })

      const listToResume = Effect.fnUntraced(function* (journal: Journal, id: number | undefined) {
        const entry =
          id === undefined
            ? (yield* lists.readResumable(journal))[0]?.entry
            : [journal, ...(yield* store.readProjectJournals(SESSIONS_SEARCHED))]
                .flat()
                .find((other) => other.id === id)
        if (entry?.kind !== "list") return yield* new Refusal({ message: refusals.nothingToResume })
        return yield* lists.read(entry)
      })

      const transitionFor = Effect.fnUntraced(function* (
        session: string,
        journal: Journal,
        before: List,
        edit: UserEdit,
      ): Effect.fn.Return<UserTransition, Failure> {
        if (edit.action === "link") {
          const list = yield* linkedFiles.link(session, edit.file, before, "user")
          return exchange(before, list, list)
        }
        if (edit.action === "resume") {
          const stored = yield* listToResume(journal, edit.entry)
          return exchange(before, linkedFiles.follow(session, stored), stored)
        }
        if (edit.action !== "undo") return yield* Effect.fromResult(editInPlace(before, edit))
        const last = lastUserEdit(journal)
        if (!last) return yield* new Refusal({ message: "The last change to the list was not yours to undo." })
        const earlier = yield* lists.read(last.from)
        return last.exchanged
          ? exchange(before, linkedFiles.follow(session, earlier), earlier)
          : revert(before, earlier)
      })

      const edit = Effect.fn("UserActions.edit")(function* (shown: Shown, edit: UserEdit) {
        const { session } = shown
        const { whole, journal, lastReply } = yield* sync(shown)
        yield* host.markAsOrigin(session)
        const current = currentEntry(journal)
        // The edit belongs to the reply that it follows, so that undoing the reply takes it back.
        const anchor = lastReply ?? current?.anchor
        const before = linkedFiles.follow(session, yield* lists.read(current))
        const { remark, ...transition } = yield* transitionFor(session, journal, before, edit)
        if (same(transition.list, before)) return yield* viewOf(session, journal)
        const list = yield* linkedFiles.tick(session, transition.list, "user")
        const written = yield* store.write(
          session,
          changesFor(whole, { entry: current, list: before }, { ...transition, list }, { author: "user", anchor }),
        )
        const view = yield* viewOf(session, [...journal, ...written.slice(whole.length)])
        host.publish(session, view)
        return remark ? { ...view, remark } : view
      }, retryOnConflict)

      const exportTo = Effect.fn("UserActions.exportTo")(function* (shown: Shown, path: string, overwrite: boolean) {
        const view = yield* viewOf(shown.session, yield* visibleJournal(shown))
        const planning = states.of(shown.session).lastStep?.planning === true
        return yield* exportList(host, view, { session: shown.session, planning, path, overwrite })
      })

      return UserActions.of({
        view: (shown) => Effect.flatMap(visibleJournal(shown), (journal) => viewOf(shown?.session, journal)),
        offers: (shown) =>
          Effect.map(Effect.flatMap(visibleJournal(shown), lists.readResumable), (shelf) => shelf.map(toOffer)),
        edit: (shown, change) => states.of(shown.session).inTurn(edit(shown, change)),
        exportTo,
      })
    }),
  )
}
