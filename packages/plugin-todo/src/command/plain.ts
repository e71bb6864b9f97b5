// The command's output for people. Every line goes through `oneLine`, so that stored text cannot drive the terminal.
import { countSkipped, dateAndTime, describeItem, plural, summarise } from "#core/describe"
import { oneLine, shorten } from "#core/list/plain"
import { present } from "#core/list/present"
import { openItems } from "#core/list/readiness"
import { skippedLines } from "#core/text/skipped"
import { countOpen, type FoundList, type Latest } from "./read.ts"

const TITLE_LENGTH = 50
const STATE_WIDTH = "in progress".length
const LABEL_WIDTH = "Subagent:".length

export function statusLine({ found, unfinished }: Latest): string {
  const setAside =
    unfinished.length > 0 && `${countOpen(unfinished)} open in ${plural(unfinished.length, "list")} set aside`
  return [summary(found), setAside, countSkipped(found.skipped)].filter(Boolean).join("; ")
}

export function listTable(lists: ReadonlyArray<FoundList>): string {
  const width = lists.reduce((widest, found) => Math.max(widest, summary(found).length), 0)
  const row = (found: FoundList): string =>
    [oneLine(found.session), dateAndTime(found.edited), summary(found).padEnd(width), title(found)].join("  ")
  return lists.map(row).join("\n")
}

export function showItems(latest: Latest): string {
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
