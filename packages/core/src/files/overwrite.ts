// Changing a file that an editor may save at any moment. No lock is shared with it, so all is worked out beforehand, and
// nothing lies between the last look at the file and the write. The file keeps its inode, and so its owner and links.
import { closeSync, fstatSync, ftruncateSync, openSync, readSync, writeSync } from "node:fs"

type Span = readonly [start: number, end: number]

/** `busy` if the file no longer held `before`, and `collided` if it was saved during the write. Throws the system's errors. */
export function overwrite(path: string, before: Buffer, after: Buffer): "written" | "busy" | "collided" {
  const spans = differences(before, after)
  const file = openSync(path, "r+")
  try {
    if (!readWhole(file).equals(before)) return "busy"
    try {
      for (const span of spans) writeSpan(file, after, span)
    } catch (error) {
      // What was there needs no new room.
      for (const span of differences(after, before)) writeSpan(file, before, span)
      ftruncateSync(file, before.length)
      throw error
    }
    if (after.length < before.length) ftruncateSync(file, after.length)
    return readWhole(file).equals(after) ? "written" : "collided"
  } finally {
    closeSync(file)
  }
}

/** Single bytes, so that another process's tick at this moment is kept. If the length changes, all from the first on. */
function differences(before: Buffer, after: Buffer): ReadonlyArray<Span> {
  const spans: Array<Span> = []
  for (let at = 0; at < after.length; at++) {
    if (before[at] === after[at]) continue
    if (before.length !== after.length) return [[at, after.length]]
    spans.push([at, at + 1])
  }
  return spans
}

/** One byte more than the file's size, so that text which has just been appended shows. */
function readWhole(file: number): Buffer {
  const bytes = Buffer.allocUnsafe(fstatSync(file).size + 1)
  return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, 0))
}

/** One call of the system's as a rule, so that nobody finds half of it. A full disk cuts it short, and the next one throws. */
function writeSpan(file: number, bytes: Buffer, [start, end]: Span): void {
  for (let at = start; at < end; ) at += writeSync(file, bytes, at, end - at, at)
}
