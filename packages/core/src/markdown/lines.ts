// The lines of a Markdown text, each with the part that it plays.
// The parser decides what is code, a comment or a heading. It does not decide what is a box, because people indent and
// space their boxes in ways that CommonMark reads as plain text.
import { type Block, matchFence, parseBlocks } from "./parser.ts"

export interface Line {
  readonly text: string
  /** From 1. */
  readonly number: number
  /** The index in the source of the line's first character. */
  readonly offset: number
  readonly prefix: Prefix
  /** The text after the prefix. */
  readonly content: string
  next?: Line
  /**
   * `wrapped` continues the paragraph above it. `indented` is code only by its indentation. `fence` opens a block, and
   * `code` is the rest of it. `hidden` is whatever a page does not show: HTML, a comment or a blank line.
   */
  role: "text" | "wrapped" | "indented" | "heading" | "rule" | "fence" | "code" | "frontMatter" | "hidden"
  /** The heading that starts on this line. */
  heading?: { readonly level: number; readonly title: string }
}

/** The indentation, quote marks and bullets that begin a line. Nesting is worked out from their columns. */
export interface Prefix {
  readonly length: number
  /** The indentation before the first quote mark, and after each one. */
  readonly indents: ReadonlyArray<number>
  readonly bullet: Bullet | undefined
}

/** The last bullet of a line. Its column counts from the quote mark before it. */
export interface Bullet {
  readonly symbol: string
  readonly quotes: number
  readonly column: number
}

const BULLET = /(?:[-*+•]|\d{1,9}[.)])(?=\s|$|\[.{0,2}\])/uy
const SPACE = /\s/
const TAB_WIDTH = 4
const UNUSUAL_SPACE = /[^\S \t]/
const BLOCK_SYNTAX = /^[\s>*+.)\d-]*(?:#+\s)?/
const YAML_KEY = /^["']?[\p{L}_$][^:]*:(?:\s|$)/u
/** A blank line, a comment, an indented line, the end of a bracket, or an entry of a sequence that is no box. */
const YAML_OTHER = /^(?:$|[\s#\]}]|-(?!\s*\[.?\]))/u

export function readLines(source: string): ReadonlyArray<Line> {
  const lines = splitLines(source)
  const frontMatter = countFrontMatterLines(lines)
  for (const line of lines.slice(0, frontMatter)) line.role = "frontMatter"
  const body = lines.slice(frontMatter)
  const blocks = parseBlocks(body.map((line) => withPlainSpaces(line.text)).join("\n"))
  for (const [position, block] of blocks.entries()) {
    if (block.map) assignRoles(body, block.map, block, blocks[position - 1])
  }
  return lines
}

/** Returns the lines with the role `hidden`, since it does not parse them. */
export function splitLines(source: string): ReadonlyArray<Line> {
  const lines: Array<Line> = []
  let offset = source.startsWith("\ufeff") ? 1 : 0
  for (const text of source.slice(offset).split(/\r\n?|\n/)) {
    const prefix = readPrefix(text)
    lines.push({ text, number: lines.length + 1, offset, prefix, content: text.slice(prefix.length), role: "hidden" })
    offset += text.length
    offset += source.startsWith("\r\n", offset) ? 2 : 1
  }
  for (const line of lines) line.next = lines[line.number]
  return lines
}

/** Returns the lines that follow this one, for as long as they fit. */
export function linesAfter(line: Line, fits: (next: Line) => boolean): ReadonlyArray<Line> {
  const found: Array<Line> = []
  for (let next = line.next; next && fits(next); next = next.next) found.push(next)
  return found
}

export const isBlank = ({ text }: Line): boolean => text.trim() === ""

/** Returns the text without its indentation and quote marks. Unlike `content`, it keeps what looks like a bullet. */
export const unquoted = ({ text }: Line): string => text.replace(/^[\s>]+/, "").trimEnd()

export function readPrefix(text: string): Prefix {
  const indents: Array<number> = []
  let bullet: Bullet | undefined
  let length = 0
  let column = 0
  let quotes = 0
  while (length < text.length) {
    const character = text.charAt(length)
    if (SPACE.test(character)) {
      column += character === "\t" ? TAB_WIDTH - (column % TAB_WIDTH) : 1
      length++
      continue
    }
    indents[quotes] ??= column
    if (character === ">") {
      bullet = undefined
      quotes++
      column = 0
      length++
      continue
    }
    BULLET.lastIndex = length
    const symbol = BULLET.exec(text)?.[0]
    if (!symbol) break
    bullet = { symbol, quotes, column }
    column += symbol.length
    length += symbol.length
  }
  return { length, indents, bullet }
}

/** Text pasted from a browser has no-break spaces in its indentation and after its bullets. */
function withPlainSpaces(text: string): string {
  if (!UNUSUAL_SPACE.test(text)) return text
  return text.trimEnd().replace(BLOCK_SYNTAX, (syntax) => syntax.replace(/[^\S\t]/g, " "))
}

/** A file may also start with a horizontal rule, so every line between two `---` has to look like YAML. */
function countFrontMatterLines(lines: ReadonlyArray<Line>): number {
  const delimiter = lines[0]?.text.trimEnd()
  if (delimiter !== "---" && delimiter !== "+++") return 0
  const rest = lines.slice(1).map((line) => line.text.trimEnd())
  const length = rest.findIndex((text) => text === delimiter || text === "...")
  if (length === -1) return 0
  const inside = rest.slice(0, length)
  const isYAML =
    inside.some((text) => YAML_KEY.test(text)) && inside.every((text) => YAML_KEY.test(text) || YAML_OTHER.test(text))
  return isYAML || delimiter === "+++" ? length + 2 : 0
}

function assignRoles(lines: ReadonlyArray<Line>, [start, end]: [number, number], block: Block, before?: Block): void {
  const first = lines[start]
  if (!first) return
  if (block.type === "fence") for (const line of lines.slice(start, end)) line.role = line === first ? "fence" : "code"
  if (block.type === "hr") first.role = "rule"
  if (block.type === "list_item_open") first.role = "text"
  if (block.type === "paragraph_open") assignTextRoles(lines.slice(start, end), "text")
  if (block.type === "code_block") {
    const isUnderTag = before?.type === "tag" && before.map?.[1] === start
    assignTextRoles(lines.slice(start, end), isUnderTag ? "text" : "indented")
  }
  if (block.type === "inline" && before?.type === "heading_open") {
    assignTextRoles(lines.slice(start, end), "text")
    first.role = "heading"
    first.heading = { level: Number(before.tag.slice(1)), title: block.content.replaceAll("\n", " ") }
  }
}

/** A fence that is indented too far is plain text to the parser, but its author meant code if a second one follows. */
function assignTextRoles(lines: ReadonlyArray<Line>, role: "text" | "indented"): void {
  const lastFence = lines.findLastIndex((line) => matchFence(line.text))
  let isInFence = false
  let startsParagraph = true
  for (const [position, line] of lines.entries()) {
    const isFence = position <= lastFence && matchFence(line.text) !== undefined
    const isText: boolean = !isFence && !isInFence && !isBlank(line)
    if (isText) line.role = startsParagraph || role === "indented" ? role : "wrapped"
    if (isFence || isInFence) line.role = "code"
    if (isFence) isInFence = !isInFence && position < lastFence
    startsParagraph = !isText
  }
}
