// Works out a linked file's new text from the list's unwritten changes, without touching the disk. These are ticks, and
// what the user has changed, added or removed.
import * as Result from "effect/Result"
import { checksOfItem, definedOf, withFields } from "../list/fields.ts"
import type { FileItem } from "../list/item.ts"
import { type Item, type Items, type List, MAX_CHARACTERS } from "../list/item.ts"
import { hasUnwrittenTick, markOf, pairBoxes } from "../list/linked.ts"
import { oneLine } from "../list/plain.ts"
import { same } from "../list/same.ts"
import { ancestors, descendants } from "../list/tree.ts"
import { asDetail, commandsOnLine } from "../markdown/check.ts"
import { type Marked, readBoxText, writeMarked } from "../markdown/marker.ts"
import { type FileProblem, readPlan } from "../markdown/read.ts"
import { applySplices, SourceLines, type Splice, tickOf } from "../markdown/splices.ts"
import { codeSpan, writeCheck, writeEntry, writeNote } from "../markdown/write.ts"
import type { Checklist } from "./checklist-file.ts"

interface Rewritten {
  readonly checklist: Checklist
  /** The list, with its changes marked as written. */
  readonly list: List
}

interface BoxEdit {
  readonly splices: ReadonlyArray<Splice>
  /** What the box should say afterwards, unless it is removed. For a new box, `line` is the line that it follows. */
  readonly box?: Pick<FileItem, "line" | "content" | "ticked" | "checks">
  /** The box's item, with its changes marked as written. */
  readonly item?: Item
}

/** The new text is read back first, and refused unless every box says what it was meant to. */
export function rewrite({ source, items: boxes }: Checklist, list: List): Result.Result<Rewritten, FileProblem> {
  const lines = new SourceLines(source)
  const pairs = pairBoxes(list, boxes)
  const edits = boxes.map((box): BoxEdit => {
    const item = pairs.get(box)
    if (item?.unwritten?.removed) return removeBox(lines, box, item)
    return item && (item.unwritten || hasUnwrittenTick(item)) ? changeBox(lines, box, item) : { splices: [], box }
  })
  edits.push(...addBoxes(lines, pairs, list.items))
  const splices = edits.flatMap((edit) => edit.splices)
  const text = applySplices(source, splices)

  const meant = edits.flatMap(({ box }) => box ?? []).sort((a, b) => a.line - b.line)
  const essence = ({ content, ticked, checks }: (typeof meant)[number]): unknown => [content, ticked, checks]
  const written = new Map(edits.map(({ item }) => [item?.number, item]))
  const items = list.items.flatMap((item) => (item.unwritten?.removed ? [] : (written.get(item.number) ?? item)))
  return Result.flatMap(readPlan(text), (plan) =>
    same(plan.items.map(essence), meant.map(essence))
      ? Result.succeed({ checklist: { ...plan, source: text, bytes: Buffer.from(text) }, list: { ...list, items } })
      : Result.fail({ kind: "misread" }),
  )
}

/** Only what we added is removed: the box, its checks and its note, and the empty line that we put before it. */
function removeBox(lines: SourceLines, box: FileItem, item: Item): BoxEdit {
  const { line, lastLine, checkLines, noteLines } = box
  const blank = lines.text(line - 1) === "" && lines.text(lastLine + 1) === "" ? [line - 1] : []
  const note = box.note === item.note ? noteLines : []
  return { splices: [...blank, line, ...checkLines, ...note].map((number) => lines.replace(number, [])) }
}

function changeBox(lines: SourceLines, box: FileItem, item: Item): BoxEdit {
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

/** Keeps the box's status, unless `mark` gives another. */
function newText(
  { source }: SourceLines,
  box: FileItem,
  content: string,
  mark: Pick<Marked, "status"> | false,
): Splice {
  const { content: old, textStart: start, textEnd: end } = box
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
  const lineOf = (text: string): string => lines.below(lines.prefixOf(box)) + writeNote(oneLine(text))
  const splices = reason ? [lines.insertAfter(endOfDetails(lines, box), [lineOf(reason)])] : []
  for (let line = box.line; line <= box.lastLine; line++)
    if (old && lines.text(line) === lineOf(old)) return [...splices, lines.replace(line, [])]
  return splices
}

/** Puts the new commands in place of the old ones, or else on new lines. The author's other words are always kept. */
function newChecks(lines: SourceLines, box: FileItem, checks: ReadonlyArray<string>): ReadonlyArray<Splice> {
  const [first, ...others] = box.checkLines
  const ours = checks.map((command) => lines.below(lines.prefixOf(box)) + writeCheck(command))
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
  return commandsOnLine(changed).length === commands.length ? changed : undefined
}

/** How a box is laid out in the file, or how a new one will be. */
interface BoxLayout {
  readonly prefix: string
  readonly lastLine: number
  /** Whether an empty line separates it from the sibling above. */
  readonly isSpaced: boolean
}

/** Writes a box for each item that the user has added, in the style of the box above it. */
function addBoxes(lines: SourceLines, pairs: ReadonlyMap<FileItem, Item>, items: Items): ReadonlyArray<BoxEdit> {
  if (!items.some((item) => item.unwritten?.added)) return []
  const layouts = new Map<number | undefined, BoxLayout>()
  let previous: Item | undefined
  for (const [box, item] of pairs) {
    const isFirst = !previous || previous.group !== item.group || previous.number === item.parent
    const isSpaced = !isFirst && lines.text(box.line - 1).trim() === ""
    layouts.set(item.number, { prefix: lines.prefixOf(box), lastLine: box.lastLine, isSpaced })
    previous = item
  }
  const parentOf = (item: Item): Item | undefined => ancestors(items, item).find(({ number }) => layouts.has(number))

  return items.flatMap((item, position) => {
    if (!item.unwritten?.added || layouts.has(item.number)) return []
    const parent = parentOf(item)
    const isSibling = (other: Item): boolean => layouts.has(other.number) && parentOf(other) === parent
    const above = items.slice(0, position).findLast(isSibling) ?? (parent ? undefined : items.findLast(isSibling))
    const sibling = layouts.get(above?.number)
    const outer = layouts.get(parent?.number)
    // Sub-steps such as "2.1" that are not indented would lose their parent if a box came between them, so insert after
    // all of them.
    const head = above && sibling?.prefix === outer?.prefix ? parent : above
    const family = head ? [head, ...descendants(items, head)] : [parent]
    const lastLine = Math.max(...family.map((other) => layouts.get(other?.number)?.lastLine ?? 0))
    const prefix =
      sibling?.prefix.replace(/\d+/, (digits) => `${Number(digits) + 1}`) ?? lines.below(outer?.prefix ?? "")
    const isSpaced = sibling?.isSpaced === true || prefix.includes("#")
    layouts.set(item.number, { prefix, lastLine, isSpaced })
    return [newBox(lines, item, { prefix, lastLine, isSpaced: isSpaced || lines.isProse(lastLine) })]
  })
}

function newBox(lines: SourceLines, item: Item, { prefix, lastLine, isSpaced }: BoxLayout): BoxEdit {
  const content = oneLine(item.content)
  const checks = checksOfItem(item)
  const ticked = item.status === "completed"
  const status = markOf(item.status)
  const note = item.note && oneLine(item.note)
  const entry = { text: content, note, checks, optional: item.optional }
  const [box, ...fields] = writeEntry({ ...entry, status: status ?? (ticked ? "completed" : "pending") })
  const texts = [prefix + box, ...fields.map((field) => lines.below(prefix) + field)]
  const marked = status && { status, ...definedOf({ note }) }
  const checksBy = item.checks ? "file" : undefined
  return {
    splices: [lines.insertAfter(lastLine, isSpaced ? ["", ...texts] : texts)],
    box: { line: lastLine, content, ticked, checks },
    item: withFields(item, { content, ticked, marked, checksBy, unwritten: undefined }),
  }
}
