// Keeps each item's record, from what the host stored of the model's work. That takes a call to the host, so it is done
// only before the list changes and at the end of a turn.
import { resolve } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { changesFor } from "../edit/transition.ts"
import { pathInside } from "../files/access.ts"
import { type Fault, orReport } from "../host/faults.ts"
import { Host, type Transcript } from "../host/host.ts"
import { changedFiles } from "../host/work.ts"
import { currentEntry, listBeforeReply } from "../journal/journal.ts"
import { Lists } from "../journal/lists.ts"
import { anchorsOf } from "../journal/reconcile.ts"
import { activeItem, isOpen } from "../list/readiness.ts"
import { pairByText } from "../list/replace.ts"
import type { Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { type Reply, recordWork, unrecordedReplies } from "./attribution.ts"

export class Records extends Context.Service<
  Records,
  {
    /** Adds the finished replies to the records, and gives the journal. A fault costs only those records. */
    catchUp(session: string, journal: Journal, transcript?: Transcript): Effect.Effect<Journal>
    /** Whether this reply changed a file. */
    changedFilesIn(session: string, reply: string): Effect.Effect<boolean, Fault>
  }
>()("opencode-plugin-todo/Records") {
  static readonly layer = Layer.effect(
    Records,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const lists = yield* Lists

      const countLeftOpen = Effect.fnUntraced(function* (replies: ReadonlyArray<Reply>) {
        const counts = new Map<string, number>()
        for (const action of replies.flatMap(({ work }) => work.actions)) {
          if (action.kind !== "subagent" || !action.child) continue
          const { items } = yield* Effect.flatMap(store.readJournal(action.child), lists.current)
          counts.set(action.child, items.filter(isOpen).length)
        }
        return counts
      })

      const record = Effect.fnUntraced(function* (session: string, journal: Journal, known: Transcript | undefined) {
        const current = currentEntry(journal)
        const before = yield* lists.read(current)
        const reply = current?.author === "model" ? current.anchor?.message : undefined
        const wasActive = reply ? activeItem((yield* lists.read(listBeforeReply(journal, reply))).items) : undefined
        if (!current || !(wasActive || activeItem(before.items))) return journal

        const transcript = known ?? (yield* host.readTranscript(session, current.anchor?.message))
        const replies = unrecordedReplies(current, transcript)
        const last = replies.at(-1)
        if (!last) return journal
        const same =
          wasActive &&
          before.items.find(({ number, content }) => number === wasActive.number && content === wasActive.content)
        const previous = wasActive && (same ?? pairByText(before.items, [wasActive]).get(wasActive))
        const leftOpen = yield* countLeftOpen(replies)
        const ownFile = before.file && resolve(host.directory, before.file)
        const items = recordWork(
          before.items,
          replies.map((reply) => withoutFile(reply, ownFile)),
          {
            handover: reply && previous ? { reply, item: previous.number } : undefined,
            leftOpen,
            displayPath: (path) => pathInside(host.directory, path) ?? path,
          },
        )
        const by = { author: "plugin", anchor: anchorsOf(transcript)[transcript.indexOf(last)] } as const
        const changes = changesFor(journal, { entry: current, list: before }, { list: { ...before, items } }, by)
        // Of a record, the checklist shows only what a subagent left open.
        return yield* (leftOpen.size > 0 ? lists : store).write(session, changes)
      })

      const catchUp = (session: string, journal: Journal, transcript?: Transcript): Effect.Effect<Journal> =>
        record(session, journal, transcript).pipe(orReport(host, journal))

      const changedFilesIn = (session: string, reply: string): Effect.Effect<boolean, Fault> =>
        Effect.map(host.readTranscript(session, reply), (transcript) => {
          const work = transcript.find(({ id }) => id === reply)?.work
          return work !== undefined && changedFiles(work).length > 0
        })

      return Records.of({ catchUp, changedFilesIn })
    }),
  )
}

/** Our own ticks are none of an item's work. */
function withoutFile(reply: Reply, file: string | undefined): Reply {
  const { snapshot } = reply.work
  if (!snapshot || file === undefined) return reply
  return {
    ...reply,
    work: { ...reply.work, snapshot: { ...snapshot, files: snapshot.files.filter((other) => other !== file) } },
  }
}
