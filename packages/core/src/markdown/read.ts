// Reads a plan: the boxes of a Markdown text, each with the lines that belong to it, and the lines that only look like
// a box or a check.
import * as Result from "effect/Result"
import type { FileItem, Skipped } from "../list/item.ts"
import { MAX_CHARACTERS, MAX_ITEMS } from "../list/item.ts"
import { oneLine, shorten } from "../list/plain.ts"
import { looksLikeBox, matchBox, matchHeadingBox, PLAIN_FIELD, paragraphAt } from "./box.ts"
import { type Commands, checkUnderHeading, misplacedCheck, readCheck, type WrittenCheck } from "./check.ts"
import { isBlank, type Line, readLines } from "./lines.ts"
import { type Marked, readBoxText, readMarked } from "./marker.ts"
import { type Dependency, dependenciesInText, dependencyAt, withDependencies } from "./order.ts"
import { Outline } from "./outline.ts"

export interface Plan {
  readonly items: ReadonlyArray<FileItem>
  readonly skipped: ReadonlyArray<Skipped>
}

/** Why a file cannot be used. `text/files.ts` has the message for each. */
export type FileProblem =
  | { readonly kind: "missing" | "notAFile" | "tooLarge" | "tooManyLines" | "notUTF8" | "todosInFrontMatter" }
  | { readonly kind: "mayNotRead" | "mayNotEdit" | "redirected" | "planning" | "linked" }
  | { readonly kind: "busy" | "collided" | "misread" }
  | { readonly kind: "noBoxes"; readonly skipped: ReadonlyArray<Skipped> }
  | { readonly kind: "conflict" | "checkTooLong"; readonly line: number }
  | { readonly kind: "tooManyBoxes"; readonly boxes: number }
  | { readonly kind: "unreadable" | "unwritable"; readonly code: string }

export const MAX_BYTES = 1_000_000
/** The parser's time goes with the number of lines. */
export const MAX_LINES = 50_000

const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/
const ONLY_MARKUP = /^\s*<[^>]*>\s*$/
const NOTE = /^[Nn]ote:\s/
/** A line in bold, with at most some tags in backticks after it, is a title. What follows is not its text. */
const TITLE = /^\s*\*\*[^*]+\*\*(?:\s*`[^`]*`)*\s*$/

/** Returns the plan if it can be linked or run, or else the reason. */
export function readPlan(source: string): Result.Result<Plan, FileProblem> {
  if (source.split(/\r\n?|\n/, MAX_LINES + 1).length > MAX_LINES) return Result.fail({ kind: "tooManyLines" })
  const lines = readLines(source)
  const conflict = lines.find(({ text, role }) => role !== "code" && CONFLICT_MARKER.test(text))
  if (conflict) return Result.fail({ kind: "conflict", line: conflict.number })
  const { items, skipped } = new Reader(lines).read()
  if (items.length > MAX_ITEMS) return Result.fail({ kind: "tooManyBoxes", boxes: items.length })
  // Other texts are shortened to the limit, but a shortened command might pass where the whole would fail.
  const tooLong = items.find(({ checks }) => checks.some((command) => command.length > MAX_CHARACTERS))
  if (tooLong) return Result.fail({ kind: "checkTooLong", line: tooLong.line })
  if (items.length > 0) return Result.succeed({ items: items.map(withinLimits), skipped })
  if (lines.some(listsTodos)) return Result.fail({ kind: "todosInFrontMatter" })
  return Result.fail({ kind: "noBoxes", skipped: skipped.filter(({ reason }) => reason.startsWith("box")) })
}

/** Like `readPlan`, without its limits. */
export function readBoxes(source: string): Plan {
  return new Reader(readLines(source)).read()
}

/** A box whose own text has been read, with what has been found under it so far. */
interface CollectedBox {
  readonly item: Omit<FileItem, "checks" | "details" | "checkLines" | "noteLines" | "remarkLines">
  readonly marked: Marked
  /** It is open, and somebody struck out its text or that of a box around it. */
  readonly isStruckByHand: boolean
  readonly checks: Array<string>
  readonly checkLines: Array<Line>
  readonly details: Array<Line>
  note?: { readonly text: string; readonly lines: ReadonlyArray<Line> }
}

/** Goes through the lines once. A method that reads from a line returns the last line that it has taken. */
class Reader {
  private readonly lines: ReadonlyArray<Line>
  private readonly outline = new Outline()
  private readonly collected: Array<CollectedBox> = []
  private readonly dependencies: Array<Dependency> = []
  /** The lines of boxes and checks: why one was skipped, or undefined if it was taken. */
  private readonly verdicts = new Map<Line, Skipped["reason"] | undefined>()
  /** Commands in a box's text or under a heading. They are reported as skipped, unless they are also a box's checks. */
  private readonly strayChecks = new Map<Line, Commands | undefined>()

  constructor(lines: ReadonlyArray<Line>) {
    this.lines = lines
  }

  read(): Plan {
    for (let line = this.lines[0]; line; ) line = this.readLine(line).next
    const positions = new Map(this.collected.map(({ marked }, position) => [marked.id, position] as const).toReversed())
    const boxes = this.collected.map((box) => finish(box, positions))
    const checks = new Set(boxes.flatMap((box) => box.checks))
    const isTaken = ({ commands, hasUnread }: Commands): boolean =>
      !hasUnread && commands.length > 0 && commands.every((command) => checks.has(command))
    for (const [line, check] of this.strayChecks)
      if (check) this.verdicts.set(line, isTaken(check) ? undefined : whyNotTaken(check))
    const skipped = this.lines.flatMap((line) => {
      const reason = this.verdicts.has(line) ? this.verdicts.get(line) : whySkipped(line)
      return reason ? [{ line: line.number, reason }] : []
    })
    // A plan with more boxes is refused, and ordering them first would take long.
    const ordered = withDependencies(boxes, boxes.length > MAX_ITEMS ? [] : this.dependencies)
    return { items: ordered.items, skipped: [...skipped, ...ordered.skipped].sort((a, b) => a.line - b.line) }
  }

  private readLine(line: Line): Line {
    const { outline } = this
    if (line.role === "frontMatter") return line
    if (line.role === "code" || line.role === "hidden") return this.addDetails(line, line)
    outline.moveTo(line.prefix, this.lines[line.number - 2]?.text.trim() === "")
    if (line.role === "rule") {
      outline.endList()
      return line
    }
    const isExample = line.role === "indented" && outline.enclosingBox === undefined
    if (line.role === "fence" || isExample) return this.addDetails(line, line)
    return this.addBox(line) ?? this.addText(line)
  }

  private addBox(line: Line): Line | undefined {
    const { outline, collected } = this
    const inList = matchBox(line)
    const box = inList ?? matchHeadingBox(line)
    if (!box) return undefined
    const isWhole = !inList || TITLE.test(readBoxText(box.text).text)
    const { text, last } = isWhole ? { text: box.text.trim(), last: line } : paragraphAt(line, box.text)
    const marked = readBoxText(text)
    const hasText = oneLine(marked.text) !== ""
    this.verdicts.set(line, hasText ? undefined : "boxWithoutText")
    if (!hasText) return undefined
    this.strayChecks.set(line, misplacedCheck(text))

    const place =
      inList && line.prefix.bullet
        ? outline.addBulletBox(line.prefix.bullet, marked.text)
        : outline.addHeadingBox(line.heading?.level ?? 1, marked.text)
    const parent = collected[place.parent ?? -1]
    const ticked = box.mark === "x" || box.mark === "X"
    const isStruckByHand = !ticked && (marked.isStruckByHand === true || parent?.isStruckByHand === true)
    const status = isStruckByHand ? "cancelled" : marked.status
    const item: CollectedBox["item"] = {
      ...place,
      content: marked.text,
      ticked,
      optional: box.isStarred || outline.isUnderOptionalHeading || parent?.item.optional === true,
      status: ticked || status === "verified" ? undefined : status,
      isStruck: marked.status === "cancelled" || undefined,
      line: line.number,
      lastLine: last.number,
      mark: box.mark,
      offset: line.offset + box.column,
      textStart: line.offset + box.textColumn,
      textEnd: last.offset + last.text.trimEnd().length,
    }
    collected.push({ item, marked, isStruckByHand, checks: [], checkLines: [], details: [] })
    for (const written of dependenciesInText(marked.text))
      this.dependencies.push({ ...written, line: line.number, box: collected.length - 1 })
    return last
  }

  private addText(line: Line): Line {
    const { outline } = this
    const { prefix, content, heading } = line
    if (prefix.bullet) outline.addBullet(prefix.bullet)
    if (PLAIN_FIELD.test(content)) {
      const { last } = paragraphAt(line)
      for (const own of this.between(line, last)) this.verdicts.set(own, undefined)
      return this.addDetails(line, last)
    }
    const check = readCheck(line)
    if (check) return this.addCheck(line, check)
    if (heading) {
      outline.addHeading(heading.level, readMarked(heading.title).text)
      this.strayChecks.set(line, checkUnderHeading(line))
    }
    this.addDependencies(line)
    const { text, last } = paragraphAt(line, content.replace(NOTE, ""))
    const owner = this.collected[outline.enclosingBox ?? -1]
    if (!owner || owner.note || !NOTE.test(content)) return this.addDetails(line, heading ? line : last)
    owner.note = { text: readMarked(text).text, lines: this.between(line, last) }
    return last
  }

  /** If the check's lines have other words too, they also become part of the box's details. */
  private addCheck(line: Line, check: WrittenCheck): Line {
    const { commands, last, hasRemark, hasUnread } = check
    const owner = this.collected[this.outline.owner ?? -1]
    if (!owner || commands.length === 0) {
      this.verdicts.set(line, owner && hasUnread ? "checkNotUnderstood" : whyNotTaken(check))
      return this.addDetails(line, paragraphAt(line).last)
    }
    this.verdicts.set(line, hasUnread ? "checkPartlyRead" : undefined)
    owner.checks.push(...commands)
    owner.checkLines.push(...this.between(line, last))
    return hasRemark ? this.addDetails(line, last) : last
  }

  private addDependencies(line: Line): void {
    for (const written of line.heading ? dependenciesInText(line.heading.title) : dependencyAt(line)) {
      const { box, ...heading } = this.outline.openHeading ?? { box: this.outline.owner }
      if (box !== undefined) this.dependencies.push({ ...written, ...heading, box, line: line.number })
    }
  }

  private addDetails(first: Line, last: Line): Line {
    this.collected[this.outline.owner ?? -1]?.details.push(...this.between(first, last))
    return last
  }

  private between(first: Line, last: Line): ReadonlyArray<Line> {
    return this.lines.slice(first.number - 1, last.number)
  }
}

/** `positions` gives the box for each id in our own comments. */
function finish({ item, marked, note, ...found }: CollectedBox, positions: ReadonlyMap<unknown, number>): FileItem {
  const numbersOf = (lines: ReadonlyArray<Line>) => lines.flatMap((line) => (isBlank(line) ? [] : line.number))
  const details = found.details.filter(({ text, role }) => role !== "hidden" || !ONLY_MARKUP.test(text))
  const detailLines = numbersOf(details)
  const checkLines = numbersOf(found.checkLines)
  const noteLines = numbersOf(note?.lines ?? [])
  const after = marked.after?.flatMap((id) => positions.get(id) ?? [])
  return {
    ...item,
    checks: [...new Set(found.checks)],
    details: unindented(details),
    note: note?.text || undefined,
    after: after?.length ? after : undefined,
    lastLine: Math.max(item.lastLine, ...[checkLines, noteLines, detailLines].map((all) => all.at(-1) ?? 0)),
    checkLines,
    noteLines,
    remarkLines: [...new Set(checkLines).intersection(new Set(detailLines))],
  }
}

function unindented(lines: ReadonlyArray<Line>): string {
  const rows = lines.map(({ text }) => text.trimEnd())
  const margin = rows.reduce((least, row) => (row ? Math.min(least, row.search(/\S/)) : least), Number.MAX_SAFE_INTEGER)
  const flush = rows.map((row) => row.slice(margin))
  return flush.slice(flush.findIndex(Boolean), flush.findLastIndex(Boolean) + 1).join("\n")
}

function withinLimits(item: FileItem): FileItem {
  const bounded = (text: string): string => shorten(text, MAX_CHARACTERS)
  return {
    ...item,
    content: bounded(item.content),
    headings: item.headings.map(bounded),
    group: item.group && bounded(item.group),
    note: item.note && bounded(item.note),
    checks: item.checks.map(oneLine).filter(Boolean),
  }
}

function whyNotTaken({ commands, hasUnread }: Commands): Skipped["reason"] {
  return commands.length > 0 || hasUnread ? "checkWithoutBox" : "checkWithoutCommand"
}

/** For a line that was not read as a box or a check. */
function whySkipped(line: Line): Skipped["reason"] | undefined {
  const { text, role } = line
  if (listsTodos(line)) return "boxHidden"
  if (PLAIN_FIELD.test(line.content)) return undefined
  const check = misplacedCheck(text)
  const isCode = role === "code" || role === "fence" || role === "indented"
  if (isCode) return looksLikeBox(text, true) ? "boxInCode" : check && "checkInCode"
  const isHidden = role === "hidden" || role === "frontMatter"
  if (looksLikeBox(text, false)) return isHidden ? "boxHidden" : "boxOutsideList"
  const isCommentedOut = role === "hidden" && !/^\s*<\w/.test(text)
  return check && (isCommentedOut ? "checkInCode" : whyNotTaken(check))
}

/** Cursor keeps a plan's tasks in its front matter. */
function listsTodos({ text, role }: Line): boolean {
  return role === "frontMatter" && /^todos:(?! *\[\])/.test(text)
}
