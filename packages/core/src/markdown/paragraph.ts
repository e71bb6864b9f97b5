// A paragraph that may be wrapped over several lines, as one text.
import { matchBox } from "./box.ts"
import type { Line } from "./lines.ts"
import { readPrefix } from "./prefix.ts"

export interface Paragraph {
  readonly text: string
  /** In lines. */
  readonly length: number
}

/** Such as "Files: a.ts" or "**Run:** `make`", and those that we read in lower case too. */
const FIELD =
  /^[*_]{0,3}(?:\p{Lu}\p{L}*(?: \p{L}+)?|note|verif\w+|validat\w+|checks?|tests?|depend\w+(?:[ -]on)?|deps|after|blocked by)[*_]{0,3} ?[:：][*_]{0,3}(?:[\s`]|$)/u
/** A runner writes or reads these lines, and their words may be a model's, so nothing in them has a meaning here. */
const PLAIN_FIELD = /^[*_]{0,3}(?:question|answer|may\schange)[*_]{0,3}\s?[:：]/i

/** Text from a browser has no-break spaces between its words. Those in backticks are kept. */
export function withPlainWordSpaces(text: string): string {
  return text.replace(/(`[^`]*`)|[\u00a0\u202f]/g, (_, code?: string) => code ?? " ")
}

export function isPlainField(content: string): boolean {
  return PLAIN_FIELD.test(content)
}

export function isField(content: string): boolean {
  return FIELD.test(withPlainWordSpaces(content)) || /^[*_]{0,3}Depends\son\s/.test(content) || isPlainField(content)
}

/** `first` is what the line at `start` gives to the text. */
export function paragraphAt(lines: ReadonlyArray<Line>, start: number, first: string): Paragraph {
  const parts = [first.trim()]
  for (let line = lines[start + 1]; line?.role === "wrapped"; line = lines[start + parts.length]) {
    const prefix = readPrefix(line.text)
    const content = line.text.slice(prefix.length)
    // To the parser an over-indented bullet is a wrapped line. A number such as "2024." really is one.
    const isBullet = prefix.bullet && !(Number.parseInt(prefix.bullet.symbol, 10) > 1)
    if (isBullet || matchBox(line, prefix) || content.startsWith("|") || isField(content)) break
    parts.push(line.text.replace(/^[\s>]+/, "").trimEnd())
  }
  return { text: parts.join(" ").trim(), length: parts.length }
}
