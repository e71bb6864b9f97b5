// Brings each item's record up to date, from what the host stored of the model's work. That takes a call to the host,
// so it is done only before the list changes and at the end of a turn.

import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { Host } from "../host/host.ts"
import { currentEntry, listBeforeReply } from "../journal/journal.ts"
import { currentList, readList } from "../journal/lists.ts"
import { anchorsOf } from "../journal/reconcile.ts"
import type { Item, Items } from "../list/item.ts"
import { activeItem, isOpen } from "../list/readiness.ts"
import { pairByText } from "../list/replace.ts"
import { pathInside, samePath } from "../paths.ts"
import type { Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { type Reply, recordWork, unrecordedReplies } from "./attribution.ts"

/**
 * Returns the current list with updated records, and the last reply that they include. Returns undefined if no reply is
 * new.
 */
export const readRecords = Effect.fnUntraced(function* (session: string, journal: Journal) {
  const host = yield* Host
  const current = currentEntry(journal)
  const before = yield* readList(current)
  const reply = current?.author === "model" ? current.anchor?.message : undefined
  const wasActive = reply ? activeItem((yield* readList(listBeforeReply(journal, reply))).items) : undefined
  if (!current || !(wasActive || activeItem(before.items))) return undefined

  const transcript = yield* host.readTranscript(session, current.anchor?.message)
  const replies = unrecordedReplies(current, transcript)
  const last = replies.at(-1)
  if (!last) return undefined
  const previous = wasActive && successorOf(wasActive, before.items)
  const ownFile = before.file && resolve(host.directory, before.file)
  const items = recordWork(
    before.items,
    replies.map((reply) => withoutFile(reply, ownFile)),
    {
      handover: reply && previous ? { reply, item: previous.number } : undefined,
      leftOpen: yield* countLeftOpen(replies),
      displayPath: (path) => pathInside(host.directory, path) ?? path,
    },
  )
  return { list: { ...before, items }, anchor: anchorsOf(transcript)[transcript.indexOf(last)] }
})

/** Finds an item again after a call, which may have renumbered the list. */
function successorOf(item: Item, items: Items): Item | undefined {
  const unmoved = items.find(({ number, content }) => number === item.number && content === item.content)
  return unmoved ?? pairByText(items, [item]).get(item)
}

const countLeftOpen = Effect.fnUntraced(function* (replies: ReadonlyArray<Reply>) {
  const counts = new Map<string, number>()
  for (const action of replies.flatMap(({ work }) => work.actions)) {
    if (action.kind !== "subagent" || !action.child) continue
    const { items } = yield* currentList(yield* (yield* Store).readJournal(action.child))
    counts.set(action.child, items.filter(isOpen).length)
  }
  return counts
})

/** Leaves the linked file out of a reply's changes, since the plugin wrote those ticks. */
function withoutFile(reply: Reply, file: string | undefined): Reply {
  const snapshotFiles = reply.work.snapshotFiles.filter((other) => file === undefined || !samePath(other, file))
  return { ...reply, work: { ...reply.work, snapshotFiles } }
}
