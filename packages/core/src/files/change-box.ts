// What an item's tick, and the user's changes to it, become in its box and the lines under it.
import { checksOfItem, definedOf, withFields } from "../list/fields.ts"
import type { FileItem } from "../list/file-item.ts"
import type { Item } from "../list/item.ts"
import { oneLine } from "../list/plain.ts"
import { hasUnwrittenTick, markOf } from "../list/unwritten.ts"
import { readMarked, writeMarked } from "../markdown/marker.ts"
import type { SourceLines, Splice } from "../markdown/splices.ts"
import { tickOf } from "../markdown/tick.ts"
import { codeSpan } from "../markdown/write.ts"

export interface BoxEdit {
  readonly splices: ReadonlyArray<Splice>
  /** What the box is meant to say afterwards. A new one has the line that it follows. */
  readonly box: Pick<FileItem, "line" | "content" | "ticked" | "checks">
  /** Its item, with nothing left to write. */
  readonly item?: Item
}

/** The groups are what stands before a line's commands, and after them. */
const INLINE_CHECK = /^([^`]*:[*_ ]*)`.*`([^`]*)$/

export function changeBox(lines: SourceLines, box: FileItem, item: Item): BoxEdit {
  const { unwritten = {} } = item
  const ticked = hasUnwrittenTick(item) ? item.status === "completed" : box.ticked
  const content = unwritten.oldText === undefined ? box.content : oneLine(item.content)
  const checks = unwritten.checks ? checksOfItem(item.verifyBy ? item : {}) : box.checks
  // A box that gets its tick stops saying "blocked".
  const isMarkedAnew = unwritten.status || (ticked && item.marked !== undefined)
  const status = markOf(item.status)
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
  const marked = readMarked(own)
  // A heading's label may stand before its box.
  const label = old.slice(0, Math.max(0, old.length - marked.text.length))
  const text = content === old ? marked.text : content.slice(content.startsWith(label) ? label.length : 0)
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

/** A new command takes the old one's place, and the words around it stay. A fenced block gives way to a line of ours. */
function newChecks(lines: SourceLines, box: FileItem, checks: ReadonlyArray<string>): ReadonlyArray<Splice> {
  const [first, ...others] = box.checkLines
  const ours = `${lines.below(lines.prefixOf(box))}verify: `
  const [isInline, start = ours, end = ""] = INLINE_CHECK.exec(lines.text(first ?? 0)) ?? []
  const texts = checks.map((command) => start + codeSpan(command) + end)
  if (first === undefined) return [lines.insertAfter(endOfDetails(lines, box), texts)]
  const replaced = others.filter((line) => !isInline || lines.text(line).includes("`"))
  return [lines.replace(first, texts), ...replaced.map((line) => lines.replace(line, []))]
}

/** Prose that follows a box ends its list, so a line under the box goes before that. */
function endOfDetails(lines: SourceLines, { line, lastLine, textEnd }: FileItem): number {
  let last = line
  for (let next = line + 1; next <= lastLine; next++) {
    if (lines.text(next).trim() === "") continue
    if (lines.isProse(next) && lines.endOf(next - 1) >= textEnd) break
    last = next
  }
  return last
}
