// Ticking a box in a file that belongs to someone else: everything but the box's character stays.
import type { Box } from "./read.ts"

/** The box must have been read from this very source. */
export function setBox(source: string, box: Box, done: boolean): string {
  if (box.done === done) return source
  return source.slice(0, box.offset) + (done ? "x" : " ") + source.slice(box.offset + box.mark.length)
}
