// The block structure of a Markdown text, from markdown-it. Inline Markdown is never parsed.
// The library is loaded on first use, because most sessions never read a checklist.
import type { MarkdownIt, StateBlock, Token } from "markdown-it"
import { loadLibrary } from "../library.ts"

/** `map` holds the block's first line and the line after its last. */
export type Block = Pick<Token, "type" | "tag" | "map" | "content">

/** A list takes two levels and a quote takes one. */
const DEEPEST_LEVEL = 32
const TAG_WITH_MARKDOWN_INSIDE = /^<(?!!--|(?:pre|script|style|textarea)(?:[\s>]|$))/i
const FENCE = /^\s*(?:(`{3,})([^`]*)|(~{3,})(?!~)(.*))$/s
const CODE_INDENT = 4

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
  // A quote ends at the first line without ">". Looking further takes quadratic time on some files.
  created.block.ruler.after("paragraph", "quote_end", () => true, { alt: ["blockquote"] })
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
  if (!TAG_WITH_MARKDOWN_INSIDE.test(textAt(state, start))) return false
  state.line = start + 1
  state.push("tag", "", 0).map = [start, state.line]
  return true
}

interface Fence {
  /** The backticks or tildes. */
  readonly run: string
  readonly language: string
}

export function matchFence(text: string): Fence | undefined {
  const match = FENCE.exec(text)
  return match ? { run: match[1] ?? match[3] ?? "", language: (match[2] ?? match[4] ?? "").trim() } : undefined
}

/**
 * Reads fenced code as its author meant it. In CommonMark the first bare fence closes a block, so an example that holds
 * a block of its own, or a fence that was never closed, swallows the tasks below it. Here a fence that names a language
 * opens an inner block, and a fence that nothing closes is no more than its own line.
 */
function readFence(state: StateBlock, start: number, end: number, isProbe: boolean): boolean {
  const opening = fenceAt(state, start)
  if (!opening || isProbe) return opening !== undefined
  state.line = (closingLine(state, opening, start, end) ?? start) + 1
  state.push("fence", "", 0).map = [start, state.line]
  return true
}

/** Remembers the fences that never close, since each would otherwise be searched to the end of the file again. */
const unclosedLines = new WeakMap<StateBlock, Set<number>>()

function closingLine(state: StateBlock, { run }: Fence, start: number, end: number): number | undefined {
  const unclosed = unclosedLines.get(state) ?? new Set()
  unclosedLines.set(state, unclosed)
  if (unclosed.has(start)) return undefined
  const open = [start]
  for (let line = start + 1; line < end; line++) {
    const leavesListItem = (state.sCount[line] ?? 0) < state.blkIndent && !state.isEmpty(line)
    if (leavesListItem) break
    const fence = fenceAt(state, line)
    if (!fence?.run.startsWith(run)) continue
    if (fence.language) open.push(line)
    else open.pop()
    if (open.length === 0) return line
  }
  for (const line of open) unclosed.add(line)
  return undefined
}

function fenceAt(state: StateBlock, line: number): Fence | undefined {
  const isIndented = (state.sCount[line] ?? 0) - state.blkIndent >= CODE_INDENT
  return isIndented ? undefined : matchFence(textAt(state, line))
}

/** Returns a line without its indentation, and without the marks of the lists and quotes that it is in. */
function textAt(state: StateBlock, line: number): string {
  return state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line])
}
