// Checklists on disk: reading one within limits, changing it in place, and finding those of a project.
import { isUtf8 } from "node:buffer"
import { closeSync, fstatSync, ftruncateSync, openSync, readFileSync, readSync, statSync, writeSync } from "node:fs"
import { readdir, readFile, stat } from "node:fs/promises"
import { join, relative } from "node:path"
import * as Result from "effect/Result"
import type { FileItem } from "../list/item.ts"
import { type FileProblem, MAX_BYTES, type Plan, readPlan } from "../markdown/read.ts"
import { applySplices, tickOf } from "../markdown/splices.ts"

export interface Checklist extends Plan {
  readonly bytes: Buffer
  readonly source: string
  /** When these bytes were first found in the file, by `performance.now()`. Absent if we wrote them. */
  readonly foundAt?: number
}

/** Returns `known` itself if the file still has its bytes. Comparing times and sizes would miss a quick second tick. */
export function readChecklist(path: string, known?: Checklist): Result.Result<Checklist, FileProblem> {
  let bytes: Buffer
  try {
    const stats = statSync(path)
    if (!stats.isFile()) return Result.fail({ kind: "notAFile" })
    if (stats.size > MAX_BYTES) return Result.fail({ kind: "tooLarge" })
    bytes = readFileSync(path)
  } catch (error) {
    const code = codeOf(error)
    return Result.fail(code === "ENOENT" || code === "ENOTDIR" ? { kind: "missing" } : { kind: "unreadable", code })
  }
  if (known?.bytes.equals(bytes)) return Result.succeed(known)
  const source = decodeChecklist(bytes)
  if (source === undefined || source.includes("\0")) return Result.fail({ kind: "notUTF8" })
  return Result.map(readPlan(source), ({ items, skipped }) => {
    return { items: items.map(withOrdinal), skipped, bytes, source, foundAt: performance.now() }
  })
}

/**
 * Numbers `- [ ] 2. B` like `2. [ ] B`, so that its item gets the same number. Four digits are a year or a ticket.
 * `readPlan` does not do this, since it also reads the list of a run's job, which must count from 0.
 */
function withOrdinal(box: FileItem): FileItem {
  const digits = /^[*_]*(\d{1,3})[.)][*_]*\s/.exec(box.content)?.[1]
  return digits && box.ordinal === undefined ? { ...box, ordinal: Number(digits) } : box
}

/** Returns undefined unless it is UTF-8. A byte order mark is kept, so that encoding the text gives the same bytes. */
export function decodeChecklist(bytes: Buffer): string | undefined {
  return isUtf8(bytes) ? bytes.toString() : undefined
}

/** Returns a plan's text with exactly those boxes ticked that `isTicked` chooses. */
export function withTicks<Box extends FileItem>(
  source: string,
  boxes: ReadonlyArray<Box>,
  isTicked: (box: Box) => boolean,
): string {
  const splices = boxes.flatMap((box) => tickOf(box, isTicked(box)))
  return applySplices(source, splices)
}

/**
 * Replaces the file's text, and keeps its inode, owner and links. An editor may save the file at any moment and shares
 * no lock with us, so we compare the file with `read` once more right before the write.
 */
export function writeSource(path: string, read: Checklist, source: string): Result.Result<void, FileProblem> {
  try {
    const kind = overwrite(path, read.bytes, Buffer.from(source))
    return kind === "written" ? Result.void : Result.fail({ kind })
  } catch (error) {
    return Result.fail({ kind: "unwritable", code: codeOf(error) })
  }
}

export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? String(error)
}

/** Returns `busy` if the file no longer holds `before`, and `collided` if another program saved it during the write. */
function overwrite(path: string, before: Buffer, after: Buffer): "written" | "busy" | "collided" {
  const changes = differences(before, after)
  const file = openSync(path, "r+")
  try {
    if (!readWhole(file).equals(before)) return "busy"
    try {
      writeRanges(file, after, changes)
    } catch (error) {
      // Restore the old content. That works even on a full disk, since it needs no new space.
      writeRanges(file, before, differences(after, before))
      ftruncateSync(file, before.length)
      throw error
    }
    if (after.length < before.length) ftruncateSync(file, after.length)
    return readWhole(file).equals(after) ? "written" : "collided"
  } finally {
    closeSync(file)
  }
}

type ByteRange = readonly [start: number, end: number]

/**
 * Returns single changed bytes, so that a tick which another process writes at this moment survives. If the length
 * changes, returns everything from the first difference on.
 */
function differences(before: Buffer, after: Buffer): ReadonlyArray<ByteRange> {
  const ranges: Array<ByteRange> = []
  for (let at = 0; at < after.length; at++) {
    if (before[at] === after[at]) continue
    if (before.length !== after.length) return [[at, after.length]]
    ranges.push([at, at + 1])
  }
  return ranges
}

/** Reads one byte more than the file's size, to notice text that has just been appended. */
function readWhole(file: number): Buffer {
  const bytes = Buffer.allocUnsafe(fstatSync(file).size + 1)
  return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, 0))
}

/** A range normally takes one system call, so no reader sees half of it. On a full disk, the second call throws. */
function writeRanges(file: number, bytes: Buffer, ranges: ReadonlyArray<ByteRange>): void {
  for (const [start, end] of ranges) for (let at = start; at < end; ) at += writeSync(file, bytes, at, end - at, at)
}

const MOST_FOLDERS = 3000
const MOST_FILES = 2000
const MOST_OFFERED = 50
/** Hidden folders are searched, since Kiro and spec-kit keep their plans in them. */
const SKIPPED = new Set([".git", ".venv", "node_modules", "vendor", "venv", "target", "dist", "build", "__pycache__"])
/** A quick test for a box after a bullet or in a heading, so that most files need not be parsed. */
const MAY_HOLD_BOX = /(?:[-*+•.)]\s*|^.{0,3}#.*)\[.?\]/mu

export interface FoundChecklist {
  /** Relative to the project. */
  readonly file: string
  readonly open: number
  readonly total: number
}

/** Returns the checklists with open boxes first, each group newest first. Symbolic links are not followed. */
export async function findChecklists(directory: string): Promise<ReadonlyArray<FoundChecklist>> {
  const stamped = await Promise.all(
    (await markdownFiles(directory)).map(async (path) => ({ path, stats: await stat(path).catch(() => undefined) })),
  )
  const found: Array<FoundChecklist> = []
  for (const { path, stats } of stamped.sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0))) {
    if (found.length === MOST_OFFERED) break
    if (!stats || stats.size > MAX_BYTES) continue
    const text = await readFile(path, "utf8").catch(() => "")
    const items = MAY_HOLD_BOX.test(text) ? Result.getOrUndefined(readChecklist(path))?.items : undefined
    if (!items) continue
    const open = items.filter((item) => !item.ticked).length
    found.push({ file: relative(directory, path), open, total: items.length })
  }
  return [...found.filter(({ open }) => open > 0), ...found.filter(({ open }) => open === 0)]
}

/** The nearest folders are searched first, so that the limits cost only what lies deep. */
async function markdownFiles(directory: string): Promise<ReadonlyArray<string>> {
  const folders = [directory]
  const files: Array<string> = []
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const path = join(folder, entry.name)
      if (entry.isDirectory() && !SKIPPED.has(entry.name) && folders.length < MOST_FOLDERS) folders.push(path)
      if (entry.isFile() && /\.(md|markdown|mdx)$/i.test(entry.name)) files.push(path)
    }
    if (files.length >= MOST_FILES) break
  }
  return files.slice(0, MOST_FILES)
}
