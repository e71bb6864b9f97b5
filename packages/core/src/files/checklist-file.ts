// A checklist on disk: reading it within limits, and ticking its boxes in place.
import { readFileSync, statSync } from "node:fs"
import * as Result from "effect/Result"
import { type FileProblem, MAX_BYTES } from "../markdown/limits.ts"
import { type Plan, readPlan } from "../markdown/plan.ts"
import { applySplices, tickOf } from "../markdown/splices.ts"
import { overwrite } from "./overwrite.ts"

export interface Checklist extends Plan {
  readonly bytes: Buffer
  readonly source: string
  /** When these bytes were first found in the file, by `performance.now()`. Absent if we wrote them. */
  readonly foundAt?: number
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

/** Makes each box as `ticks` has it, unless the file has changed since it was read. */
export function writeTicks(
  path: string,
  checklist: Checklist,
  ticks: ReadonlyArray<boolean>,
): Result.Result<void, FileProblem> {
  return writeSource(path, checklist, withTicks(checklist, ticks))
}

export function withTicks({ items, source }: Checklist, ticks: ReadonlyArray<boolean>): string {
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
