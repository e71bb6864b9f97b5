// A checklist on disk: reading it within limits, and ticking its boxes in place.
import { closeSync, openSync, readFileSync, statSync, writeFileSync, writeSync } from "node:fs"
import * as Result from "effect/Result"
import { type FileProblem, MAX_BYTES } from "../markdown/limits.ts"
import { type Plan, readPlan } from "../markdown/plan.ts"
import { setBox } from "../markdown/tick.ts"

export interface Checklist extends Plan {
  readonly bytes: Buffer
  readonly source: string
}

/** If the file has the bytes of `known`, that is returned as it is. Times and sizes would miss a quick second tick. */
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

/** Makes each box as `ticks` has it. The checklist must have been read just now, with nothing awaited since. */
export function writeTicks(
  path: string,
  checklist: Checklist,
  ticks: ReadonlyArray<boolean>,
): Result.Result<void, FileProblem> {
  // From the last box to the first, since filling "[]" moves what follows it.
  const source = checklist.items.reduceRight(
    (text, box, at) => setBox(text, box, ticks[at] ?? box.ticked),
    checklist.source,
  )
  return Result.try({
    try: () => overwrite(path, checklist.bytes, Buffer.from(source)),
    catch: (error) => ({ kind: "unwritable", code: codeOf(error) }),
  })
}

/** Only the bytes that differ are written, so that a tick which another process makes at this moment is kept. */
function overwrite(path: string, before: Buffer, after: Buffer): void {
  if (after.length !== before.length) {
    writeFileSync(path, after)
    return
  }
  const file = openSync(path, "r+")
  try {
    for (let at = 0; at < after.length; at++) if (after[at] !== before[at]) writeSync(file, after, at, 1, at)
  } finally {
    closeSync(file)
  }
}

function parse(bytes: Buffer): Result.Result<Checklist, FileProblem> {
  const source = decodeChecklist(bytes)
  if (source === undefined || source.includes("\0")) return Result.fail({ kind: "notUTF8" })
  return Result.map(readPlan(source), (plan) => ({ ...plan, bytes, source }))
}

/** Gives nothing unless it is UTF-8. A byte order mark is kept, so that encoding the text gives the same bytes. */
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
