// Reads what the host stored of the model's work, to keep each item's record and to close claims. That takes the whole
// transcript, so it is done only before the list changes, at the end of a turn, and while a claim waits.
import { resolve } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { checksOf, closeClaims, type Evidence, isClaimed } from "../list/checks.ts"
import type { List } from "../list/item.ts"
import { startNext } from "../list/progress.ts"
import { activeItem, isOpen } from "../list/readiness.ts"
import { pairByText } from "../list/replace.ts"
import type { Journal, NewEntry } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { passingChecks } from "./evidence.ts"
import { type Fault, orReport } from "./faults.ts"
import { pathInside } from "./file-access.ts"
import { Host, type StoredMessage, type Transcript } from "./host.ts"
import { currentEntry, listBeforeReply } from "./journal.ts"
import { Lists } from "./lists.ts"
import { anchorsOf } from "./reconcile.ts"
import { type Reply, recordWork, unrecordedReplies } from "./record.ts"
import { SessionStates } from "./state.ts"
import { changesFor } from "./transition.ts"
import { changedFiles } from "./work.ts"

export class WorkLog extends Context.Service<
  WorkLog,
  {
    /** Adds the finished replies to the records, and gives the journal. A fault costs only those records. */
    catchUp(session: string, journal: Journal, transcript?: Transcript): Effect.Effect<Journal>
    /** The same before a reply's calls, with the checks that stood as passed when the reply began. */
    beforeCall(session: string, journal: Journal, reply: string): Effect.Effect<readonly [Journal, Evidence], Fault>
    /** Completes the claims whose commands have passed, and gives the journal. */
    closeClaims(session: string, journal: Journal, anchor: NewEntry["anchor"]): Effect.Effect<Journal, Fault>
    /** Whether the last finished reply changed a file. */
    lastReplyChangedFiles(session: string): Effect.Effect<boolean, Fault>
  }
>()("opencode-plugin-todo/WorkLog") {
  static readonly layer = Layer.effect(
    WorkLog,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const lists = yield* Lists
      const states = yield* SessionStates

      const ownFileOf = ({ file }: List): string | undefined => file && resolve(host.directory, file)

      /** The project's check is for the whole task, of which a subagent has only a part. */
      const finalCheckOf = (session: string): string | undefined =>
        (!states.of(session).audience?.isChild && host.options.verify && host.options.verify.trim()) || undefined

      const evidenceIn = (session: string, transcript: Transcript, list: List): Evidence => {
        const finalCheck = finalCheckOf(session)
        const checks = checksOf(list.items, finalCheck)
        return { finalCheck, passing: passingChecks(transcript, { checks, ownFile: ownFileOf(list) }) }
      }

      const countLeftOpen = Effect.fnUntraced(function* (replies: ReadonlyArray<Reply>) {
        const counts = new Map<string, number>()
        for (const action of replies.flatMap(({ work }) => work.actions)) {
          if (action.kind !== "subagent" || !action.child) continue
          const { items } = yield* Effect.flatMap(store.readJournal(action.child), lists.current)
          counts.set(action.child, items.filter(isOpen).length)
        }
        return counts
      })

      const record = Effect.fnUntraced(function* (
        session: string,
        journal: Journal,
        read: Effect.Effect<Transcript, Fault>,
      ) {
        const current = currentEntry(journal)
        const before = yield* lists.read(current)
        const reply = current?.author === "model" ? current.anchor?.message : undefined
        const wasActive = reply ? activeItem((yield* lists.read(listBeforeReply(journal, reply))).items) : undefined
        if (!current || !(wasActive || activeItem(before.items))) return journal

        const transcript = yield* read
        const replies = unrecordedReplies(current, transcript)
        const last = replies.at(-1)
        if (!last) return journal
        const same =
          wasActive &&
          before.items.find(({ number, content }) => number === wasActive.number && content === wasActive.content)
        const previous = wasActive && (same ?? pairByText(before.items, [wasActive]).get(wasActive))
        const leftOpen = yield* countLeftOpen(replies)
        const ownFile = ownFileOf(before)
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
        record(session, journal, transcript ? Effect.succeed(transcript) : host.readTranscript(session)).pipe(
          orReport(host, journal),
        )

      const beforeCall = Effect.fnUntraced(function* (session: string, journal: Journal, reply: string) {
        const state = states.of(session)
        if (state.evidence?.reply === reply) return [journal, state.evidence] as const
        const list = yield* lists.current(journal)
        const hasChecks = checksOf(list.items, finalCheckOf(session)).size > 0
        const transcript = hasChecks ? yield* host.readTranscript(session).pipe(orReport(host, [])) : undefined
        // The reply's own calls are judged when it has ended. Until then it only shows how the files stood at its start.
        const earlier = transcript?.map((message) => (message.id === reply ? withoutActions(message) : message))
        state.evidence = { reply, ...evidenceIn(session, earlier ?? [], list) }
        return [yield* catchUp(session, journal, transcript), state.evidence] as const
      })

      const close = Effect.fnUntraced(function* (session: string, journal: Journal, anchor: NewEntry["anchor"]) {
        const list = yield* lists.current(journal)
        if (!list.items.some(isClaimed)) return journal
        const transcript = yield* host.readTranscript(session)
        const evidence = evidenceIn(session, transcript, list)
        if (Bun.deepEquals(closeClaims(list.items, evidence), list.items)) return journal

        const recorded = yield* catchUp(session, journal, transcript)
        const before = yield* lists.current(recorded)
        const closed = { ...before, items: closeClaims(before.items, evidence) }
        const next = states.of(session).lastStep?.planning ? closed : startNext(closed)
        const base = { entry: currentEntry(recorded), list: before }
        return yield* lists.write(session, changesFor(recorded, base, { list: next }, { author: "check", anchor }))
      })

      const lastReplyChangedFiles = (session: string): Effect.Effect<boolean, Fault> =>
        Effect.map(host.readTranscript(session), (transcript) => {
          const work = transcript.findLast((message) => message.finished && message.work)?.work
          return work !== undefined && changedFiles(work).length > 0
        })

      return WorkLog.of({ catchUp, beforeCall, closeClaims: close, lastReplyChangedFiles })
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

function withoutActions(message: StoredMessage): StoredMessage {
  const start = message.work?.snapshot?.start
  const snapshot = start === undefined ? undefined : { start, end: undefined, files: [] }
  return { ...message, work: { ended: undefined, actions: [], snapshot } }
}
