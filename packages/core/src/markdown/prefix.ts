// Reads a line's prefix: indentation, quote marks and bullets. Nesting is worked out from their columns.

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
/** One column is more often a slip than a sub-step. */
const SMALLEST_INDENT = 2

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

export function isIndentedUnder(prefix: Prefix, bullet: Bullet): boolean {
  return (prefix.indents[bullet.quotes] ?? 0) >= bullet.column + SMALLEST_INDENT
}
