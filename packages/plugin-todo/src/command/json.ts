// `show --json`, a released format that docs/command.md describes. Keys may be added, but never changed or removed.
// Each is named here, so that a change to the stored item cannot reach a script. Every key is always present.
import { checksOfItem } from "#core/list/fields"
import type { Unaccepted, WorkRecord } from "#core/list/item"
import { present, type ShownItem } from "#core/list/present"
import { countOpen, type Latest } from "./read.ts"

/** The controls, separators and reordering marks that `JSON.stringify` leaves as they are. */
const UNPRINTABLE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g

export function toJSON({ found, unfinished }: Latest): string {
  const { session, directory, edited, list, isSetAside, skipped = [] } = found
  return printableJSON({
    session,
    directory,
    file: list.file ?? null,
    updated: new Date(edited).toISOString(),
    setAside: isSetAside,
    open: countOpen([found]),
    openSetAside: countOpen(unfinished),
    skipped: skipped.map(({ line, reason }) => ({ line, reason })),
    items: present(list.items).items.map(itemFields),
  })
}

/** JSON whose strings cannot drive the terminal that it is printed to. */
export function printableJSON(document: object, indent = 2): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`
  return JSON.stringify(document, null, indent).replace(UNPRINTABLE, escaped)
}

function itemFields(item: ShownItem): object {
  return {
    index: item.number,
    content: item.content,
    status: item.status,
    optional: item.optional === true,
    parent: item.parent ?? null,
    group: item.group ?? null,
    after: item.after ?? [],
    waiting: item.waitsFor.length > 0,
    note: item.note ?? null,
    verify: item.verify ?? null,
    checks: checksOfItem(item),
    claimed: item.state === "claimed",
    awaits: item.state === "claimed" ? item.awaits : [],
    verified: item.verified === true,
    unaccepted: item.unaccepted ? unacceptedFields(item.unaccepted) : null,
    record: item.record ? recordFields(item.record) : null,
  }
}

function unacceptedFields({ ticked, missing, added, optional, cancelled, content, checks }: Unaccepted): object {
  return {
    ticked: ticked === true,
    missing: missing === true,
    added: added === true,
    optional: optional === true,
    cancelled: cancelled === true,
    content: content ?? null,
    checks: checks ?? null,
  }
}

function recordFields(record: WorkRecord): object {
  const { started, command, subagents = [] } = record
  return {
    started: started === undefined ? null : new Date(started).toISOString(),
    milliseconds: record.milliseconds ?? 0,
    steps: record.steps ?? 0,
    files: record.files ?? [],
    moreFiles: record.moreFiles ?? false,
    command: command ? { text: command.text, exit: command.exit } : null,
    subagents: subagents.map(({ title, open }) => ({ title, open })),
    closedBy: record.closedBy ?? null,
  }
}
