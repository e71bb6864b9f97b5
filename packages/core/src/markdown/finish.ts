// The last step of reading a plan: each box, with the lines that were collected for it, becomes an item.
import type { FileItem } from "../list/file-item.ts"
import { withoutLabel } from "../list/label.ts"
import { comparable } from "../list/plain.ts"
import type { WrittenBox } from "./box.ts"
import type { Line } from "./lines.ts"
import type { Marked } from "./marker.ts"
import type { Place } from "./outline.ts"

export interface Draft {
  readonly box: WrittenBox
  readonly line: Line
  readonly lastTextLine: Line
  readonly marked: Marked
  readonly place: Place
  /** One entry for each `Verify:`, here and in `checkLines`. */
  readonly checks: Array<ReadonlyArray<string>>
  readonly checkLines: Array<ReadonlyArray<Line>>
  readonly details: Array<Line>
  note?: string
  noteLines: ReadonlyArray<Line>
}

const ONLY_MARKUP = /^\s*<[^>]*>\s*$/
/** "Optional tasks" and "Phase 4 (optional)", but not "Optional chaining support". */
const OPTIONAL_HEADING =
  /^\P{L}{0,9}optional(?:$| ?[:(/]| [–—-] | (?:task|item|step|work|extra|improvement|enhancement|follow-?up|feature|goal|polish|clean-?up)s?(?:$| ?[:(/]| [–—-] ))|[([]optional(?:[)\],;]| [–—-] )|[:,–—-] optional$/u

export function finishItems(drafts: ReadonlyArray<Draft>): ReadonlyArray<FileItem> {
  const positions = new Map(drafts.map(({ marked }, position) => [marked.id, position] as const).toReversed())
  const items: Array<FileItem> = []
  const optionalHeadings = new Set([...new Set(drafts.flatMap(({ place }) => place.headings))].filter(saysOptional))
  const struckByHand = new Set<number | undefined>()
  for (const { box, line, lastTextLine, marked, place, note, ...draft } of drafts) {
    const ticked = box.mark === "x" || box.mark === "X"
    const details = draft.details.filter(({ text, role }) => role !== "hidden" || !ONLY_MARKUP.test(text))
    const [checkLines, noteLines] = [numbersOf(draft.checkLines.flat()), numbersOf(draft.noteLines)]
    const after = marked.after?.flatMap((id) => positions.get(id) ?? [])
    const isUnderOptional = place.headings.some((title) => optionalHeadings.has(title))
    const isOptionalHeading = line.heading !== undefined && saysOptional(marked.text)
    if (!ticked && (marked.isStruckByHand || struckByHand.has(place.parent))) struckByHand.add(items.length)
    const status = struckByHand.has(items.length) ? "cancelled" : marked.status
    items.push({
      ...place,
      content: marked.text,
      ticked,
      optional: box.isStarred || isUnderOptional || isOptionalHeading || items[place.parent ?? -1]?.optional === true,
      checks: [...new Set(draft.checks.flat())],
      details: unindented(details),
      status: ticked || status === "verified" ? undefined : status,
      isStruck: marked.status === "cancelled" || undefined,
      note: note || undefined,
      after: after?.length ? after : undefined,
      line: line.number,
      lastLine: Math.max(
        lastTextLine.number,
        ...[checkLines, noteLines, numbersOf(details)].map((all) => all.at(-1) ?? 0),
      ),
      checkLines,
      noteLines,
      remarkLines: [...new Set(checkLines).intersection(new Set(numbersOf(details)))],
      mark: box.mark,
      offset: line.offset + box.column,
      textStart: line.offset + box.textColumn,
      textEnd: lastTextLine.offset + lastTextLine.text.trimEnd().length,
    })
  }
  return items
}

function saysOptional(heading: string): boolean {
  return OPTIONAL_HEADING.test(withoutLabel(comparable(heading)))
}

/** Of the lines that are not blank. */
function numbersOf(lines: ReadonlyArray<Line>): ReadonlyArray<number> {
  return lines.flatMap(({ text, number }) => (text.trim() === "" ? [] : number))
}

function unindented(lines: ReadonlyArray<Line>): string {
  const rows = lines.map(({ text }) => text.trimEnd())
  const margin = rows.reduce((least, row) => (row ? Math.min(least, row.search(/\S/)) : least), Number.MAX_SAFE_INTEGER)
  const flush = rows.map((row) => row.slice(margin))
  return flush.slice(flush.findIndex(Boolean), flush.findLastIndex(Boolean) + 1).join("\n")
}
