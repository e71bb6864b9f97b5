// Work that the list does not show: the files changed since it was last written. Each look reads on from the last one.
import { resolve } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { pathInside } from "../files/access.ts"
import type { Fault } from "../host/faults.ts"
import { Host } from "../host/host.ts"
import { SessionStates } from "../host/state.ts"
import { changedFiles } from "../host/work.ts"
import { currentEntry, listBeforeReply } from "../journal/journal.ts"
import { Lists } from "../journal/lists.ts"
import { activeItem } from "../list/readiness.ts"
import { filesAfterHandover, type Reply, unrecordedReplies } from "../records/attribution.ts"
import type { Journal, ListEntry } from "../storage/entry.ts"

/** What a turn's looks have found so far. */
export interface Look {
  readonly entry: number
  readonly lastReply: string | undefined
  readonly files: ReadonlyArray<string>
}

export class UntickedWork extends Context.Service<
  UntickedWork,
  /** Gives the files, the latest first, unless none has changed since the last look. */
  { look(session: string, journal: Journal): Effect.Effect<ReadonlyArray<string> | undefined, Fault> }
>()("opencode-plugin-todo/UntickedWork") {
  static readonly layer = Layer.effect(
    UntickedWork,
    Effect.gen(function* () {
      const host = yield* Host
      const states = yield* SessionStates
      const lists = yield* Lists

      /** The reply that wrote this list, if it made another item the active one. */
      const handoverOf = Effect.fnUntraced(function* (journal: Journal, current: ListEntry) {
        const reply = current.author === "model" ? current.anchor?.message : undefined
        if (!reply) return undefined
        const [before, after] = [yield* lists.read(listBeforeReply(journal, reply)), yield* lists.read(current)]
        return activeItem(before.items)?.content === activeItem(after.items)?.content ? undefined : reply
      })

      const look = Effect.fnUntraced(function* (session: string, journal: Journal) {
        const state = states.of(session)
        const current = currentEntry(journal)
        if (!current || !state.mayHaveChangedFiles) return undefined
        const earlier = state.look?.entry === current.id ? state.look : undefined
        const transcript = yield* host.readTranscript(session, earlier?.lastReply ?? current.anchor?.message)
        const replies = unrecordedReplies(current, transcript, earlier?.lastReply)
        const handover = earlier ? undefined : yield* handoverOf(journal, current)
        const filesOf = ({ id, work }: Reply): ReadonlyArray<string> =>
          id === handover ? filesAfterHandover(work) : changedFiles(work)
        const { file } = yield* lists.read(current)
        const fresh = replies
          .flatMap(filesOf)
          .filter((path) => !file || path !== resolve(host.directory, file))
          .map((path) => pathInside(host.directory, path) ?? path)

        const files = [...new Set([...fresh.reverse(), ...(earlier?.files ?? [])])]
        state.look = { entry: current.id, lastReply: replies.at(-1)?.id ?? earlier?.lastReply, files }
        state.mayHaveChangedFiles = false
        return fresh.length > 0 ? files : undefined
      })

      return UntickedWork.of({ look })
    }),
  )
}
