// Pure functions that add the work of each reply to the record of the item that was active.

import type { StoredMessage, Transcript } from "../host/host.ts"
import { type Action, changedFiles, editedFiles, type Work } from "../host/host.ts"
import { definedOf, replaceItem, withFields } from "../list/fields.ts"
import type { Items, WorkRecord } from "../list/item.ts"
import { shorten } from "../list/plain.ts"
import { activeItem, isOpen } from "../list/readiness.ts"
import { itemOfSubagent } from "../list/subagents.ts"
import type { ListEntry } from "../storage/entry.ts"

const MOST_FILES = 20
const MOST_SUBAGENTS = 10
const LONGEST_TEXT = 300

export type Reply = StoredMessage & { readonly work: Work }

/**
 * Returns the finished replies that the current list's records do not include yet. If `seen` names a reply, only those
 * after it are returned.
 */
export function unrecordedReplies(current: ListEntry, transcript: Transcript, seen?: string): ReadonlyArray<Reply> {
  const position = transcript.findIndex(({ id }) => id === (seen ?? current.anchor?.message))
  const wasRunning = current.author === "model" || (transcript[position]?.work?.ended ?? 0) > current.written
  return transcript
    .slice(wasRunning && !seen ? Math.max(position, 0) : position + 1)
    .filter((message): message is Reply => message.finished && message.work !== undefined)
}

export interface RecordContext {
  /** The reply whose todo call wrote the current list, and the item that was active before that call. */
  readonly handover: { readonly reply: string; readonly item: number } | undefined
  /** How many items each subagent's session left open. */
  readonly leftOpen: ReadonlyMap<string, number>
  readonly displayPath: (path: string) => string
}

export function recordWork(before: Items, replies: ReadonlyArray<Reply>, context: RecordContext): Items {
  const active = activeItem(before)?.number
  let items = before
  const update = (number: number | undefined, change: (record: WorkRecord) => WorkRecord): void => {
    const item = items.find((item) => item.number === number)
    if (item) items = replaceItem(items, withFields(item, { record: change(item.record ?? {}) }))
  }
  for (const reply of replies) {
    const previous = reply.id === context.handover?.reply ? context.handover.item : undefined
    for (const share of sharesOf(reply.work, previous ?? active, active)) {
      update(share.item, (record) => withShare(record, reply, share, context))
      const subagents = share.actions.filter((action) => action.kind === "subagent")
      for (const { title, child } of subagents) {
        const named = itemOfSubagent(before, title, false)?.number
        const subagent = { title: shorten(title, LONGEST_TEXT), open: context.leftOpen.get(child ?? "") ?? 0 }
        update(named ?? share.item, (record) => ({
          ...record,
          subagents: [...(record.subagents ?? []), subagent].slice(-MOST_SUBAGENTS),
        }))
      }
    }
  }
  return items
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

/** For a reply that made another item active, returns the changed files that belong to the new item. */
export function filesAfterHandover(work: Work): ReadonlyArray<string> {
  const previous = 0
  const active = 1
  return sharesOf(work, previous, active).find((share) => share.item === active)?.files ?? []
}

interface Share {
  readonly item: number | undefined
  readonly actions: ReadonlyArray<Action>
  readonly files: ReadonlyArray<string>
}

/**
 * Splits a reply's work at its todo call: work before the call goes to the previous item, and the rest to the active
 * one.
 */
function sharesOf(work: Work, previous: number | undefined, active: number | undefined): ReadonlyArray<Share> {
  const tick = work.actions.findIndex((action) => action.kind === "todo")
  const early = work.actions.slice(0, tick)
  const late = work.actions.slice(tick).filter(({ kind }) => kind !== "todo")
  const whole = (item: number | undefined): ReadonlyArray<Share> => [
    { item, actions: work.actions, files: changedFiles(work) },
  ]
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

function withShare(
  record: WorkRecord,
  { time, work }: Reply,
  share: Share,
  { displayPath }: RecordContext,
): WorkRecord {
  const files = [...new Set([...(record.files ?? []), ...share.files.map(displayPath)])]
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
