// Checks as people write them: `Verify:` with commands in backticks, on its line, in bullets below it or in a block.
import { matchFence } from "./fence.ts"
import type { Line } from "./lines.ts"
import { paragraphAt } from "./paragraph.ts"
import { readPrefix } from "./prefix.ts"
import { COMMENT, commandsIn, PROMPT } from "./shell-block.ts"

export interface WrittenCheck {
  readonly commands: ReadonlyArray<string>
  /** In lines. */
  readonly length: number
  /** Whatever follows the commands, such as "passes without warnings". */
  readonly remark: string
}

const NAME = String.raw`verif(?:y|ication)(?: commands?| with| by| using| \([^()]{1,40}\))?[*_]{0,3}\s?[:：][*_]{0,3}`
const CHECK = new RegExp(String.raw`^(?:\p{Extended_Pictographic}\ufe0f?\s*)?[*_]{0,3}${NAME}`, "iu")
const NAME_WITHOUT_COLON = String.raw`verif(?:y|ication)(?:\*\*[\s–—-]{0,3}| [–—-]| with| using| by running)`
const MISPLACED_CHECK = new RegExp(`(?:${NAME}|${NAME_WITHOUT_COLON})\\s*\`|<verify>`, "i")
const SPAN = /^(`+)(?!`)(.*?[^`])\1(?!`)/
const BEFORE_SPANS = /^(?:run\b:?\s*)?[*_]*/i
const BETWEEN_SPANS = /^[*_]*(?:\s+(?:passes|succeeds))?(?:[\s,;+&]|and\b|then\b)+[*_]*(?=`)/i
const ASIDE = /\([^()]*\)|<!--[^<]*-->/g
const HTTP_REQUEST = /^(?:GET|POST|PUT|PATCH|DELETE) (?:\/|https?:)/
const WORD = /[\p{L}\p{N}]/u

export function looksLikeCheck(content: string): boolean {
  return CHECK.test(content)
}

/** Such as "Bake, verify: `make`", "Verify with `make`", or GSD's <verify> tag. */
export function holdsCheck(text: string): boolean {
  return MISPLACED_CHECK.test(text)
}

/** Whether a remark has several words in backticks, which may be one more command. */
export function holdsCommand(remark: string): boolean {
  return remark.split("`").some((part, position) => position % 2 === 1 && /\S\s+\S/.test(part))
}

/** `content` is that of the line at `start`, and looks like a check. */
export function readCheck(lines: ReadonlyArray<Line>, start: number, content: string): WrittenCheck {
  const { text, length } = paragraphAt(lines, start, content.replace(CHECK, ""))
  if (text.replace(BEFORE_SPANS, "") !== "") return { ...readSpans(text), length }
  let next = start + length
  while (lines[next]?.text.trim() === "") next++
  const below = readBlock(lines, next) ?? readBullets(lines, next)
  return { ...below, length: next - start + below.length }
}

/** One word in backticks that goes on as a sentence is the name of a thing, and no command. Nor is `GET /users`. */
export function readSpans(text: string): Omit<WrittenCheck, "length"> {
  const spans: Array<string> = []
  let rest = text.replace(BEFORE_SPANS, "")
  for (let span = SPAN.exec(rest); span; span = SPAN.exec(rest)) {
    spans.push((span[2] ?? "").trim().replace(PROMPT, ""))
    rest = rest.slice(span[0].length).replace(BETWEEN_SPANS, "")
  }
  const isSentence = WORD.test(rest.replace(ASIDE, ""))
  const last = spans.findLastIndex((span) => !isSentence || /\s/.test(span))
  const commands = spans.some((span) => HTTP_REQUEST.test(span)) ? [] : spans.slice(0, last + 1).filter(Boolean)
  return { commands, remark: WORD.test(rest) ? rest : "" }
}

/** The lines that are indented alike and each begin with a command. */
function readBullets(lines: ReadonlyArray<Line>, start: number): WrittenCheck {
  const found: Array<Omit<WrittenCheck, "length">> = []
  const column = readPrefix(lines[start]?.text ?? "").length
  for (let line = lines[start]; line && readPrefix(line.text).length === column; line = lines[start + found.length]) {
    const spans = readSpans(line.text.slice(column))
    if (spans.commands.length === 0) break
    found.push(spans)
  }
  const remark = found.map((spans) => spans.remark).join("")
  return { commands: found.flatMap((spans) => spans.commands), remark, length: found.length }
}

function readBlock(lines: ReadonlyArray<Line>, start: number): WrittenCheck | undefined {
  const contentAt = (at: number): string => (lines[at]?.text ?? "").replace(/^[\s>]+/, "")
  const fence = matchFence(contentAt(start))
  if (!fence) return undefined
  const rows: Array<string> = []
  for (let at = start + 1; lines[at]?.role === "code"; at++) {
    if (matchFence(contentAt(at))) {
      const remark = rows.filter((row) => COMMENT.test(row)).join(" ")
      return { commands: commandsIn(fence.language, rows), remark, length: rows.length + 2 }
    }
    rows.push(contentAt(at))
  }
  return undefined
}
