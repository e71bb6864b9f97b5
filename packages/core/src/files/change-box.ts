// What an item's tick, and the user's changes to it, become in its box and the lines under it.
import { checksOfItem, definedOf, withFields } from "../list/fields.ts"
import type { FileItem } from "../list/file-item.ts"
import { type Item, MAX_CHARACTERS } from "../list/item.ts"
import { oneLine } from "../list/plain.ts"
import { hasUnwrittenTick, markOf } from "../list/unwritten.ts"
import { asDetail, withCommands } from "../markdown/change-check.ts"
import { readBoxText, writeMarked } from "../markdown/marker.ts"
import { type SourceLines, type Splice, tickOf } from "../markdown/splices.ts"
import { codeSpan } from "../markdown/write.ts"

export interface BoxEdit {
  readonly splices: ReadonlyArray<Splice>
  /** What the box is meant to say afterwards. A new one has the line that it follows. */
  readonly box: Pick<FileItem, "line" | "content" | "ticked" | "checks">
  /** Its item, with nothing left to write. */
  readonly item?: Item
}

export function changeBox(lines: SourceLines, box: FileItem, item: Item): BoxEdit {
  const { unwritten = {} } = item
  const ticked = hasUnwrittenTick(item) ? item.status === "completed" : box.ticked
  const content = unwritten.oldText === undefined ? box.content : oneLine(item.content)
  const checks = unwritten.checks ? checksOfItem(item.verifyBy ? item : {}) : box.checks
  // A box that gets its tick stops saying "blocked", and one that loses it must not be left struck out.
  const isMarkedAnew =
    unwritten.status || (ticked && item.marked !== undefined) || (box.isStruck === true && ticked !== box.ticked)
  const status = unwritten.unmarked ? undefined : markOf(item.status)
  const note = status === "blocked" && item.note !== box.note ? item.note : undefined
  const kept = status && item.note === item.marked?.note ? item.note : undefined
  const marked = isMarkedAnew ? status && { status, ...definedOf({ note: note ?? kept }) } : item.marked
  const splices = [
    ...tickOf(box, ticked),
    ...(isMarkedAnew || content !== box.content ? [newText(lines, box, content, isMarkedAnew && { status })] : []),
    ...newReason(lines, box, item.marked?.note, marked?.note),
    ...(unwritten.checks ? newChecks(lines, box, checks) : []),
  ]
  const verifyBy = unwritten.checks ? item.verifyBy && "file" : item.verifyBy
  const written = withFields(item, { ticked, marked, verifyBy, unwritten: undefined })
  return { splices, box: { line: box.line, content, ticked, checks }, item: written }
}

function newText(
  { source }: SourceLines,
  { content: old, textStart: start, textEnd: end }: FileItem,
  content: string,
  mark: false | { readonly status: ReturnType<typeof markOf> },
): Splice {
  const own = source.slice(start, end)
  const marked = readBoxText(own)
  // A heading's label may stand before its box.
  const label = old.slice(0, Math.max(0, old.length - marked.text.length))
  // A text that we cut was not seen whole, so it is not replaced, and reading back refuses the change.
  const stays = content === old || old.length >= MAX_CHARACTERS
  const text = stays ? marked.text : content.slice(content.startsWith(label) ? label.length : 0)
  return { start, end, text: writeMarked({ ...marked, text, ...mark }, own.includes(" escaped -->")) }
}

/** The reason for a block is a note of its own. No other note is ever removed. */
function newReason(lines: SourceLines, box: FileItem, old?: string, reason?: string): ReadonlyArray<Splice> {
  if (old === reason) return []
  const lineOf = (text: string): string =>
    `${lines.below(lines.prefixOf(box))}note: ${writeMarked({ text: oneLine(text) })}`
  const splices = reason ? [lines.insertAfter(endOfDetails(lines, box), [lineOf(reason)])] : []
  for (let line = box.line; line <= box.lastLine; line++)
    if (old && lines.text(line) === lineOf(old)) return [...splices, lines.replace(line, [])]
  return splices
}

/** New commands take the old ones' place in their line, or else get lines of ours. The author's own words always stay. */
function newChecks(lines: SourceLines, box: FileItem, checks: ReadonlyArray<string>): ReadonlyArray<Splice> {
  const [first, ...others] = box.checkLines
  const ours = checks.map((command) => `${lines.below(lines.prefixOf(box))}verify: ${codeSpan(command)}`)
  if (first === undefined) return [lines.insertAfter(endOfDetails(lines, box), ours)]
  const leftOf = (line: number): Array<string> => (box.remarkLines.includes(line) ? [asDetail(lines.text(line))] : [])
  const inPlace = withCommands(lines.text(first), box.checks, checks)
  return [
    lines.replace(first, inPlace ? [inPlace] : [...ours, ...leftOf(first)]),
    ...others.map((line) => lines.replace(line, leftOf(line))),
  ]
}

/** Prose that follows a bullet ends its list, so a line under that bullet goes before it. */
function endOfDetails(lines: SourceLines, box: FileItem): number {
  const { line, lastLine, textEnd } = box
  if (lines.prefixOf(box).includes("#")) return lastLine
  let last = line
  for (let next = line + 1; next <= lastLine; next++) {
    if (lines.text(next).trim() === "") continue
    if (lines.isProse(next) && lines.endOf(next - 1) >= textEnd) break
    last = next
  }
  return last
}
