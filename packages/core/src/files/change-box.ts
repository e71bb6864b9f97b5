// Writes an item's tick, and the user's changes to it, into its box and the lines below.
import { checksOfItem, definedOf, withFields } from "../list/fields.ts"
import type { FileItem } from "../list/file-item.ts"
import { type Item, MAX_CHARACTERS } from "../list/item.ts"
import { oneLine } from "../list/plain.ts"
import { hasUnwrittenTick, markOf } from "../list/unwritten.ts"
import { commandsOnLine, LABEL_WORD, looksLikeCheck } from "../markdown/check.ts"
import { readBoxText, writeMarked } from "../markdown/marker.ts"
import { readPrefix } from "../markdown/prefix.ts"
import { type SourceLines, type Splice, tickOf } from "../markdown/splices.ts"
import { codeSpan } from "../markdown/write.ts"

export interface BoxEdit {
  readonly splices: ReadonlyArray<Splice>
  /** What the box should say afterwards. For a new box, `line` is the line that it follows. */
  readonly box: Pick<FileItem, "line" | "content" | "ticked" | "checks">
  /** The box's item, with its changes marked as written. */
  readonly item?: Item
}

export function changeBox(lines: SourceLines, box: FileItem, item: Item): BoxEdit {
  const { unwritten = {} } = item
  const ticked = hasUnwrittenTick(item) ? item.status === "completed" : box.ticked
  const content = unwritten.oldText === undefined ? box.content : oneLine(item.content)
  const checks = unwritten.checks ? checksOfItem(item.checksBy ? item : {}) : box.checks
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
  const checksBy = unwritten.checks ? item.checksBy && "file" : item.checksBy
  const written = withFields(item, { ticked, marked, checksBy, unwritten: undefined })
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
  // In a heading, a label such as "2.1" may come before the box.
  const label = old.slice(0, Math.max(0, old.length - marked.text.length))
  // If we shortened the old text, the user never saw all of it. Keep it, so that `rewrite` refuses the change.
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

/** Puts the new commands in place of the old ones, or else on new lines. The author's other words are always kept. */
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

/** Replaces the old commands in a line. Returns undefined if it has none of them, or if the result would be misread. */
function withCommands(line: string, old: ReadonlyArray<string>, commands: ReadonlyArray<string>): string | undefined {
  const spans = old.map(codeSpan).filter((span) => line.includes(span))
  if (spans.length === 0 || commands.length === 0) return undefined
  const start = Math.min(...spans.map((span) => line.indexOf(span)))
  const end = Math.max(...spans.map((span) => line.indexOf(span) + span.length))
  const changed = line.slice(0, start) + commands.map(codeSpan).join(" and ") + line.slice(end)
  return commandsOnLine(changed.slice(readPrefix(changed).length)).length === commands.length ? changed : undefined
}

/** Turns a "Verify:" line into an "Expect:" line, which keeps its words but is no longer a check. */
function asDetail(line: string): string {
  return looksLikeCheck(line.slice(readPrefix(line).length)) ? line.replace(LABEL_WORD, "Expect") : line
}
