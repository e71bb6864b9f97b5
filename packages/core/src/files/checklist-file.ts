// Reads a checklist from disk, within limits, and changes it in place. An editor may save the file at any moment and
// shares no lock with us, so we compare the file once more right before the write. It keeps its inode, owner and links.

import { closeSync, fstatSync, ftruncateSync, openSync, readFileSync, readSync, statSync, writeSync } from "node:fs"
import * as Result from "effect/Result"
import { type FileProblem, MAX_BYTES } from "../markdown/limits.ts"
import { type Plan, readPlan } from "../markdown/plan.ts"
import { applySplices, tickOf } from "../markdown/splices.ts"

export interface Checklist extends Plan {
  readonly bytes: Buffer
  readonly source: string
  /** When these bytes were first found in the file, by `performance.now()`. Absent if we wrote them. */
  readonly foundAt?: number
}

/** Returns `known` itself if the file still has its bytes. Comparing times and sizes would miss a quick second tick. */
export function readChecklist(path: string, known?: Checklist): Result.Result<Checklist, FileProblem> {
  const read = Result.try({
    try: (): Buffer | FileProblem => {
      const stats = statSync(path)
      if (!stats.isFile()) return { kind: "notAFile" }
      return stats.size > MAX_BYTES ? { kind: "tooLarge" } : readFileSync(path)
    },
    catch: (error): FileProblem => {
      const code = codeOf(error)
      return code === "ENOENT" || code === "ENOTDIR" ? { kind: "missing" } : { kind: "unreadable", code }
    },
  })
  return Result.flatMap(read, (bytes) => {
    if (!Buffer.isBuffer(bytes)) return Result.fail(bytes)
    return known?.bytes.equals(bytes) ? Result.succeed(known) : parse(bytes)
  })
}

/** Ticks or unticks each box as `ticks` says, unless the file has changed since it was read. */
export function writeTicks(
  path: string,
  checklist: Checklist,
  ticks: ReadonlyArray<boolean>,
): Result.Result<void, FileProblem> {
  return writeSource(path, checklist, withTicks(checklist, ticks))
}

function withTicks({ items, source }: Checklist, ticks: ReadonlyArray<boolean>): string {
  const splices = items.flatMap((box, at) => tickOf(box, ticks[at] ?? box.ticked))
  return applySplices(source, splices)
}

export function writeSource(path: string, read: Checklist, source: string): Result.Result<void, FileProblem> {
  const written = Result.try({
    try: () => overwrite(path, read.bytes, Buffer.from(source)),
    catch: (error): FileProblem => ({ kind: "unwritable", code: codeOf(error) }),
  })
  return Result.flatMap(written, (kind) => (kind === "written" ? Result.void : Result.fail({ kind })))
}

function parse(bytes: Buffer): Result.Result<Checklist, FileProblem> {
  const source = decodeChecklist(bytes)
  if (source === undefined || source.includes("\0")) return Result.fail({ kind: "notUTF8" })
  return Result.map(readPlan(source), (plan) => ({ ...plan, bytes, source, foundAt: performance.now() }))
}

/** Returns undefined unless it is UTF-8. A byte order mark is kept, so that encoding the text gives the same bytes. */
export function decodeChecklist(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes)
  } catch {
    return undefined
  }
}

export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? String(error)
}

type ByteRange = readonly [start: number, end: number]

/**
 * Returns `busy` if the file no longer holds `before`, and `collided` if another program saved it during the write.
 * Throws the system's errors.
 */
export function overwrite(path: string, before: Buffer, after: Buffer): "written" | "busy" | "collided" {
  const spans = differences(before, after)
  const file = openSync(path, "r+")
  try {
    if (!readWhole(file).equals(before)) return "busy"
    try {
      for (const span of spans) writeSpan(file, after, span)
    } catch (error) {
      // Restore the old content. That works even on a full disk, since it needs no new space.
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

/**
 * Returns single changed bytes, so that a tick which another process writes at this moment survives. If the length
 * changes, returns everything from the first difference on.
 */
function differences(before: Buffer, after: Buffer): ReadonlyArray<ByteRange> {
  const spans: Array<ByteRange> = []
  for (let at = 0; at < after.length; at++) {
    if (before[at] === after[at]) continue
    if (before.length !== after.length) return [[at, after.length]]
    spans.push([at, at + 1])
  }
  return spans
}

/** Reads one byte more than the file's size, to notice text that has just been appended. */
function readWhole(file: number): Buffer {
  const bytes = Buffer.allocUnsafe(fstatSync(file).size + 1)
  return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, 0))
}

/**
 * This is normally one system call, so no reader sees half of it. On a full disk it falls short, and the next call
 * throws.
 */
function writeSpan(file: number, bytes: Buffer, [start, end]: ByteRange): void {
  for (let at = start; at < end; ) at += writeSync(file, bytes, at, end - at, at)
}
