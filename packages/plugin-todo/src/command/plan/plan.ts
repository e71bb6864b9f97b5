// A plan as `verify` and `run` read it, and what became of its boxes since an earlier reading.
import * as Effect from "effect/Effect"
import type * as Result from "effect/Result"
import { type Checklist, readChecklist } from "#core/files/checklist-file"
import type { FileItem } from "#core/list/file-item"
import { type Place, pairPlaces, placesOf } from "#core/list/identity"
import { comparableOf } from "#core/list/plain"
import type { FileProblem } from "#core/markdown/limits"
import { explainFile } from "#core/text/files"
import { skippedPhrases } from "#core/text/skipped"
import { CommandError } from "../error.ts"

export type Boxes = ReadonlyArray<FileItem>

export const NOTHING_PROVED =
  "The plan names no checks, so nothing was proved. --verify COMMAND gives one to every item."

export function loadPlan(file: string): Effect.Effect<Checklist, CommandError> {
  return Effect.suspend(() => orExplain(file, readChecklist(file)))
}

export function orExplain<A>(file: string, result: Result.Result<A, FileProblem>): Effect.Effect<A, CommandError> {
  return Effect.mapError(
    Effect.fromResult(result),
    (problem) => new CommandError({ message: explainFile(file, problem) }),
  )
}

export function skippedWarnings(file: string, { skipped }: Checklist): ReadonlyArray<string> {
  return skippedPhrases(skipped).map((phrase) => `Passed over in ${file}, ${phrase}.`)
}

/** A box, and those that it is a sub-step of, the nearest first. */
export function lineage(boxes: Boxes, box: FileItem): Boxes {
  const parent = boxes[box.parent ?? -1]
  return parent ? [box, ...lineage(boxes, parent)] : [box]
}

export function isRequired(boxes: Boxes, box: FileItem): boolean {
  return lineage(boxes, box).every(({ optional, status }) => !optional && status !== "cancelled")
}

/** With those that every item has. The check of a box that need not be ticked counts only once it is. */
export function checksOf(boxes: Boxes, box: FileItem, common: ReadonlyArray<string>): ReadonlyArray<string> {
  return box.ticked || isRequired(boxes, box) ? [...box.checks, ...common] : []
}

/** The present box of each earlier one that still has one. */
export function counterparts(earlier: Boxes, present: Boxes): ReadonlyMap<FileItem, FileItem> {
  // An open box is otherwise taken for any other that comes to stand in its place.
  const places = (boxes: Boxes): ReadonlyArray<Place> => placesOf(boxes).map((place) => ({ ...place, isOpen: false }))
  const positions = pairPlaces(places(earlier), places(present))
  return new Map(
    present.flatMap((box, at) => {
      const old = earlier[positions[at] ?? -1]
      return old ? [[old, box] as const] : []
    }),
  )
}

/** Words may have been added at its end, as agents add a commit's id. Any other rewording may ask for less. */
export function stillSays(box: FileItem | undefined, earlier: FileItem): box is FileItem {
  return box !== undefined && wordsOf(box).startsWith(wordsOf(earlier))
}

/** Without what decorates a finished item, such as a strike through it or an emoji. */
const wordsOf = (box: FileItem): string => ` ${comparableOf(box)} `.replace(/[^\p{L}\p{N}]+/gu, " ")
