// Reads and ticks a list's linked file, under the host's permissions. A file that is out of reach stops neither the
// list nor the step.

import { resolve } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import { Host, type HostError } from "../host/host.ts"
import { SessionStates } from "../host/state.ts"
import { Refusal } from "../input/refusal.ts"
import type { List } from "../list/item.ts"
import { followFile, hasUnwrittenTick, linkedList, ticksFor } from "../list/linked.ts"
import { same } from "../list/same.ts"
import type { FileProblem } from "../markdown/limits.ts"
import { explainFile, fileOutOfReach } from "../text/files.ts"
import { type Consent, isUnmoved, locate, mayAccess, type PermissionNeeded } from "./access.ts"
import { type Checklist, readChecklist, writeTicks } from "./checklist-file.ts"

export class LinkedFiles extends Context.Service<
  LinkedFiles,
  {
    /** The list of a checklist. If `current` is linked to that very file, it stays. */
    link(
      session: string,
      path: string,
      current: List,
      consent: Consent,
    ): Effect.Effect<List, Refusal | HostError | PermissionNeeded>
    /** The list with its file as that now is. The same object if they agree, or if there is no file to read. */
    follow(session: string, list: List): List
    /** Writes the boxes that are behind, where that is allowed. Gives the list as it then stands with the file. */
    tick(session: string, list: List, consent: Consent): Effect.Effect<List, HostError | PermissionNeeded>
  }
>()("opencode-plugin-todo/LinkedFiles") {
  static readonly layer = Layer.effect(
    LinkedFiles,
    Effect.gen(function* () {
      const host = yield* Host
      const states = yield* SessionStates

      const noteProblem = (session: string, file: string, problem: FileProblem): void => {
        const state = states.of(session)
        const text = fileOutOfReach(file, problem)
        if (state.fileProblem?.text !== text) state.fileProblem = { file, text, toldModel: false }
        host.report(text)
      }

      const read = (session: string, file: string): Checklist | undefined => {
        const checklist: Result.Result<Checklist, FileProblem> = isUnmoved(host.directory, file)
          ? readChecklist(resolve(host.directory, file), states.of(session).linked?.checklist)
          : Result.fail({ kind: "redirected" })
        if (Result.isFailure(checklist)) noteProblem(session, file, checklist.failure)
        return Result.getOrUndefined(checklist)
      }

      const follow = (session: string, list: List): List => {
        const state = states.of(session)
        const checklist = list.file === undefined ? undefined : read(session, list.file)
        if (!checklist || (state.linked?.checklist === checklist && state.linked.list === list)) return list
        const followed = followFile(list, checklist.items)
        state.linked = { checklist, list: same(followed, list) ? list : followed }
        return state.linked.list
      }

      const link = Effect.fn("LinkedFiles.link")(function* (
        session: string,
        path: string,
        current: List,
        consent: Consent,
      ) {
        const location = locate(host.directory, path)
        const mayRead = yield* mayAccess(host, session, "read", location, consent)
        const checklist: Result.Result<Checklist, FileProblem> = mayRead
          ? readChecklist(location.real)
          : Result.fail({ kind: "mayNotRead" })
        if (Result.isFailure(checklist)) return yield* new Refusal({ message: explainFile(path, checklist.failure) })
        const { items } = checklist.success
        return current.file === location.file ? followFile(current, items) : linkedList(location.file, items)
      })

      const tick = Effect.fnUntraced(function* (session: string, edited: List, consent: Consent) {
        const { file } = edited
        if (file === undefined || !edited.items.some(hasUnwrittenTick)) return edited
        const real = resolve(host.directory, file)
        const planning = states.of(session).lastStep?.planning
        if (planning || !(yield* mayAccess(host, session, "edit", { file, real }, consent))) {
          noteProblem(session, file, { kind: planning ? "planning" : "mayNotEdit" })
          return edited
        }
        // Nothing is awaited from here on, so the boxes are written into the file as it is at this moment.
        const checklist = read(session, file)
        if (!checklist) return edited
        const written = writeTicks(real, checklist, ticksFor(edited, checklist.items))
        if (Result.isFailure(written)) {
          noteProblem(session, file, written.failure)
          return edited
        }
        states.of(session).fileProblem = undefined
        // Only our own ticks: whatever else has just changed in the file is still to be noticed, and told.
        const items = edited.items.map((item) =>
          hasUnwrittenTick(item) ? { ...item, ticked: item.status === "completed" } : item,
        )
        return { ...edited, items }
      })

      return LinkedFiles.of({ link, follow, tick })
    }),
  )
}
