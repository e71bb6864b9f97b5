// Dependencies as people write them: `Depends on: 3` on a line of its own, or `(depends on T002)` in a text. From their
// names we work out which boxes wait for which. Boxes are given by their positions.
import type { FileItem, Skipped } from "../list/item.ts"
import { MAX_CHARACTERS } from "../list/item.ts"
import { comparable } from "../list/plain.ts"
import { labelOf, withoutLabel } from "../list/wording.ts"
import { isField, matchBox, paragraphAt, withPlainWordSpaces } from "./box.ts"
import { type Line, linesAfter } from "./lines.ts"

interface WrittenDependency {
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
/** With a colon, these always mean a dependency. The rest may be prose: "After: 20 ms", "depends on the locale". */
const ALWAYS_DEPENDENCY = /^(?:depends|blocked)/i
const NONE = /^(?:(?:none|nothing|no|n\/a|nil)\b|[\s.–—[\]-]*$)/
const ASIDE = /\([^()]*\)|<!--[^<]*-->|\|.*|\. \p{L}{2}.*(?<!\d)/gu
const SEPARATOR = /[,;&+、]|\band\b/
const PLURAL = /^(task|step|phase|part|stage|item|milestone)s? /
const RANGE = /^(.{0,30}?\d[a-z]?) ?(?:[–—-]|\.{2,3}|…| to | through ) ?((?:[a-z]{1,9}[ -]?)?#?\d[\d.]*[a-z]?)$/
/** The names in all dependencies of a plan. Any more are reported as unknown. */
const MAX_DEPENDENCY_NAMES = 5000

/** Reads the dependency that begins a line. Its names may continue on the next line, or in bullets below. */
export function dependencyAt(line: Line): ReadonlyArray<WrittenDependency> {
  const [, keyword, colon, rest = ""] = ON_A_LINE.exec(withPlainWordSpaces(line.content)) ?? []
  if (!keyword) return []
  const names = /,\s*$/.test(rest) ? paragraphAt(line, rest).text : rest.trim()
  const isName = (next: Line): boolean =>
    !!next.prefix.bullet && next.prefix.length > line.prefix.length && !matchBox(next) && !isField(next.content)
  const bullets = names ? [] : linesAfter(line, isName).map(({ content }) => content)
  return readNames(keyword, colon, names || bullets.join(", "))
}

export function dependenciesInText(text: string): ReadonlyArray<WrittenDependency> {
  return [...withPlainWordSpaces(text.slice(0, MAX_CHARACTERS)).matchAll(IN_A_TEXT)].flatMap(
    ([, keyword = "", colon, names = ""]) => readNames(keyword, colon, names),
  )
}

/** Returns one dependency, or none if the words are only prose. */
function readNames(keyword: string, colon: string | undefined, written: string): ReadonlyArray<WrittenDependency> {
  const text = comparable(written.slice(0, MAX_CHARACTERS))
  if (NONE.test(text)) return []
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
  return isMeant && names.length > 0 ? [{ text, names }] : []
}

function isLabel(name: string): boolean {
  return labelOf(name)?.rest === ""
}

/** The two ends of a name such as "t001-t003" or "task 1 to 3". */
function endsOfRange(name: string): ReadonlyArray<string> | undefined {
  const [, first, last] = RANGE.exec(name) ?? []
  if (!first || !last || !isLabel(first) || !isLabel(last)) return undefined
  return [first, labelOf(last)?.word ? last : first.replace(/#?\d.*/, "") + last]
}

// From names to boxes.

export interface Dependency extends WrittenDependency {
  readonly line: number
  /** The position of the box that has the dependency. With `headings`, a heading has it, and this is its first box. */
  readonly box: number
  readonly headings?: ReadonlyArray<string>
}

type Boxes = ReadonlyArray<FileItem>

/** What a name can mean: a box, or a heading with the boxes under it. */
interface Referent {
  readonly isHeading: boolean
  readonly first: number
  last: number
  readonly parent: number | undefined
  /** The headings above it, as one text. */
  readonly section: string
  readonly titles: ReadonlyArray<string>
  readonly word: string | undefined
  readonly number: string | undefined
  /** Another label of the plan has the same word. */
  isInSeries?: boolean
}

type Referents = ReadonlyArray<Referent>

/** The boxes with this label, or under the heading with this label or title, with their sub-steps. */
export function boxesNamed(boxes: Boxes, name: string): Boxes {
  const named = new Set(find(referentsIn(boxes), comparable(name)).flatMap(({ first, last }) => between(first, last)))
  return boxes.filter((_, position) => lineage(boxes, position).some((other) => named.has(other)))
}

/** Adds the dependencies to `after`, and names the lines of those that mean no box or are part of a circle. */
export function withDependencies(
  boxes: Boxes,
  dependencies: ReadonlyArray<Dependency>,
): { readonly items: Boxes; readonly skipped: ReadonlyArray<Skipped> } {
  if (dependencies.length === 0) return { items: boxes, skipped: [] }
  const referents = referentsIn(boxes)
  let namesLeft = MAX_DEPENDENCY_NAMES
  const links = dependencies.flatMap((dependency) => {
    const owner = ownerOf(referents, dependency)
    if (!owner) return []
    const isOneTitle = !labelOf(dependency.text) && referents.some(({ titles }) => titles.includes(dependency.text))
    const found = [...new Set(isOneTitle ? [dependency.text] : dependency.names)].map((name) =>
      namesLeft-- > 0 ? resolve(boxes, referents, name, owner) : [],
    )
    const awaited = outermost(boxes, found.flat())
    return { line: dependency.line, owner, awaited, hasUnknown: found.some((some) => some.length === 0) }
  })

  const after = boxes.map((box) => new Set(box.after))
  for (const [owner, own] of Map.groupBy(links, (link) => link.owner)) {
    const awaited = new Set(own.flatMap((link) => link.awaited))
    for (const position of outermost(boxes, between(owner.first, owner.last)))
      for (const other of awaited) after[position]?.add(other)
  }
  const items = boxes.map((box, at) => (after[at]?.size ? { ...box, after: [...after[at]] } : box))

  const needs = needsOf(items)
  const skipped: Array<Skipped> = []
  for (const { line, owner, awaited, hasUnknown } of links) {
    const waiting = bitsOf(between(owner.first, lastDescendant(boxes, owner.last)))
    if (hasUnknown) skipped.push({ line, reason: "unknownDependency" })
    if (awaited.some((other) => (needs[other] ?? 0n) & waiting)) skipped.push({ line, reason: "circularDependency" })
  }
  return { items, skipped }
}

function referentsIn(boxes: Boxes): Referents {
  const all: Array<Referent> = []
  const referent = (text: string, first: number, above: ReadonlyArray<string>, box?: FileItem): Referent => {
    const title = comparable(text)
    const label = labelOf(text)
    const titles = [title, withoutLabel(title).replace(/^[–—-] /, "")]
    const place = { isHeading: !box, first, last: first, parent: box?.parent, section: above.join("\n") }
    return { ...place, titles, word: label?.word, number: label?.number }
  }
  let open: Referents = []
  for (const [position, box] of boxes.entries()) {
    const earlier = boxes[position - 1]?.headings ?? []
    const firstNew = box.headings.findIndex((title, depth) => title !== earlier[depth])
    const kept = firstNew === -1 ? box.headings.length : firstNew
    const added = box.headings
      .slice(kept)
      .map((title, at) => referent(title, position, box.headings.slice(0, kept + at)))
    open = [...open.slice(0, kept), ...added]
    for (const heading of open) heading.last = position
    const own = referent(box.content, position, box.headings, box)
    const hasSecondLabel = box.ordinal !== undefined && (own.word !== "" || own.number !== `${box.ordinal}`)
    const byOrdinal = hasSecondLabel ? [{ ...own, word: "", number: `${box.ordinal}` }] : []
    all.push(...added, ...(own.number ? [own, ...byOrdinal] : [...byOrdinal, own]))
  }
  const repeated = repeatedWords(all)
  for (const one of all) one.isInSeries = repeated.has(one.word)
  return all
}

function repeatedWords(referents: Referents): ReadonlySet<Referent["word"]> {
  const byWord = [...Map.groupBy(referents, ({ word }) => word)]
  return new Set(byWord.filter(([, equal]) => equal.length > 1).map(([word]) => word))
}

function ownerOf(referents: Referents, { box, headings }: Dependency): Referent | undefined {
  const here = referents.filter(({ first }) => first === box)
  if (!headings) return here.find(({ isHeading }) => !isHeading)
  const section = headings.slice(0, -1).join("\n")
  const title = comparable(headings.at(-1) ?? "")
  return here.find((one) => one.isHeading && one.section === section && one.titles[0] === title)
}

/** The boxes that one name of a dependency means. A label that is used several times means its last use above. */
function resolve(boxes: Boxes, referents: Referents, name: string, owner: Referent): ReadonlyArray<number> {
  const nearest = (text: string): Referent | undefined => {
    const found = find(referents, text, owner)
    return found.findLast(({ first }) => first < owner.first) ?? found[0]
  }
  const whole = nearest(name)
  const label = labelOf(name)
  // Words may follow a label, as in "Task 2: the model", but "2 servers" has none.
  const leading = label && (label.word || /^\S+[.:)] /.test(name)) ? [`${label.word}${label.number}`] : []
  const ends = whole ? [whole] : (endsOfRange(name) ?? leading).map(nearest)
  if (ends.length === 0 || !ends.every((end) => end !== undefined)) return []
  const first = Math.min(...ends.map((end) => end.first))
  const last = Math.max(...ends.map((end) => end.last))
  // The range 1.2 to 2.1 passes over box 2. Leave that box out, since it would also bring in 2.2.
  const enclosing = ends.some((end) => end.isHeading) ? [] : lineage(boxes, last).slice(1)
  return between(first, last).filter((position) => position === first || !enclosing.includes(position))
}

/**
 * Finds what a name refers to. If several boxes or headings have its number, we prefer the word that was written, then
 * the kind and surroundings of `owner`, and then a label that is not repeated.
 */
function find(referents: Referents, name: string, owner?: Referent): Referents {
  const label = labelOf(name)
  const fits = (one: Referent): boolean => {
    // "3" is `T003` among its kind, but never a lone "S3 upload".
    if (!label?.word) return one.word === "" || one.isHeading || one.isInSeries === true
    if (one.word === label.word || (label.word === "task" && one.word === "t")) return true
    // "Phase 2" may be the heading "2. Routes", and "Task 2" the box "2. Add the route", but `T002` is neither.
    return one.word === "" && (one.isHeading ? /^\w{4}/ : /^(?:task|step|item)$/).test(label.word)
  }
  const isInside = (one: Referent): boolean =>
    owner?.isHeading === true && one !== owner && one.first >= owner.first && one.last <= owner.last
  const isNamed = (one: Referent): boolean =>
    label?.rest === "" ? one.number === label.number && fits(one) : one.titles.includes(name)
  const candidates = referents.filter((one) => isNamed(one) && !isInside(one))
  const repeated = repeatedWords(candidates)
  const preferences: ReadonlyArray<(one: Referent) => boolean> = [
    (one) => one.word === label?.word && one.word !== "",
    (one) => one.first !== owner?.first,
    (one) => one.word === owner?.word && one.isHeading === owner?.isHeading,
    (one) => one.section === owner?.section,
    (one) => one.parent === owner?.parent,
    (one) => one.parent === undefined,
    (one) => !repeated.has(one.word),
    (one) => one.word === "",
    (one) => label?.rest === "" && !one.isHeading,
  ]
  return preferences.reduce((found, isPreferred) => {
    const preferred = found.filter(isPreferred)
    return preferred.length > 0 ? preferred : found
  }, candidates)
}

/** Returns a bit set for each box: itself, and every box that must be done first through `after` or sub-steps. */
function needsOf(boxes: Boxes): ReadonlyArray<bigint> {
  const needs = boxes.map((_, position) => {
    const awaited = lineage(boxes, position).flatMap((other) => boxes[other]?.after ?? [])
    return bitsOf([...awaited, ...between(position, lastDescendant(boxes, position))])
  })
  for (const via of needs.keys()) {
    const bit = bitsOf([via])
    for (const [position, own] of needs.entries()) if (own & bit) needs[position] = own | (needs[via] ?? 0n)
  }
  return needs
}

function bitsOf(positions: ReadonlyArray<number>): bigint {
  return positions.reduce((bits, position) => bits | (1n << BigInt(position)), 0n)
}

/** A sub-step waits with its parent, and is waited for with it, so it needs no link of its own. */
function outermost(boxes: Boxes, positions: ReadonlyArray<number>): ReadonlyArray<number> {
  const all = new Set(positions)
  return [...all].filter((position) => !all.has(boxes[position]?.parent ?? -1))
}

/** A box, and those that it is a sub-step of. */
function lineage(boxes: Boxes, position: number): ReadonlyArray<number> {
  const parent = boxes[position]?.parent
  return parent === undefined ? [position] : [position, ...lineage(boxes, parent)]
}

function lastDescendant(boxes: Boxes, position: number): number {
  let last = position
  while ((boxes[last + 1]?.parent ?? -1) >= position) last++
  return last
}

function between(first: number, last: number): ReadonlyArray<number> {
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset)
}
