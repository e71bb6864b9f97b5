// Dependencies as people write them: `Depends on: 3` on a line of its own, or `(depends on T002)` in a text.
import { MAX_CHARACTERS } from "../list/item.ts"
import { labelOf } from "../list/label.ts"
import { comparable } from "../list/plain.ts"
import { matchBox } from "./box.ts"
import type { Line } from "./lines.ts"
import { isField, paragraphAt, withPlainWordSpaces } from "./paragraph.ts"
import { readPrefix } from "./prefix.ts"

export interface WrittenDependency {
  /** All that follows the keyword, which may be one title with a comma in it. */
  readonly text: string
  /** Each is a label, a range or a title, in lower case. */
  readonly names: ReadonlyArray<string>
}

const KEYWORD = `[*_]{0,3}(depends(?:[ _-]on)?|blocked[ _-]by|after|dependenc(?:y|ies)|deps|prerequisites?|requires|needs)[*_]{0,3}(?: ?([:：])[*_]{0,3}| )`
const ON_A_LINE = new RegExp(`^${KEYWORD}(.*)`, "iu")
const IN_A_TEXT = new RegExp(
  String.raw`(?:[([\x60]|[,;.–—-] |\s(?=[*_]|depends(?: on)?:))${KEYWORD}([^)\]\x60]{0,200})`,
  "giu",
)
/** The others, and these without a colon, also begin prose, as in "After: 20 ms" or "depends on the locale". */
const ALWAYS_DEPENDENCY = /^(?:depends|blocked)/i
const NONE = /^(?:(?:none|nothing|no|n\/a|nil)\b|[\s.–—[\]-]*$)/
const ASIDE = /\([^()]*\)|<!--[^<]*-->|\|.*|\. \p{L}{2}.*(?<!\d)/gu
const SEPARATOR = /[,;&+、]|\band\b/
const PLURAL = /^(task|step|phase|part|stage|item|milestone)s? /
const RANGE = /^(.{0,30}?\d[a-z]?) ?(?:[–—-]|\.{2,3}|…| to | through ) ?((?:[a-z]{1,9}[ -]?)?#?\d[\d.]*[a-z]?)$/

/** `content` is that of the line at `start`. Its names may go on in the next line, or stand in bullets below it. */
export function dependencyAt(
  lines: ReadonlyArray<Line>,
  start: number,
  content: string,
): WrittenDependency | undefined {
  const [, keyword, colon, rest = ""] = ON_A_LINE.exec(withPlainWordSpaces(content)) ?? []
  if (!keyword) return undefined
  const names = /,\s*$/.test(rest) ? paragraphAt(lines, start, rest).text : rest.trim()
  return readNames(keyword, colon, names || bulletsBelow(lines, start).join(", "))
}

export function dependenciesInText(text: string): ReadonlyArray<WrittenDependency> {
  return [...withPlainWordSpaces(text.slice(0, MAX_CHARACTERS)).matchAll(IN_A_TEXT)].flatMap(
    ([, keyword = "", colon, names = ""]) => readNames(keyword, colon, names) ?? [],
  )
}

/** The two ends of a name such as "t001-t003" or "task 1 to 3". */
export function endsOfRange(name: string): ReadonlyArray<string> | undefined {
  const [, first, last] = RANGE.exec(name) ?? []
  if (!first || !last || !isLabel(first) || !isLabel(last)) return undefined
  return [first, labelOf(last)?.word ? last : first.replace(/#?\d.*/, "") + last]
}

function bulletsBelow(lines: ReadonlyArray<Line>, start: number): ReadonlyArray<string> {
  const margin = readPrefix(lines[start]?.text ?? "").length
  const found: Array<string> = []
  for (let line = lines[start + 1]; line; line = lines[start + 1 + found.length]) {
    const prefix = readPrefix(line.text)
    const content = line.text.slice(prefix.length)
    if (!prefix.bullet || prefix.length <= margin || matchBox(line, prefix) || isField(content)) break
    found.push(content)
  }
  return found
}

function readNames(keyword: string, colon: string | undefined, written: string): WrittenDependency | undefined {
  const text = comparable(written.slice(0, MAX_CHARACTERS))
  if (NONE.test(text)) return undefined
  let word = ""
  const parts = text
    .replace(ASIDE, "")
    .replace(/[[\]']/g, "")
    .split(SEPARATOR)
  const names = parts.flatMap((part) => {
    const name = part.trim().replace(/\.$/, "")
    // In "Tasks 1, 2 and 3" the word holds for every number.
    word = PLURAL.exec(name)?.[1] ?? (/^\d/.test(name) ? word : "")
    const whole = word ? `${word} ${name.replace(PLURAL, "")}` : name
    const words = whole.split(/[ /]/)
    return words.every(isLabel) ? words : whole || []
  })
  const areLabels = names.every((name) => isLabel(name) || endsOfRange(name))
  const beginsWithLabel = Boolean(labelOf(names[0] ?? "")?.word) && !/^(?:requires|needs)/i.test(keyword)
  const isMeant = ALWAYS_DEPENDENCY.test(keyword)
    ? colon || areLabels || beginsWithLabel
    : (colon || /^after/i.test(keyword)) && (areLabels || (colon && beginsWithLabel))
  return isMeant && names.length > 0 ? { text, names } : undefined
}

function isLabel(name: string): boolean {
  return labelOf(name)?.rest === ""
}
