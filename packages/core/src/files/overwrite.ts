// Changing a file that an editor may save at any moment. No lock is shared with it, so all is worked out beforehand, and
// nothing lies between the last look at the file and the write. The file keeps its inode, and so its owner and links.
import { closeSync, ftruncateSync, openSync, readSync, writeSync } from "node:fs"

/** Gives false, and writes nothing, unless the file still holds `before`. Throws the system's errors. */
export function overwrite(path: string, before: Buffer, after: Buffer): boolean {
  const spans = differences(before, after)
  const found = Buffer.alloc(before.length + 1)
  const file = openSync(path, "r+")
  try {
    const length = readSync(file, found, 0, found.length, 0)
    if (before.compare(found, 0, length) !== 0) return false
    if (after.length > before.length) grow(file, before.length, after)
    for (const [start, end] of spans) writeSync(file, after, start, end - start, start)
    if (after.length < before.length) ftruncateSync(file, after.length)
    return true
  } finally {
    closeSync(file)
  }
}

/** Ticks are single bytes, so that one which another process makes at this moment is kept. Else it is all that moves. */
function differences(before: Buffer, after: Buffer): ReadonlyArray<readonly [number, number]> {
  const shared = Math.min(before.length, after.length)
  const spans: Array<readonly [number, number]> = []
  for (let at = 0; at < shared; at++) {
    if (before[at] === after[at]) continue
    if (before.length !== after.length) return [[at, shared]]
    spans.push([at, at + 1])
  }
  return spans
}

/** The new end is written first, so that a full disk stops the write before any text has moved. */
function grow(file: number, length: number, after: Buffer): void {
  try {
    for (let end = length; end < after.length; ) end += writeSync(file, after, end, after.length - end, end)
  } catch (error) {
    ftruncateSync(file, length)
    throw error
  }
}
