// How two versions of a plan differ, and what is kept of an edit that may have been the model's.
import { diffArrays } from "diff"
import * as Result from "effect/Result"
import { addressesOf, pairAddresses } from "#core/list/identity"
import type { FileItem } from "#core/list/item"
import { comparableOf } from "#core/list/plain"
import { readPlan } from "#core/markdown/read"
import { type Box, HELD, mayChange } from "./plan.ts"

type Boxes = ReadonlyArray<FileItem>

/** Two plans that differ in more lines than this have nothing in common that is worth finding. */
const MOST_EDITS = 2000

/** Maps each present box to the earlier box that it is, if it is one. */
export function matchBoxes<A extends FileItem>(earlier: ReadonlyArray<A>, present: Boxes): Map<FileItem, A> {
  // Without this, an open box would be taken for any other open box that comes to stand in its place.
  const places = (boxes: Boxes) => addressesOf(boxes).map((place) => ({ ...place, isOpen: false }))
  const positions = pairAddresses(places(earlier), places(present))
  return new Map(
    present.flatMap((box, at) => {
      const old = earlier[positions[at] ?? -1]
      return old ? [[box, old] as const] : []
    }),
  )
}

/** Words may have been added at its end, as agents add a commit's id. Any other rewording may ask for less. */
export function keepsWording(box: FileItem, earlier: FileItem): boolean {
  return wordsOf(box).startsWith(wordsOf(earlier))
}

/** Returns a box's words between spaces, without what decorates a finished item, such as an emoji. */
export function wordsOf(box: FileItem): string {
  return ` ${comparableOf(box)} `.replace(/[^\p{L}\p{N}]+/gu, " ")
}

/** Returns an id for each present box: the one that it had, or a new one from `nextId` on. */
export function idsOf(earlier: ReadonlyArray<Box>, present: Boxes, nextId: number): ReadonlyArray<number> {
  const pairs = matchBoxes(earlier, present)
  return present.map((box, position) => pairs.get(box)?.id ?? nextId + position)
}

/** Returns the key of everything in a plan that can be held. The keys that an edit adds are those to hold. */
export function holdable(boxes: Boxes, ids: ReadonlyArray<number>): ReadonlyArray<string> {
  return boxes.flatMap((box, position) => {
    const id = ids[position] ?? position
    const cancellation = box.status === "cancelled" ? [HELD.cancellation(id)] : []
    const patterns = mayChange(box).map((pattern) => HELD.mayChange(id, pattern))
    return [HELD.box(id), ...cancellation, ...box.checks.map(HELD.check), ...patterns]
  })
}

/**
 * Returns `known` with the lines that `found` adds and the boxes that it cancels. Everything else is as in `known`: lost
 * text, ticks and changed lines. Additions that would hide a box or a check, such as an open comment, are dropped too.
 */
export function keepAdditions(known: string, found: string, isWanted: (line: string) => boolean = () => true): string {
  const knownBoxes = boxesOf(known)
  const foundLines = found.trim() === "" ? [] : linesOf(found.trimEnd())
  const ending = /(?<![\r\n])[\r\n]*$/.exec(known)?.[0] ?? ""
  const lines = linesOf(known.slice(0, known.length - ending.length))
  for (const [box, old] of matchBoxes(knownBoxes, boxesOf(found))) {
    const line = foundLines[box.line - 1] ?? ""
    const isCancelled = box.status === "cancelled" && !old.ticked && keepsWording(box, old)
    if (isCancelled && isWanted(line)) lines[old.line - 1] = line
  }
  const lineEnd = /\r\n?|\n/.exec(known)?.[0] ?? "\n"
  const merged = withAddedLines(lines, foundLines, isWanted).join(lineEnd) + ending
  return asksNoLess(knownBoxes, boxesOf(merged)) ? merged : known
}

function withAddedLines(known: string[], found: string[], isWanted: (line: string) => boolean): Array<string> {
  const parts = diffArrays(known.map(unticked), found.map(unticked), { maxEditLength: MOST_EDITS })
  if (!parts) return known
  const lost = new Set(parts.flatMap(({ removed, value }) => (removed ? value : [])))
  const result: Array<string> = []
  const position = { known: 0, found: 0 }
  for (const [at, { added, removed, count }] of parts.entries()) {
    if (added) {
      // A line is not new if it was moved, or if it stands in the place of a removed line of its kind.
      const removedKinds = parts[at - 1]?.removed ? (parts[at - 1]?.value.map(kindOf) ?? []) : []
      // A line that was added under a box must not end up under the removed box that followed it.
      let linesAfter = removedKinds.includes("box") ? removedKinds.length - removedKinds.indexOf("box") : 0
      for (const line of found.slice(position.found, position.found + count)) {
        const replaced = removedKinds.indexOf(kindOf(line))
        if (kindOf(line) === "box") linesAfter = 0
        if (replaced >= 0) removedKinds.splice(replaced, 1)
        else if (isWanted(line) && !lost.has(unticked(line))) result.splice(result.length - linesAfter, 0, line)
      }
    } else result.push(...known.slice(position.known, position.known + count))
    if (!added) position.known += count
    if (!removed) position.found += count
  }
  return result
}

/** Returns `copy` with the edit that leads from `before` to `after`, or undefined if it does not fit. */
export function withEditOf(before: string, after: string, copy: string): string | undefined {
  const lines = linesOf(copy).map((line) => [line])
  // For each line of `before`, its place in the copy, or -1 if the copy has lost it.
  let next = 0
  const places = diffArrays(linesOf(before).map(unticked), linesOf(copy).map(unticked)).flatMap(
    ({ added, removed, value }) => {
      const found = value.map(() => (removed ? -1 : next++))
      return added ? [] : found
    },
  )
  let at = 0
  for (const { added, removed, value } of diffArrays(linesOf(before), linesOf(after))) {
    const touched = places.slice(at, at + (added ? 1 : value.length))
    if ((added || removed) && touched.includes(-1)) return undefined
    if (removed) for (const place of touched) lines[place]?.pop()
    // New lines go before the next old one, and so below a question that only the copy has.
    if (!added) at += value.length
    else if (touched[0] === undefined) lines.push(value)
    else lines[touched[0]]?.unshift(...value)
  }
  return lines.flat().join(/\r\n?|\n/.exec(copy)?.[0] ?? "\n")
}

function unticked(line: string): string {
  return line.replace(/\[[ xX]?\]/, "[ ]").trimEnd()
}

function kindOf(line: string): string {
  return /\[.?\]/.test(line) ? "box" : (/\w+(?=[*_]*:)/.exec(line)?.[0].toLowerCase() ?? (line.trim() && "text"))
}

function asksNoLess(earlier: Boxes, present: Boxes): boolean {
  const kept = [...matchBoxes(earlier, present)].filter(([box, old]) => {
    const staysRequired = old.optional || !box.optional
    const keepsParent = (earlier[old.parent ?? -1] === undefined) === (present[box.parent ?? -1] === undefined)
    return staysRequired && keepsParent && keepsWording(box, old) && old.checks.every((one) => box.checks.includes(one))
  })
  return kept.length === earlier.length
}

export function boxesOf(source: string): Boxes {
  return Result.getOrUndefined(readPlan(source))?.items ?? []
}

function linesOf(source: string): Array<string> {
  return source.split(/\r\n?|\n/)
}
