// The command's output for people. Every line goes through `oneLine`, so that stored text cannot drive the terminal.
import { dateAndTime, describeItem, plural, summarise } from "#core/describe"
import { isClaimed } from "#core/list/checks"
import type { Item } from "#core/list/item"
import { oneLine, shorten } from "#core/list/plain"
import { openItems, waits } from "#core/list/readiness"
import { depths } from "#core/list/tree"
import { countOpen, type FoundList, type Latest } from "./read.ts"

const TITLE_LENGTH = 50
const STATE_WIDTH = "in progress".length
const LABEL_WIDTH = "Subagent:".length

export function statusLine({ found, unfinished }: Latest): string {
  if (unfinished.length === 0) return summary(found)
  return `${summary(found)}; ${countOpen(unfinished)} open in ${plural(unfinished.length, "list")} set aside`
}

export function listTable(lists: ReadonlyArray<FoundList>): string {
  const width = lists.reduce((widest, found) => Math.max(widest, summary(found).length), 0)
  const row = (found: FoundList): string =>
    [oneLine(found.session), dateAndTime(found.entry.written), summary(found).padEnd(width), title(found)].join("  ")
  return lists.map(row).join("\n")
}

export function showItems(latest: Latest): string {
  const { session, entry, list } = latest.found
  const depth = depths(list.items)
  const waiting = waits(list.items)
  const numberWidth = Math.max(...list.items.map(({ number }) => `${number}`.length))
  const linked = list.file === undefined ? "" : `, linked to ${list.file}`
  const lines = [oneLine(`Session ${session}, ${dateAndTime(entry.written)}${linked}`)]

  let group: string | undefined
  for (const [position, item] of list.items.entries()) {
    if (position === 0 || (item.parent === undefined && item.group !== group)) {
      group = item.group
      lines.push("", ...(group ? [oneLine(group)] : []))
    }
    const awaited = waiting.get(item.number)
    const state = stateOf(item, awaited !== undefined).padEnd(STATE_WIDTH)
    const lead = `${`${item.number}`.padStart(numberWidth)}  ${state}  ${"  ".repeat(depth.get(item.number) ?? 0)}`
    lines.push(lead + oneLine(item.content))
    for (const [label, text] of details(item, awaited))
      lines.push(`${" ".repeat(lead.length)}  ${`${label}:`.padEnd(LABEL_WIDTH)} ${text}`)
  }
  return [...lines, "", statusLine(latest)].join("\n")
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

function stateOf(item: Item, isWaiting: boolean): string {
  if (item.status === "completed") return item.verified ? "verified" : "done"
  if (isClaimed(item)) return "claimed"
  return isWaiting && item.status === "pending" ? "waiting" : item.status.replace("_", " ")
}

function details(item: Item, awaited: ReadonlyArray<number> | undefined): ReturnType<typeof describeItem> {
  return [
    ...(item.note ? [["Note", oneLine(item.note)] as const] : []),
    ...(awaited ? [["After", awaited.join(", ")] as const] : []),
    ...describeItem(item),
  ]
}
