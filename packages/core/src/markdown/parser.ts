// The block structure of a Markdown text, from markdown-it. Inline Markdown is never parsed.
// The library is loaded on first use, because most sessions never read a checklist.
import type { MarkdownIt, StateBlock, Token } from "markdown-it"
import { loadLibrary } from "../library.ts"
import { readFence } from "./fence.ts"

/** `map` holds the block's first line and the line after its last. */
export type Block = Pick<Token, "type" | "tag" | "map" | "content">

/** A list takes two levels and a quote takes one. */
const DEEPEST_LEVEL = 32
const TAG_WITH_MARKDOWN_INSIDE = /^<(?!!--|(?:pre|script|style|textarea)(?:[\s>]|$))/i

let parser: MarkdownIt | undefined

/** Lines must end in "\n". Besides markdown-it's own types, there is `tag` for a line that starts with an HTML tag. */
export function parseBlocks(text: string): ReadonlyArray<Block> {
  parser ??= createParser()
  const tokens: Array<Token> = []
  parser.block.parse(text, parser, {}, tokens)
  return tokens
}

function createParser(): MarkdownIt {
  const Parser = loadLibrary<typeof import("markdown-it").default>("markdown-it")
  const created = new Parser("commonmark", { maxNesting: Number.POSITIVE_INFINITY }).disable("reference")
  created.block.State = class extends created.block.State {
    // Building the library's full tokens takes most of the time on a large file, and the block rules need only these.
    override push(type: string, tag: string, nesting: number): Token {
      this.level += nesting
      const block: Block = { type, tag, map: null, content: "" }
      if (nesting >= 0) this.tokens.push(block as Token)
      return block as Token
    }
  }
  created.block.ruler.at("fence", readFence, { alt: ["paragraph", "blockquote", "list"] })
  created.block.ruler.before("code", "deep_text", readDeepText)
  created.block.ruler.before("html_block", "tag", readTagLine)
  created.block.ruler.after("paragraph", "quote_end", endQuote, { alt: ["blockquote"] })
  return created
}

/** At its own nesting limit markdown-it drops the rest of the file. This stops the nesting and keeps the lines. */
function readDeepText(state: StateBlock, start: number, end: number): boolean {
  if (state.level < DEEPEST_LEVEL) return false
  state.line = start + 1
  while (state.line < end && (state.sCount[state.line] ?? 0) >= state.blkIndent) state.line++
  state.push("paragraph_open", "p", 0).map = [start, state.line]
  return true
}

/** In CommonMark a tag such as <details> hides everything up to the next blank line. Here it hides its own line. */
function readTagLine(state: StateBlock, start: number): boolean {
  const content = state.src.slice((state.bMarks[start] ?? 0) + (state.tShift[start] ?? 0), state.eMarks[start])
  if (!TAG_WITH_MARKDOWN_INSIDE.test(content)) return false
  state.line = start + 1
  state.push("tag", "", 0).map = [start, state.line]
  return true
}

/** A quote ends at the first line without ">". Looking further takes quadratic time on some files. */
function endQuote(): boolean {
  return true
}
