// Adds the model's work to the record of the item that was active, from what the host stored of its replies. That takes
// a call to the host, so it is done only before the list changes and at the end of a turn.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import {
  type Action,
  changedFiles,
  editedFiles,
  Host,
  type StoredMessage,
  type Transcript,
  type Work,
} from "../host/host.ts"
import { currentEntry, currentList, listBeforeReply, readList } from "../journal/journal.ts"
import { anchorsOf } from "../journal/reconcile.ts"
import { definedOf, withFields } from "../list/fields.ts"
import type { Item, Items, WorkRecord } from "../list/item.ts"
import { shorten } from "../list/plain.ts"
import { activeItem, isOpen } from "../list/tree.ts"
import { itemOfSubagent, pairByText } from "../list/wording.ts"
import { pathInside, samePath } from "../paths.ts"
import type { Journal, ListEntry } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"

const MOST_FILES = 20
const MOST_SUBAGENTS = 10
const LONGEST_TEXT = 300

type Reply = StoredMessage & { readonly work: Work }

/** Returns the current list with updated records and the last reply that they include, or undefined if none is new. */
export const readRecords = Effect.fnUntraced(function* (session: string, journal: Journal) {
  const host = yield* Host
  const current = currentEntry(journal)
  const list = yield* readList(current)
  const active = activeItem(list.items)
  // The reply whose todo call wrote this list may have handed over from another item.
  const handover = current?.author === "model" ? current.anchor?.message : undefined
  const wasActive = handover ? activeItem((yield* readList(listBeforeReply(journal, handover))).items) : undefined
  if (!current || !(wasActive || active)) return undefined

  const transcript = yield* host.readTranscript(session, current.anchor?.message)
  const replies = unrecordedReplies(current, transcript)
  const last = replies.at(-1)
  if (!last) return undefined
  const previous = (wasActive && successorOf(wasActive, list.items)) ?? active
  const ownFile = list.file && resolve(host.directory, list.file)
  const records = new Map<Item | undefined, WorkRecord>()
  const recordOf = (item: Item | undefined): WorkRecord => records.get(item) ?? item?.record ?? {}
  for (const reply of replies) {
    // The linked file is left out, since the plugin wrote its ticks.
    const snapshotFiles = reply.work.snapshotFiles.filter((file) => !ownFile || !samePath(file, ownFile))
    for (const share of sharesOf({ ...reply.work, snapshotFiles }, reply.id === handover ? previous : active, active)) {
      records.set(share.item, withShare(recordOf(share.item), reply, share, host.directory))
      for (const { title, child } of share.actions.filter((action) => action.kind === "subagent")) {
        const item = itemOfSubagent(list.items, title, false) ?? share.item
        const subagent = { title: shorten(title, LONGEST_TEXT), open: child ? yield* countOpen(child) : 0 }
        const record = recordOf(item)
        records.set(item, { ...record, subagents: [...(record.subagents ?? []), subagent].slice(-MOST_SUBAGENTS) })
      }
    }
  }
  const items = list.items.map((item) => (records.has(item) ? withFields(item, { record: recordOf(item) }) : item))
  return { list: { ...list, items }, anchor: anchorsOf(transcript)[transcript.indexOf(last)] }
})

/** Returns the finished replies that the current list's records do not include yet. */
function unrecordedReplies(current: ListEntry, transcript: Transcript): ReadonlyArray<Reply> {
  const position = transcript.findIndex(({ id }) => id === current.anchor?.message)
  const wasRunning = current.author === "model" || (transcript[position]?.work?.ended ?? 0) > current.written
  return transcript
    .slice(wasRunning ? Math.max(position, 0) : position + 1)
    .filter((message): message is Reply => message.finished && message.work !== undefined)
}

/** Finds an item again after a call, which may have renumbered the list. */
function successorOf(item: Item, items: Items): Item | undefined {
  const unmoved = items.find(({ number, content }) => number === item.number && content === item.content)
  return unmoved ?? pairByText(items, [item]).get(item)
}

const countOpen = Effect.fnUntraced(function* (session: string) {
  const { items } = yield* currentList(yield* (yield* Store).readJournal(session))
  return items.filter(isOpen).length
})

interface Share {
  readonly item: Item | undefined
  readonly actions: ReadonlyArray<Action>
  readonly files: ReadonlyArray<string>
}

/** Splits a reply's work at its todo call. What came before goes to the previous item, and the rest to the active. */
function sharesOf(work: Work, previous: Item | undefined, active: Item | undefined): ReadonlyArray<Share> {
  const tick = work.actions.findIndex((action) => action.kind === "todo")
  const early = work.actions.slice(0, tick)
  const late = work.actions.slice(tick).filter(({ kind }) => kind !== "todo")
  const whole = (item: Item | undefined): Array<Share> => [{ item, actions: work.actions, files: changedFiles(work) }]
  if (previous === active || tick < 0) return whole(active)
  if (late.length === 0) return whole(previous)
  if (early.length === 0) return whole(active ?? previous)
  const lateOnlyEdits = late.every((action) => action.kind === "edit")
  const unexplained = changedFiles(work).filter((file) => !editedFiles(work.actions).includes(file))
  return [
    { item: previous, actions: early, files: [...editedFiles(early), ...(lateOnlyEdits ? unexplained : [])] },
    { item: active ?? previous, actions: late, files: [...editedFiles(late), ...(lateOnlyEdits ? [] : unexplained)] },
  ]
}

function withShare(record: WorkRecord, { time, work }: Reply, share: Share, directory: string): WorkRecord {
  const changed = share.files.map((path) => pathInside(directory, path) ?? path)
  const files = [...new Set([...(record.files ?? []), ...changed])]
  const command = share.actions.findLast((action) => action.kind === "command")
  return {
    ...record,
    started: record.started ?? time,
    milliseconds: (record.milliseconds ?? 0) + Math.max(0, (work.ended ?? time) - time),
    steps: (record.steps ?? 0) + 1,
    ...(files.length > 0 && { files: files.slice(0, MOST_FILES) }),
    ...(files.length > MOST_FILES && { moreFiles: true }),
    ...(command && { command: { text: shorten(command.command, LONGEST_TEXT), exit: command.exit } }),
  }
}

/** Notes who has closed the items that an edit settled, and forgets it for those that are open again. */
export function withClosers(before: Items, after: Items, closedBy: WorkRecord["closedBy"]): Items {
  const wereSettled = new Set(before.filter((item) => !isOpen(item)).map((item) => item.content))
  return after.map((item) => {
    const { closedBy: known, ...rest } = item.record ?? {}
    if (isOpen(item)) return known ? withFields(item, { record: definedOf(rest) }) : item
    return known || !closedBy || wereSettled.has(item.content) ? item : { ...item, record: { ...rest, closedBy } }
  })
}
