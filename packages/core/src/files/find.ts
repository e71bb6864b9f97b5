// The checklists of a project, for the user to pick one from.
import { readdir, readFile, stat } from "node:fs/promises"
import { join, relative } from "node:path"
import * as Result from "effect/Result"
import { MAX_BYTES } from "../markdown/limits.ts"
import { readChecklist } from "./checklist-file.ts"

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
