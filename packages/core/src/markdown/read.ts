// The boxes of a Markdown text, each with the lines that belong to it, and the lines that only look like a box or a check.
import type { FileItem, Skipped } from "../list/file-item.ts"
import { MAX_ITEMS } from "../list/item.ts"
import { oneLine } from "../list/plain.ts"
import { looksLikeBox, matchBox, matchHeadingBox } from "./box.ts"
import { checkUnderHeading, misplacedCheck, readCheck, type WrittenCheck } from "./check.ts"
import { dependenciesInText, dependencyAt, type WrittenDependency } from "./dependency.ts"
import { type Draft, finishItems } from "./finish.ts"
import { type Line, listsTodos, readLines } from "./lines.ts"
import { readBoxText, readMarked } from "./marker.ts"
import { type Dependency, withDependencies } from "./order.ts"
import { Outline } from "./outline.ts"
import { isPlainField, paragraphAt } from "./paragraph.ts"
import { type Prefix, readPrefix } from "./prefix.ts"

export interface Boxes {
  readonly items: ReadonlyArray<FileItem>
  readonly skipped: ReadonlyArray<Skipped>
}

interface Reading {
  readonly lines: ReadonlyArray<Line>
  readonly outline: Outline
  readonly drafts: Array<Draft>
  /** The lines of boxes and checks: why one was skipped, or nothing if it was taken. */
  readonly verdicts: Map<Line, Skipped["reason"] | undefined>
  /** The commands in the text of a box or under a heading. They need no report if they are some box's checks too. */
  readonly strayCommands: Map<Line, ReadonlyArray<string>>
  readonly dependencies: Array<Dependency>
}

const NOTE = /^[Nn]ote:\s/
/** A line in bold, with at most some tags in backticks after it, is a title. What follows is not its text. */
const TITLE = /^\s*\*\*[^*]+\*\*(?:\s*`[^`]*`)*\s*$/

export function readBoxes(source: string): Boxes {
  return boxesIn(readLines(source))
}

export function boxesIn(lines: ReadonlyArray<Line>): Boxes {
  const reading: Reading = {
    lines,
    outline: new Outline(),
    drafts: [],
    verdicts: new Map(),
    strayCommands: new Map(),
    dependencies: [],
  }
  for (let at = 0, line = lines[0]; line; line = lines[at]) at += readLine(reading, line)
  const boxes = finishItems(reading.drafts)
  const checks = new Set(boxes.flatMap((box) => box.checks))
  for (const [line, commands] of reading.strayCommands)
    if (commands.every((command) => checks.has(command))) reading.verdicts.set(line, undefined)
  const skipped = lines.flatMap((line) => {
    const reason = reading.verdicts.has(line) ? reading.verdicts.get(line) : whySkipped(line)
    return reason ? [{ line: line.number, reason }] : []
  })
  // A plan with more boxes is refused, and ordering them first would take long.
  const ordered = withDependencies(boxes, boxes.length > MAX_ITEMS ? [] : reading.dependencies)
  return { items: ordered.items, skipped: [...skipped, ...ordered.skipped].sort((a, b) => a.line - b.line) }
}

/** Gives the number of lines that it has read. */
function readLine(reading: Reading, line: Line): number {
  const { lines, outline } = reading
  if (line.role === "frontMatter") return 1
  if (line.role === "code" || line.role === "hidden") return addDetails(reading, line, 1)
  const prefix = readPrefix(line.text)
  outline.moveTo(prefix, lines[line.number - 2]?.text.trim() === "")
  if (line.role === "rule") outline.endList()
  if (line.role === "rule") return 1
  const isExample = line.role === "indented" && outline.enclosingBox === undefined
  if (line.role === "fence" || isExample) return addDetails(reading, line, 1)
  return addBox(reading, line, prefix) ?? addText(reading, line, prefix)
}

function addBox(reading: Reading, line: Line, prefix: Prefix): number | undefined {
  const { lines, outline, drafts, verdicts } = reading
  const inList = matchBox(line, prefix)
  const box = inList ?? matchHeadingBox(line)
  if (!box) return undefined
  const isWhole = !inList || TITLE.test(readBoxText(box.text).text)
  const { text, length } = isWhole
    ? { text: box.text.trim(), length: 1 }
    : paragraphAt(lines, line.number - 1, box.text)
  const marked = readBoxText(text)
  const hasText = oneLine(marked.text) !== ""
  verdicts.set(line, hasText ? undefined : "boxWithoutText")
  if (!hasText) return undefined
  addStrayCheck(reading, line, misplacedCheck(text))
  const place =
    inList && prefix.bullet
      ? outline.addBulletBox(prefix.bullet, marked.text)
      : outline.addHeadingBox(line.heading?.level ?? 1, marked.text)
  const lastTextLine = lines[line.number + length - 2] ?? line
  drafts.push({ box, line, lastTextLine, marked, place, checks: [], checkLines: [], noteLines: [], details: [] })
  for (const written of dependenciesInText(marked.text))
    reading.dependencies.push({ ...written, line: line.number, box: drafts.length - 1 })
  return length
}

function addText(reading: Reading, line: Line, prefix: Prefix): number {
  const { lines, outline, drafts } = reading
  const [at, content] = [line.number - 1, line.text.slice(prefix.length)]
  if (prefix.bullet) outline.addBullet(prefix.bullet)
  if (isPlainField(content)) return addPlainField(reading, line, content)
  const check = readCheck(lines, at, content)
  if (check) return addCheck(reading, line, check)
  if (line.heading) {
    outline.addHeading(line.heading.level, readMarked(line.heading.title).text)
    addStrayCheck(reading, line, checkUnderHeading(lines, line))
    for (const written of dependenciesInText(line.heading.title)) addDependency(reading, line, written)
  } else addDependency(reading, line, dependencyAt(lines, at, content))
  const draft = drafts[outline.enclosingBox ?? -1]
  if (!draft || draft.note !== undefined || !NOTE.test(content))
    return addDetails(reading, line, line.heading ? 1 : paragraphAt(lines, at, content).length)
  const { text, length } = paragraphAt(lines, at, content.replace(NOTE, ""))
  draft.note = readMarked(text).text
  draft.noteLines = lines.slice(at, at + length)
  return length
}

function addPlainField(reading: Reading, line: Line, content: string): number {
  const { length } = paragraphAt(reading.lines, line.number - 1, content)
  for (const own of reading.lines.slice(line.number - 1, line.number - 1 + length)) reading.verdicts.set(own, undefined)
  return addDetails(reading, line, length)
}

function addDependency({ outline, dependencies }: Reading, line: Line, written: WrittenDependency | undefined): void {
  if (!written) return
  const { box, ...heading } = outline.openHeading ?? { box: outline.owner }
  if (box !== undefined) dependencies.push({ ...written, ...heading, box, line: line.number })
}

function addStrayCheck(reading: Reading, line: Line, check: Omit<WrittenCheck, "length"> | undefined): void {
  if (!check) return
  reading.verdicts.set(line, whyNotTaken(check))
  if (check.commands.length > 0 && !check.hasUnread) reading.strayCommands.set(line, check.commands)
}

/** A check that says more than its commands is among the details as well. */
function addCheck(reading: Reading, line: Line, check: WrittenCheck): number {
  const { lines, outline, drafts, verdicts } = reading
  const draft = drafts[outline.owner ?? -1]
  const { commands, length, remark, hasUnread } = check
  if (!draft || commands.length === 0) {
    verdicts.set(line, draft && hasUnread ? "checkNotUnderstood" : whyNotTaken(check))
    return addDetails(reading, line, paragraphAt(lines, line.number - 1, "").length)
  }
  verdicts.set(line, hasUnread ? "checkPartlyRead" : undefined)
  draft.checks.push(commands)
  draft.checkLines.push(lines.slice(line.number - 1, line.number - 1 + length))
  return remark ? addDetails(reading, line, length) : length
}

function addDetails({ lines, outline, drafts }: Reading, { number }: Line, length: number): number {
  const details = drafts[outline.owner ?? -1]?.details
  for (const line of lines.slice(number - 1, number - 1 + length)) details?.push(line)
  return length
}

function whyNotTaken({ commands, hasUnread }: Omit<WrittenCheck, "length">): Skipped["reason"] {
  return commands.length > 0 || hasUnread ? "checkWithoutBox" : "checkWithoutCommand"
}

/** For a line that was not read as a box or a check. */
function whySkipped(line: Line): Skipped["reason"] | undefined {
  const { text, role } = line
  if (listsTodos(line)) return "boxHidden"
  if (isPlainField(text.slice(readPrefix(text).length))) return undefined
  const check = misplacedCheck(text)
  const isCode = role === "code" || role === "fence" || role === "indented"
  if (isCode) return looksLikeBox(text, true) ? "boxInCode" : check && "checkInCode"
  const isHidden = role === "hidden" || role === "frontMatter"
  if (looksLikeBox(text, false)) return isHidden ? "boxHidden" : "boxOutsideList"
  const isCommentedOut = role === "hidden" && !/^\s*<\w/.test(text)
  return check && (isCommentedOut ? "checkInCode" : whyNotTaken(check))
}
