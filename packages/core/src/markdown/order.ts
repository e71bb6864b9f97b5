// Which boxes a name means, and from that which boxes wait for which. Boxes are given by their positions.
import type { FileItem, Skipped } from "../list/file-item.ts"
import { labelOf, withoutLabel } from "../list/label.ts"
import { comparable } from "../list/plain.ts"
import { endsOfRange, type WrittenDependency } from "./dependency.ts"
import { MAX_DEPENDENCY_NAMES } from "./limits.ts"

export interface Dependency extends WrittenDependency {
  readonly line: number
  /** The box that it is written for or, with `headings`, the first box under the heading that it is written for. */
  readonly box: number
  readonly headings?: ReadonlyArray<string>
}

type Boxes = ReadonlyArray<FileItem>

/** A box, or a heading with the boxes under it. */
interface Target {
  readonly isHeading: boolean
  readonly first: number
  last: number
  readonly parent: number | undefined
  /** The headings above it, as one text. */
  readonly section: string
  readonly titles: ReadonlyArray<string>
  readonly word: string | undefined
  readonly number: string | undefined
}

interface Targets {
  readonly all: ReadonlyArray<Target>
  readonly byNumber: ReadonlyMap<string | undefined, ReadonlyArray<Target>>
  readonly repeatedWords: ReadonlySet<Target["word"]>
  readonly byTitle: ReadonlyMap<string, ReadonlyArray<Target>>
}

/** The boxes with this label, or under the heading with this label or title, with their sub-steps. */
export function boxesNamed(boxes: Boxes, name: string): Boxes {
  const named = new Set(find(targetsIn(boxes), comparable(name)).flatMap(({ first, last }) => between(first, last)))
  return boxes.filter((_, position) => lineage(boxes, position).some((other) => named.has(other)))
}

/** Adds the dependencies to `after`, and names the lines of those that mean no box or are part of a circle. */
export function withDependencies(
  boxes: Boxes,
  dependencies: ReadonlyArray<Dependency>,
): { readonly items: Boxes; readonly skipped: ReadonlyArray<Skipped> } {
  if (dependencies.length === 0) return { items: boxes, skipped: [] }
  const targets = targetsIn(boxes)
  let namesLeft = MAX_DEPENDENCY_NAMES
  const links = dependencies.flatMap((dependency) => {
    const owner = ownerOf(targets, dependency)
    if (!owner) return []
    const isOneTitle = targets.byTitle.has(dependency.text) && !labelOf(dependency.text)
    const found = [...new Set(isOneTitle ? [dependency.text] : dependency.names)].map((name) =>
      namesLeft-- > 0 ? resolve(boxes, targets, name, owner) : [],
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
  const skipped = links.flatMap(({ line, owner, awaited, hasUnknown }): Array<Skipped> => {
    const waiting = bitsOf(between(owner.first, lastDescendant(boxes, owner.last)))
    const isCircular = awaited.some((other) => ((needs[other] ?? 0n) & waiting) !== 0n)
    return [
      ...(hasUnknown ? [{ line, reason: "unknownDependency" } as const] : []),
      ...(isCircular ? [{ line, reason: "circularDependency" } as const] : []),
    ]
  })
  return { items, skipped }
}

function targetsIn(boxes: Boxes): Targets {
  const all: Array<Target> = []
  const target = (text: string, first: number, above: ReadonlyArray<string>, box?: FileItem): Target => {
    const title = comparable(text)
    const label = labelOf(text)
    const titles = [title, withoutLabel(title).replace(/^[–—-] /, "")]
    const place = { isHeading: !box, first, last: first, parent: box?.parent, section: above.join("\n") }
    return { ...place, titles, word: label?.word, number: label?.number }
  }
  let open: ReadonlyArray<Target> = []
  for (const [position, box] of boxes.entries()) {
    const earlier = boxes[position - 1]?.headings ?? []
    const firstNew = box.headings.findIndex((title, depth) => title !== earlier[depth])
    const kept = firstNew === -1 ? box.headings.length : firstNew
    const added = box.headings.slice(kept).map((title, at) => target(title, position, box.headings.slice(0, kept + at)))
    open = [...open.slice(0, kept), ...added]
    for (const heading of open) heading.last = position
    const own = target(box.content, position, box.headings, box)
    const byOrdinal = box.ordinal === undefined ? [] : [{ ...own, word: "", number: `${box.ordinal}` }]
    all.push(...added, ...(own.number ? [own, ...byOrdinal] : [...byOrdinal, own]))
  }
  const byTitle = new Map<string, Array<Target>>()
  for (const one of all) for (const title of one.titles) byTitle.set(title, [...(byTitle.get(title) ?? []), one])
  return { all, byNumber: Map.groupBy(all, ({ number }) => number), byTitle, repeatedWords: repeatedWordsOf(all) }
}

function repeatedWordsOf(targets: ReadonlyArray<Target>): Targets["repeatedWords"] {
  const byWord = [...Map.groupBy(targets, ({ word }) => word)]
  return new Set(byWord.filter(([, equal]) => equal.length > 1).map(([word]) => word))
}

function ownerOf({ all }: Targets, { box, headings }: Dependency): Target | undefined {
  const here = all.filter(({ first }) => first === box)
  if (!headings) return here.find(({ isHeading }) => !isHeading)
  const section = headings.slice(0, -1).join("\n")
  const title = comparable(headings.at(-1) ?? "")
  return here.find((one) => one.isHeading && one.section === section && one.titles[0] === title)
}

/** The boxes that one name of a dependency means. A label that is used several times means its last use above. */
function resolve(boxes: Boxes, targets: Targets, name: string, owner: Target): ReadonlyArray<number> {
  const nearest = (text: string): Target | undefined => {
    const found = find(targets, text, owner)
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
  // The range 1.2 to 2.1 passes over the box 2, which stands for more than that.
  const enclosing = ends.some((end) => end.isHeading) ? [] : lineage(boxes, last).slice(1)
  return between(first, last).filter((position) => position === first || !enclosing.includes(position))
}

/**
 * What a name means, seen from `owner`. Where several things have its number, the preferences narrow them down: to the
 * word that was written, to the owner's own kind and surroundings, and then to a label that is not repeated.
 */
function find({ byNumber, byTitle, repeatedWords }: Targets, name: string, owner?: Target): ReadonlyArray<Target> {
  const label = labelOf(name)
  const fits = (one: Target): boolean => {
    // "3" is `T003` among its kind, but never a lone "S3 upload".
    if (!label?.word) return one.word === "" || one.isHeading || repeatedWords.has(one.word)
    if (one.word === label.word || (label.word === "task" && one.word === "t")) return true
    // "Phase 2" may be the heading "2. Routes", and "Task 2" the box "2. Add the route", but `T002` is neither.
    return one.word === "" && (one.isHeading ? /^\w{4}/ : /^(?:task|step|item)$/).test(label.word)
  }
  const isInside = (one: Target): boolean =>
    owner?.isHeading === true && one !== owner && one.first >= owner.first && one.last <= owner.last
  const named = label?.rest === "" ? byNumber.get(label.number)?.filter(fits) : byTitle.get(name)
  const candidates = named?.filter((one) => !isInside(one)) ?? []
  const repeated = repeatedWordsOf(candidates)
  const preferences: ReadonlyArray<(one: Target) => boolean> = [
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

/** For each box, as bits: itself and all that must be done before it, by way of `after` and sub-steps. */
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
