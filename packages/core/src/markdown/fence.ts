// Fenced code as its author meant it. In CommonMark the first bare fence closes a block, so an example that holds a
// block of its own, or a fence that was never closed, swallows the tasks below it. Here a fence that names a language
// opens an inner block, and a fence that nothing closes is no more than its own line.
import type { StateBlock } from "markdown-it"

export interface Fence {
  /** The backticks or tildes. */
  readonly run: string
  readonly language: string
}

const FENCE = /^\s*(?:(`{3,})([^`]*)|(~{3,})(?!~)(.*))$/s
const CODE_INDENT = 4

/** Remembers the fences that never close, since each would otherwise be searched to the end of the file again. */
const unclosedLines = new WeakMap<StateBlock, Set<number>>()

export function matchFence(text: string): Fence | undefined {
  const match = FENCE.exec(text)
  return match ? { run: match[1] ?? match[3] ?? "", language: (match[2] ?? match[4] ?? "").trim() } : undefined
}

/** A block rule of markdown-it. If `isProbe`, it only says whether a block starts here. */
export function readFence(state: StateBlock, start: number, end: number, isProbe: boolean): boolean {
  const opening = fenceAt(state, start)
  if (!opening || isProbe) return opening !== undefined
  state.line = (closingLine(state, opening, start, end) ?? start) + 1
  state.push("fence", "", 0).map = [start, state.line]
  return true
}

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
  const first = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0)
  const isIndented = (state.sCount[line] ?? 0) - state.blkIndent >= CODE_INDENT
  const mayBeFence = state.src[first] === "`" || state.src[first] === "~"
  return mayBeFence && !isIndented ? matchFence(state.src.slice(first, state.eMarks[line])) : undefined
}
