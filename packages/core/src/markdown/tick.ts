// Ticking a box in a file that belongs to someone else: everything but the box's character stays.
import type { FileItem } from "../list/file-item.ts"

/** The box must have been read from this very source. */
export function setBox(source: string, box: FileItem, ticked: boolean): string {
  if (box.ticked === ticked) return source
  return source.slice(0, box.offset) + (ticked ? "x" : " ") + source.slice(box.offset + box.mark.length)
}
