// The lines of a Markdown text, each with the part that it plays.
// The parser decides what is code, a comment or a heading. It does not decide what is a box, because people indent and
// space their boxes in ways that CommonMark reads as plain text.
import { matchFence } from "./fence.ts"
import { type Block, parseBlocks } from "./parser.ts"

export interface Line {
  readonly text: string
  /** From 1. */
  readonly number: number
  /** The index in the source of the line's first character. */
  readonly offset: number
  /**
   * `wrapped` continues the paragraph above it. `indented` is code only by its indentation. `fence` opens a block, and
   * `code` is the rest of it. `hidden` is whatever a page does not show: HTML, a comment or a blank line.
   */
  role: "text" | "wrapped" | "indented" | "heading" | "rule" | "fence" | "code" | "frontMatter" | "hidden"
  /** The heading that starts on this line. */
  heading?: { readonly level: number; readonly title: string }
}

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

/** Cursor keeps a plan's tasks in its front matter. */
export function listsTodos({ text, role }: Line): boolean {
  return role === "frontMatter" && /^todos:(?! *\[\])/.test(text)
}

function splitLines(source: string): ReadonlyArray<Line> {
  const start = source.startsWith("\ufeff") ? 1 : 0
  let offset = start
  return source
    .slice(start)
    .split(/\r\n?|\n/)
    .map((text, position) => {
      const line: Line = { text, number: position + 1, offset, role: "hidden" }
      offset += text.length
      offset += source.startsWith("\r\n", offset) ? 2 : 1
      return line
    })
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
  switch (block.type) {
    case "fence":
      for (const line of lines.slice(start, end)) line.role = line === first ? "fence" : "code"
      return
    case "hr":
      first.role = "rule"
      return
    case "list_item_open":
      first.role = "text"
      return
    case "paragraph_open":
      assignTextRoles(lines.slice(start, end), "text")
      return
    case "code_block": {
      const isUnderTag = before?.type === "tag" && before.map?.[1] === start
      assignTextRoles(lines.slice(start, end), isUnderTag ? "text" : "indented")
      return
    }
    case "inline":
      if (before?.type !== "heading_open") return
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
    const isText: boolean = !isFence && !isInFence && line.text.trim() !== ""
    if (isText) line.role = startsParagraph || role === "indented" ? role : "wrapped"
    if (isFence || isInFence) line.role = "code"
    if (isFence) isInFence = !isInFence && position < lastFence
    startsParagraph = !isText
  }
}
