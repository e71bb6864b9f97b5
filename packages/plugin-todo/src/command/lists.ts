// `list`, `show` and `status` without a plan: the stored todo lists, for people and for scripts. Stored text goes through
// `oneLine` or `printableJSON`, so that it cannot drive the terminal.
import * as Effect from "effect/Effect"
import {
  countSkipped,
  dateAndTime,
  describeItem,
  plural,
  present,
  type ShownItem,
  skippedLines,
  summarise,
} from "#core/display"
import { checksOfItem } from "#core/list/fields"
import type { Unaccepted, WorkRecord } from "#core/list/item"
import { oneLine, shorten } from "#core/list/plain"
import { isRequiredOpen, openItems } from "#core/list/tree"
import { toMarkdown } from "#core/markdown/write"
import * as Runs from "#runner/commands/status"
import { type Answer, printableJSON } from "#runner/commands/terminal"
import { refuse } from "#runner/error"
import { type FoundList, type Latest, readAll, readLatest } from "./stored-lists.ts"

interface Options {
  readonly session?: string | undefined
  readonly json?: boolean
  readonly markdown?: boolean
}

const TITLE_LENGTH = 50
const STATE_WIDTH = "in progress".length
const LABEL_WIDTH = "Subagent:".length

export const list = Effect.fn("Command.list")(function* ({ session }: Options) {
  const lists = yield* readAll(session)
  return answer(listTable(lists), lists)
})

export const show = Effect.fn("Command.show")(function* ({ session, json, markdown }: Options) {
  const latest = yield* readLatest(session)
  const output = json ? toJSON(latest) : markdown ? toMarkdown(latest.found.list.items).trimEnd() : showItems(latest)
  return answer(output, [latest.found, ...latest.unfinished])
})

/** Without a file, it gives the project's todo list or, if there is none, the latest run in this folder. */
export const status = Effect.fn("Command.status")(function* (file: string | undefined, { session, json }: Options) {
  if (file !== undefined && session !== undefined) return yield* refuse("Name a plan or a --session, and not both.")
  if (file !== undefined) return yield* Runs.status(file, json)
  if (json)
    return yield* refuse(
      "--json needs a plan, as in: opencode-todo status TODO.md --json. For a list, use show --json.",
    )
  const ofList = Effect.map(readLatest(session), (latest) => {
    const lists = [latest.found, ...latest.unfinished]
    return answer(statusLine(latest), lists, countOpen(lists) > 0 ? 1 : 0)
  })
  const ofRun = session === undefined ? Runs.latestStatus(process.cwd()) : undefined
  return yield* Effect.catchTag(ofList, "CommandError", (error) => ofRun ?? Effect.fail(error))
})

function answer(output: string, lists: ReadonlyArray<FoundList>, exitCode = 0): Answer {
  return { output, warnings: lists.flatMap(({ warning }) => warning ?? []), exitCode }
}

function countOpen(lists: ReadonlyArray<FoundList>): number {
  return lists.flatMap(({ list }) => list.items.filter(isRequiredOpen)).length
}

function statusLine({ found, unfinished }: Latest): string {
  const setAside =
    unfinished.length > 0 && `${countOpen(unfinished)} open in ${plural(unfinished.length, "list")} set aside`
  return [summary(found), setAside, countSkipped(found.skipped)].filter(Boolean).join("; ")
}

function listTable(lists: ReadonlyArray<FoundList>): string {
  const width = lists.reduce((widest, found) => Math.max(widest, summary(found).length), 0)
  const row = (found: FoundList): string =>
    [oneLine(found.session), dateAndTime(found.edited), summary(found).padEnd(width), title(found)].join("  ")
  return lists.map(row).join("\n")
}

function showItems(latest: Latest): string {
  const { session, edited, list, skipped = [] } = latest.found
  const numberWidth = Math.max(...list.items.map(({ number }) => `${number}`.length))
  const linked = list.file === undefined ? "" : `, linked to ${list.file}`
  const lines = [oneLine(`Session ${session}, ${dateAndTime(edited)}${linked}`)]
  for (const item of present(list.items).items) {
    if (item.startsGroup) lines.push("", ...(item.group ? [oneLine(item.group)] : []))
    const lead = `${String(item.number).padStart(numberWidth)}  ${item.state.padEnd(STATE_WIDTH)}  ${"  ".repeat(item.depth)}`
    lines.push(lead + oneLine(item.content) + (item.optional ? " (optional)" : ""))
    for (const [label, text] of describeItem(item))
      lines.push(`${" ".repeat(lead.length)}  ${`${label}:`.padEnd(LABEL_WIDTH)} ${text}`)
  }
  return [...lines, "", ...skippedLines(skipped), statusLine(latest)].join("\n")
}

function summary({ list, isSetAside, wasResumed }: FoundList): string {
  const place = wasResumed ? "resumed since: " : isSetAside ? "set aside: " : ""
  return place + summarise(list.items)
}

function title({ list: { file, items } }: FoundList): string {
  return file === undefined
    ? shorten(oneLine((openItems(items)[0] ?? items[0])?.content ?? ""), TITLE_LENGTH)
    : oneLine(file)
}

/**
 * `show --json` is a released format that docs/command.md describes. Keys may be added, but never changed or removed.
 * Each is named here, so that a change to the stored item cannot reach a script. Every key is always present.
 */
function toJSON({ found, unfinished }: Latest): string {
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
    verify: item.checks?.[0] ?? null,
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
