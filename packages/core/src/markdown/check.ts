// Checks as people write them: a label such as `Verify:` with commands in backticks, on its line, in bullets below it
// or in a block.
import { matchBox } from "./box.ts"
import {
  hasCommandShape,
  holdsCommand,
  holdsCommandWithoutBackticks,
  isKnownCommand,
  isRunInSentence,
  type Span,
  SUCCESS,
} from "./command.ts"
import { matchFence } from "./fence.ts"
import type { Line } from "./lines.ts"
import { isField, paragraphAt, withPlainWordSpaces } from "./paragraph.ts"
import { readPrefix } from "./prefix.ts"
import { commandsIn, commentIn, isShell, PROMPT } from "./shell-block.ts"

interface Commands {
  readonly commands: ReadonlyArray<string>
  /** Whatever is said besides the commands, such as "passes without warnings". */
  readonly remark: string
  /** It names a command that is not among `commands`. */
  readonly hasUnread: boolean
}

export interface WrittenCheck extends Commands {
  /** In lines. */
  readonly length: number
}

interface CheckLabel {
  readonly pattern: RegExp
  /** A label with other uses, as in "Test: `cart.test.ts`", asks more of what follows it. */
  accepts(code: string): boolean
  /** The line is meant as a check even if it has no command. */
  readonly isAlwaysCheck: boolean
}

export const LABEL_WORD = /verif(?:y|ication)|checks?|validat(?:e|ion)|tests?|acceptance|done when|proof/i
const VERIFY = "verif(?:y|ication)"
const COLON = String.raw`(?: commands?| steps?| criteria| with| by| using| \([^()]{1,40}\))?[*_]{0,3}\s?[:：][*_]{0,3}`
const NO_COLON = String.raw`(?:\*\*[\s–—-]{0,3}| [–—-]| with| using| via| by running)`
const labelled = (name: string): RegExp =>
  new RegExp(String.raw`^(?:\p{Extended_Pictographic}\ufe0f?\s*)?[*_]{0,3}(?:${name})`, "iu")
const LABELS: ReadonlyArray<CheckLabel> = [
  { pattern: labelled(VERIFY + COLON), accepts: () => true, isAlwaysCheck: true },
  { pattern: labelled(`checks?${COLON}`), accepts: hasCommandShape, isAlwaysCheck: true },
  { pattern: labelled(`${VERIFY}${NO_COLON}(?=\\s*(?:\`|$))`), accepts: hasCommandShape, isAlwaysCheck: true },
  {
    pattern: labelled(`(?:${LABEL_WORD.source})${COLON}|(?:verify|check|validate)(?:${NO_COLON}| that)?(?= \`)`),
    accepts: isKnownCommand,
    isAlwaysCheck: false,
  },
]
const MISPLACED_LABEL = new RegExp(`(?:${VERIFY}(?:${COLON}|${NO_COLON})|(?<!\\w )\\bcheck${COLON})\\s*(?=\`)`, "i")
const CHECKS_HEADING = new RegExp(`^[*_]{0,3}(?:${VERIFY}|validation|checks)(?: commands| steps)?[*_:]{0,4}$`, "i")
const SPAN = /^(`+)(?!`)(.*?[^`])\1(?!`)/
const BEFORE_SPANS = /^(?:(?:(?:by )?run(?:ning)?|execute|that)\b:?\s*)?[*_]*/i
const BETWEEN_SPANS = new RegExp(
  String.raw`^[*_]*(?: \([^()]*\))?(?:${SUCCESS})?(?:[\s,;+&]|(?:\. )?(?:then|also|finally|run)\b|and\b|followed by\b)+[*_]*(?=\x60)`,
  "i",
)
const SPEAKS_OF_RUNNING = /\b(?:run|pass|succeed|command)/i
const ASIDE = /\([^()]*\)|<!--[^<]*-->/g
const HTTP_REQUEST = /^(?:GET|POST|PUT|PATCH|DELETE) (?:\/|https?:)/
const WORD = /[\p{L}\p{N}]/u

export function looksLikeCheck(content: string): boolean {
  return LABELS.some(({ pattern }) => pattern.test(content))
}

/** The check that begins with `written`, which is the content of the line at `start`, or nothing if none was meant. */
export function readCheck(lines: ReadonlyArray<Line>, start: number, written: string): WrittenCheck | undefined {
  const content = withPlainWordSpaces(written)
  const label = LABELS.find(({ pattern }) => pattern.test(content))
  if (!label) return undefined
  const { text, length } = paragraphAt(lines, start, content.replace(label.pattern, ""))
  const inline = readSpans(text, label.accepts)
  if (inline.commands.length > 0) return { ...inline, length }
  const lead = text.replace(BEFORE_SPANS, "")
  // What follows some prose may be expected output, or an example.
  const below = readBelow(lines, start, length, lead === "" ? label.accepts : isKnownCommand)
  const leadsToBelow = lead === "" || (lead.endsWith(":") && SPEAKS_OF_RUNNING.test(text))
  const hasUnread =
    inline.hasUnread ||
    below.hasUnread ||
    (label.isAlwaysCheck && holdsCommandWithoutBackticks(text)) ||
    (!leadsToBelow && label.isAlwaysCheck && below.commands.length > 0)
  const check = leadsToBelow ? { ...below, remark: lead + below.remark, hasUnread } : { ...inline, length, hasUnread }
  return label.isAlwaysCheck || hasUnread || check.commands.length > 0 ? check : undefined
}

/** The commands of a line that holds a whole check. */
export function commandsOnLine(content: string): ReadonlyArray<string> {
  return readCheck([], 0, content)?.commands ?? []
}

/** A check in the middle of a text, such as "Bake, verify: `make`", or in GSD's <verify> tag. */
export function misplacedCheck(text: string): Commands | undefined {
  if (/<verify>/i.test(text)) return { commands: [], remark: text, hasUnread: true }
  const label = MISPLACED_LABEL.exec(text)
  return label ? readSpans(text.slice(label.index + label[0].length), () => true) : undefined
}

/** The commands under a heading such as "Verification". They belong to no box. */
export function checkUnderHeading(lines: ReadonlyArray<Line>, { heading, number }: Line): Commands | undefined {
  if (!CHECKS_HEADING.test(heading?.title ?? "")) return undefined
  const below = readBelow(lines, number - 1, 1, isKnownCommand)
  return below.commands.length > 0 || below.hasUnread ? below : undefined
}

/** The commands that a text begins with. One word that goes on as a sentence may be the name of a thing instead. */
function readSpans(text: string, accepts: CheckLabel["accepts"]): Commands {
  const spans: Array<Span> = []
  let before = BEFORE_SPANS.exec(text)?.[0] ?? ""
  let rest = text.slice(before.length)
  for (let match = SPAN.exec(rest); match; match = SPAN.exec(rest)) {
    const code = (match[2] ?? "").trim().replace(PROMPT, "")
    if (HTTP_REQUEST.test(code) || !accepts(code)) break
    const after = rest.slice(match[0].length)
    spans.push({ before: before.slice(-20), code, after })
    before = BETWEEN_SPANS.exec(after)?.[0] ?? ""
    rest = after.slice(before.length)
  }
  const isSentence = !rest.startsWith("`") && WORD.test(rest.replace(ASIDE, ""))
  const last = spans.findLastIndex((span) => !isSentence || /\s/.test(span.code) || isRunInSentence(span))
  return {
    commands: spans.slice(0, last + 1).flatMap(({ code }) => code || []),
    remark: WORD.test(rest) ? rest : "",
    hasUnread: holdsCommand(spans[last]?.after ?? text),
  }
}

/** The block or the bullets that follow a label of `length` lines. */
function readBelow(
  lines: ReadonlyArray<Line>,
  start: number,
  length: number,
  accepts: CheckLabel["accepts"],
): WrittenCheck {
  let next = start + length
  while (lines[next]?.text.trim() === "") next++
  const label = readPrefix(lines[start]?.text ?? "")
  const below = readBlock(lines, next, accepts) ?? readBullets(lines, next, label.bullet ? label.length : -1, accepts)
  return { ...below, length: next - start + below.length }
}

/** The lines that are indented alike and each begin with a command. Later bullets past `margin` are only looked through. */
function readBullets(
  lines: ReadonlyArray<Line>,
  start: number,
  margin: number,
  accepts: CheckLabel["accepts"],
): WrittenCheck {
  const found: Array<Commands> = []
  const column = readPrefix(lines[start]?.text ?? "").length
  let hasUnread = false
  for (let at = start, line = lines[at]; line; line = lines[++at]) {
    const prefix = readPrefix(line.text)
    const content = line.text.slice(column)
    if (prefix.length !== column || matchBox(line, prefix) || looksLikeCheck(content)) break
    const spans = readSpans(content, accepts)
    const isTaken = spans.commands.length > 0 && found.length === at - start
    if (!isTaken && (!prefix.bullet || column <= margin || isField(content))) break
    if (isTaken) found.push(spans)
    hasUnread ||= spans.hasUnread || (!isTaken && spans.commands.length > 0)
  }
  const remark = found.map((spans) => spans.remark).join("")
  return { commands: found.flatMap((spans) => spans.commands), remark, hasUnread, length: found.length }
}

function readBlock(
  lines: ReadonlyArray<Line>,
  start: number,
  accepts: CheckLabel["accepts"],
): WrittenCheck | undefined {
  const contentAt = (at: number): string => (lines[at]?.text ?? "").replace(/^[\s>]+/, "")
  const fence = matchFence(contentAt(start))
  if (!fence) return undefined
  const rows: Array<string> = []
  for (let at = start + 1; lines[at]?.role === "code"; at++) {
    if (matchFence(contentAt(at))) {
      const all = commandsIn(fence.language, rows)
      const commands = all.some(accepts) ? all : []
      const remark = rows.map(commentIn).join("")
      const isMeantToRun = isShell(fence.language) && (fence.language !== "" || rows.some(isKnownCommand))
      return { commands, remark, hasUnread: commands.length === 0 && isMeantToRun, length: rows.length + 2 }
    }
    rows.push(contentAt(at))
  }
  return undefined
}
