// Matches a file's boxes from one read to the next: by headings and text, and otherwise by position. An unclear box
// stays unmatched, because a new item does less harm than a tick in the wrong box.
import type { FileItem } from "./item.ts"
import { comparableOf } from "./plain.ts"
import { same } from "./same.ts"
import { isAlike, pairUnambiguous, saysTheSame, withoutLabel } from "./wording.ts"

export interface BoxAddress {
  readonly content: string
  readonly headings: ReadonlyArray<string>
  /** The text of the box that this is a sub-step of. */
  readonly under: string | undefined
  readonly isOpen: boolean
}

type Addresses = ReadonlyArray<BoxAddress>
type Pair = readonly [box: BoxAddress, old: BoxAddress]
type Pairing = (old: Addresses, boxes: Addresses) => ReadonlyArray<Pair>

export function addressesOf(boxes: ReadonlyArray<FileItem>): Addresses {
  return boxes.map(({ content, headings, parent, ticked }) => ({
    content,
    headings,
    under: boxes[parent ?? -1]?.content,
    isOpen: !ticked,
  }))
}

/**
 * Returns each box's index in `[...earlier, ...absent]`, or undefined for a new box. Boxes in `absent` had left the
 * file, and match only if their headings, parent and text are unchanged.
 */
export function pairAddresses(
  earlier: Addresses,
  boxes: Addresses,
  absent: Addresses = [],
): ReadonlyArray<number | undefined> {
  const isAsBefore = (box: BoxAddress, at: number): boolean => same({ ...earlier[at], isOpen: box.isOpen }, box)
  if (earlier.length === boxes.length && boxes.every(isAsBefore)) return boxes.map((_, at) => at)

  const pairs = new Map<BoxAddress, BoxAddress>()
  const taken = new Set<BoxAddress>()
  const pass = (old: Addresses, later: Addresses, pair: Pairing): void => {
    const free = old.filter((address) => !taken.has(address))
    const unpaired = later.filter((box) => !pairs.has(box))
    if (free.length === 0 || unpaired.length === 0) return
    for (const [box, address] of pair(free, unpaired)) {
      pairs.set(box, address)
      taken.add(address)
    }
  }

  pass(onlyUnique(earlier, addressOf), onlyUnique(boxes, addressOf), byAddress)
  const addresses = new Set(earlier.map(addressOf))
  const returning = boxes.filter((box) => !addresses.has(addressOf(box)))
  pass(absent, returning, byAddress)
  for (const keyOf of [textOf, unlabelledOf, unlabelledInSection])
    pass(onlyUnique(earlier, keyOf), onlyUnique(boxes, keyOf), byKey(keyOf))

  // The remaining boxes have a repeated or a new text, so match them among those that follow the same matched box.
  const earlierRuns = runs(earlier, (address) => (taken.has(address) ? address : undefined))
  for (const [above, run] of runs(boxes, (box) => pairs.get(box)))
    for (const pair of [byAddress, inPlace, reworded]) pass(earlierRuns.get(above) ?? [], run, pair)
  for (const old of [earlier, absent]) pass(old, boxes, byAddress)

  const positions = new Map([...earlier, ...absent].map((address, position) => [address, position]))
  return boxes.map((box) => positions.get(pairs.get(box) ?? box))
}

const textOf = ({ content }: BoxAddress): string => content
const sectionOf = ({ headings }: BoxAddress): string => headings.join("\n")
/** Ignores a label such as "2.1", so that renumbering the boxes does not confuse them. */
const unlabelledOf = (address: BoxAddress): string => withoutLabel(comparableOf(address)) || address.content
const unlabelledInSection = (address: BoxAddress): string => `${sectionOf(address)}\0${unlabelledOf(address)}`
const addressOf = (address: BoxAddress): string => `${sectionOf(address)}\0${address.under ?? ""}\0${address.content}`

/** A box that was known under one heading still matches if that heading now has others above it. */
function isInSection(box: BoxAddress, { headings }: BoxAddress): boolean {
  return same(headings.length === 1 ? box.headings.slice(-1) : box.headings, headings)
}

/** Pairs boxes with equal keys. Boxes that share a key are paired in order, but only if their number is unchanged. */
function byKey(keyOf: (address: BoxAddress) => string): Pairing {
  return (old, boxes) => {
    const known = Map.groupBy(old, keyOf)
    return [...Map.groupBy(boxes, keyOf)].flatMap(([key, equal]) => zip(known.get(key) ?? [], equal))
  }
}

const byAddress = byKey(addressOf)

/**
 * Pairs boxes by position if each resembles the old one, as after a rewording or a renamed heading. If one open box
 * replaced one open box, treat it as reworded whatever it says.
 */
const inPlace: Pairing = (old, boxes) => {
  const pairs = zip(old, boxes)
  const fits = ([box, address]: Pair): boolean =>
    box.content === address.content ||
    (isInSection(box, address) && (isAlike(address, box) || (pairs.length === 1 && address.isOpen && box.isOpen)))
  return pairs.every(fits) ? pairs : []
}

/** Pairs reworded boxes by their words, for when neighbours were added or removed and positions no longer help. */
const reworded: Pairing = (old, boxes) =>
  pairUnambiguous(old, boxes, (address, box) => isInSection(box, address) && saysTheSame(address, box))

function zip(old: Addresses, boxes: Addresses): ReadonlyArray<Pair> {
  return old.length === boxes.length ? boxes.map((box, at) => [box, old[at] as BoxAddress]) : []
}

function onlyUnique(addresses: Addresses, keyOf: (address: BoxAddress) => string): Addresses {
  return [...Map.groupBy(addresses, keyOf).values()].flatMap((equal) => (equal.length === 1 ? equal : []))
}

/** Groups boxes by the nearest matched box above them. */
function runs(
  addresses: Addresses,
  earlierOf: (address: BoxAddress) => BoxAddress | undefined,
): ReadonlyMap<BoxAddress | undefined, Addresses> {
  let above: BoxAddress | undefined
  return Map.groupBy(addresses, (address) => {
    above = earlierOf(address) ?? above
    return above
  })
}
