// The lines of a Markdown text that a reader sees, each with the part that it plays.
// The parser decides what is code, a comment or a heading. It does not decide what is a box, because people indent and
// space their boxes in ways that CommonMark reads as plain text.
import { type Block, parseBlocks } from "./parser.ts"

export interface Line {
  readonly text: string
  /** The index in the source of the line's first character. */
  readonly offset: number
  /** `wrapped` continues the paragraph above it. `indented` is code only by its indentation. */
  role: "text" | "wrapped" | "indented" | "heading" | "code" | "hidden"
  /** The text of the heading that starts on this line. */
  title?: string
}

const UNUSUAL_SPACE = /[^\S \t]/
const BLOCK_SYNTAX = /^[\s>*+.)\d-]*(?:#+\s)?/
const FENCE = /^\s*(?:```[^`]*$|~~~[^~]*$)/
const FRONT_MATTER_KEY = /^\s*["']?[\p{L}_$][^:=]*[:=]/u

export function readLines(source: string): ReadonlyArray<Line> {
  const lines = splitLines(source)
  const body = lines.slice(countFrontMatterLines(lines))
  const text = body.map((line) => withPlainSpaces(line.text)).join("\n")
  const blocks = parseBlocks(text)
  for (const [position, block] of blocks.entries()) {
    if (block.map) assignRoles(body, block.map, block, blocks[position - 1])
  }
  return body.filter((line) => line.role !== "hidden")
}

function splitLines(source: string): ReadonlyArray<Line> {
  const start = source.startsWith("\ufeff") ? 1 : 0
  let offset = start
  return source
    .slice(start)
    .split(/\r\n?|\n/)
    .map((text) => {
      const line: Line = { text, offset, role: "hidden" }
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

/** A file may also start with a horizontal rule, so front matter has to begin with a key. */
function countFrontMatterLines(lines: ReadonlyArray<Line>): number {
  const delimiter = lines[0]?.text.trimEnd()
  if (delimiter !== "---" && delimiter !== "+++") return 0
  const rest = lines.slice(1).map((line) => line.text.trimEnd())
  const first = rest.find((text) => text !== "" && !text.startsWith("#"))
  if (!FRONT_MATTER_KEY.test(first ?? "")) return 0
  const last = rest.findIndex((text) => text === delimiter || text === "...")
  return last === -1 ? 0 : last + 2
}

function assignRoles(lines: ReadonlyArray<Line>, [start, end]: [number, number], block: Block, before?: Block): void {
  const first = lines[start]
  if (!first) return
  switch (block.type) {
    case "fence":
    case "hr":
      first.role = "code"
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
      first.title = block.content.replaceAll("\n", " ")
  }
}

/** A fence that is indented too far is plain text to the parser, but its author meant code. */
function assignTextRoles(lines: ReadonlyArray<Line>, role: "text" | "indented"): void {
  let isInFence = false
  let startsParagraph = true
  for (const line of lines) {
    const isFence = FENCE.test(line.text)
    if (isFence) isInFence = !isInFence
    const isText: boolean = !isFence && !isInFence && line.text.trim() !== ""
    if (isText) line.role = startsParagraph || role === "indented" ? role : "wrapped"
    startsParagraph = !isText
  }
}
