// Ticking a box in a file that belongs to someone else: everything but the box's character stays.
import type { FileItem } from "../list/file-item.ts"
import { applySplices, type Splice } from "./splices.ts"

export function tickOf({ ticked: was, offset, mark }: FileItem, ticked: boolean): ReadonlyArray<Splice> {
  return was === ticked ? [] : [{ start: offset, end: offset + mark.length, text: ticked ? "x" : " " }]
}

/** The box must have been read from this very source. */
export function setBox(source: string, box: FileItem, ticked: boolean): string {
  return applySplices(source, tickOf(box, ticked))
}
