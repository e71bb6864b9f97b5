// A box as it is written, after a bullet or in a heading, and the paragraph that holds its text.
import { labelOf } from "../list/wording.ts"
import { type Line, linesAfter, unquoted } from "./lines.ts"

interface WrittenBox {
  readonly mark: string
  /** The index of the mark in the line. */
  readonly column: number
  readonly isStarred: boolean
  /** The line's text without the box. */
  readonly text: string
  /** The index in the line of what follows the box. */
  readonly textColumn: number
}

/** The groups are the opening bracket with any padding, the mark, and the star that means "optional" in Kiro. */
const BOX = /^(\[(?:\s(?=[^\s\]]))?)([^[\]]\ufe0f?|)\s?\](\\?\*(?=\s|$))?/u
/** Spec-kit explains its [P] label in a bullet of every plan, and [1] is a citation. */
const LABEL = /^[P\d]$/
/** The groups are a bullet, backticks or emphasis around the box, the mark, and the star. */
const BOX_IN_HEADING = /(?<![^\s*_])([-*+]\s)?(`|\*\*|__|)\[([\sxX~/-]?)\](\\?\*)?\2(?![^\s*_:])/
const LOOKS_LIKE_BOX_IN_CODE = /^[\s>#*+•.)\d-]*(?:(?<=# )[^[]{1,30})?\[[\sxX]\](?![([:,]| =)/
const LOOKS_LIKE_BOX = /(?<![^\s|])\[[\sxX]\](?![^\s|*])|^[^\p{L}[]*(?:\[[\sxX]\\?\](?![([:])|[☐☑☒⬜◻])/u
/** Such as "Files: a.ts" or "**Run:** `make`", and those that we read in lower case too. */
const FIELD =
  /^[*_]{0,3}(?:\p{Lu}\p{L}*(?: \p{L}+)?|note|verif\w+|validat\w+|checks?|tests?|depend\w+(?:[ -]on)?|deps|after|blocked by)[*_]{0,3} ?[:：][*_]{0,3}(?:[\s`]|$)/u
const DEPENDS_ON = /^[*_]{0,3}Depends\son\s/
/** `opencode-todo run` writes or reads these lines. A model may have worded them, so they hold no box or check. */
export const PLAIN_FIELD = /^[*_]{0,3}(?:question|answer|may\schange)[*_]{0,3}\s?[:：]/i

export function matchBox(line: Line): WrittenBox | undefined {
  const { prefix, content } = line
  if (!prefix.bullet) return undefined
  const [whole, opening = "", mark = "", star] = BOX.exec(content) ?? []
  if (!whole || LABEL.test(mark)) return undefined
  const next = content.charAt(whole.length)
  // "[x]text" is a box that lacks its space, but "[x](url)" is a link and "[]string" is a type.
  const lacksSpace = /^[\sxX]$/.test(mark) && !"([:".includes(next)
  if (next.trim() !== "" && !lacksSpace) return undefined
  const text = content.slice(whole.length).trimStart()
  return {
    mark,
    column: prefix.length + opening.length,
    isStarred: !!star,
    text,
    textColumn: line.text.length - text.length,
  }
}

/** The box starts the heading, follows its label, or ends a heading that has a label. */
export function matchHeadingBox({ text, heading }: Line): WrittenBox | undefined {
  const match = heading && BOX_IN_HEADING.exec(heading.title)
  if (!match || !text.includes(heading.title)) return undefined
  const [whole, , , mark = "", star] = match
  const before = heading.title.slice(0, match.index)
  const after = heading.title.slice(match.index + whole.length)
  const label = labelOf(before)
  const isInPlace = /^[*_]*$/.test(before) || (label && (!/\p{L}/u.test(label.rest) || after === ""))
  if (!isInPlace) return undefined
  const titleColumn = text.indexOf(heading.title)
  return {
    mark,
    column: titleColumn + match.index + whole.indexOf("[") + 1,
    isStarred: !!star,
    text: before + after.trimStart(),
    textColumn: titleColumn + heading.title.length - after.trimStart().length,
  }
}

/** Code is full of brackets, so there only a box near the start of a line counts. */
export function looksLikeBox(text: string, isCode: boolean): boolean {
  return (isCode ? LOOKS_LIKE_BOX_IN_CODE : LOOKS_LIKE_BOX).test(text)
}

/** Joins a line with those that continue it. `first` is the part of the line that belongs to the text. */
export function paragraphAt(line: Line, first = line.content): { readonly text: string; readonly last: Line } {
  const wrapped = linesAfter(line, continuesParagraph)
  return { text: [first.trim(), ...wrapped.map(unquoted)].join(" ").trim(), last: wrapped.at(-1) ?? line }
}

function continuesParagraph(line: Line): boolean {
  const { role, prefix, content } = line
  // To the parser an over-indented bullet is a wrapped line. A number such as "2024." really is one.
  const isBullet = prefix.bullet && !(Number.parseInt(prefix.bullet.symbol, 10) > 1)
  return role === "wrapped" && !isBullet && !matchBox(line) && !content.startsWith("|") && !isField(content)
}

export function isField(content: string): boolean {
  return FIELD.test(withPlainWordSpaces(content)) || DEPENDS_ON.test(content) || PLAIN_FIELD.test(content)
}

/** Text from a browser has no-break spaces between its words. Those in backticks are kept. */
export function withPlainWordSpaces(text: string): string {
  return text.replace(/(`[^`]*`)|[\u00a0\u202f]/g, (_, code?: string) => code ?? " ")
}
