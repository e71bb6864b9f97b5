// The state of a whole repository: its commit, and a stamp of each file that differs from that commit. Two fingerprints
// are compared file by file, so staging and committing change nothing. Ignored files are left out.
import { execFile } from "node:child_process"
import { createHash, randomUUID } from "node:crypto"
import { lstat, readFile } from "node:fs/promises"
import { join, normalize, relative, resolve } from "node:path"
import { promisify } from "node:util"
import * as Schema from "effect/Schema"
import { realPath, samePath } from "../paths.ts"

/** Beyond these limits a file is known by its size and times alone, so that saving it unchanged counts as a change. */
const MOST_BYTES_HASHED = 1_000_000
const MOST_FILES_HASHED = 1000
const FILES_AT_ONCE = 64
const GIT_TIMEOUT_MS = 10_000

export interface Fingerprint {
  readonly root: string
  /** Absent before the first commit. */
  readonly commit?: string | undefined
  /** By absolute path. */
  readonly files: Readonly<Record<string, Stamp>>
}

const Stamp = Schema.Struct({
  stat: Schema.String,
  hash: Schema.optional(Schema.String),
  /** Git lists a folder only if it is a repository of its own. */
  nested: Schema.optional(Schema.suspend((): Schema.Codec<Fingerprint> => Fingerprint)),
})
type Stamp = typeof Stamp.Type

export const Fingerprint = Schema.Struct({
  root: Schema.String,
  commit: Schema.optional(Schema.String),
  files: Schema.Record(Schema.String, Stamp),
})

/** Fingerprints the whole repository that holds the folder. Returns undefined outside git, or if git fails. */
export async function takeFingerprint(folder: string): Promise<Fingerprint | undefined> {
  const root = await rootOf(folder)
  return root ? fingerprintAt(root) : undefined
}

/** Returns the changed files, relative to the root. The linked file is left out, since our ticks change it. */
export async function changesSince(earlier: Fingerprint, linked?: string): Promise<ReadonlyArray<string>> {
  const changed = (await changedPaths(earlier)).filter((path) => !linked || !samePath(path, linked))
  return changed.map((path) => relative(earlier.root, path) || ".")
}

/** A worktree of the repository, and the project's folder in it. */
export type Checkout = { readonly root: string; readonly folder: string }
export type Checkouts = readonly [own: Checkout, ...others: ReadonlyArray<Checkout>]

export async function checkoutsOf(directory: string): Promise<Checkouts> {
  const folder = realPath(directory)
  const [own, listed] = await Promise.all([rootOf(folder), git(folder, "worktree", "list", "--porcelain")])
  if (!own) return [{ root: folder, folder }]
  const roots = listed?.match(/(?<=^worktree ).+/gm)?.map(realPath) ?? []
  const others = roots.filter((root) => !samePath(root, own))
  return [{ root: own, folder }, ...others.map((root) => ({ root, folder: join(root, relative(own, folder)) }))]
}

/** Returns absolute paths, or the root itself if git fails. */
async function changedPaths(earlier: Fingerprint): Promise<ReadonlyArray<string>> {
  const { root, commit, files } = earlier
  const now = await readStatus(root)
  const committed = now && (await filesBetween(root, commit, now.commit))
  if (!now || !committed) return [root]
  const wereClean = [...new Set([...now.paths, ...committed])].filter((path) => !(path in files))
  const wereDirty = await inBatches(Object.entries(files), ([path, stamp]) => changesAt(path, stamp))
  return [...wereClean, ...wereDirty.flat()]
}

async function fingerprintAt(root: string): Promise<Fingerprint | undefined> {
  const status = await readStatus(root)
  if (!status) return undefined
  const hashed = new Set(status.paths.slice(0, MOST_FILES_HASHED))
  const stamps = await inBatches(status.paths, async (path) => [path, await stampOf(path, hashed.has(path))] as const)
  return { root, commit: status.commit, files: Object.fromEntries(stamps) }
}

async function changesAt(path: string, earlier: Stamp): Promise<ReadonlyArray<string>> {
  if (earlier.nested) return changedPaths(earlier.nested)
  const now = await stampOf(path, earlier.hash !== undefined)
  return now.stat === earlier.stat && now.hash === earlier.hash ? [] : [path]
}

async function stampOf(path: string, mayHash: boolean): Promise<Stamp> {
  const stats = await lstat(path).catch(() => undefined)
  if (!stats) return { stat: "missing" }
  const isRepository = stats.isDirectory() && (await rootOf(path)) === path
  // If git fails there, the stamp matches no later one.
  if (isRepository) return { stat: randomUUID(), nested: await fingerprintAt(path) }
  const isHashed = mayHash && stats.isFile() && stats.size <= MOST_BYTES_HASHED
  const content = isHashed && (await readFile(path).catch(() => undefined))
  if (!content) return { stat: [stats.mode, stats.size, stats.mtimeMs, stats.ctimeMs].join() }
  return { stat: String(stats.mode), hash: createHash("sha256").update(content).digest("base64") }
}

/** An entry is `? PATH` for an untracked file. `1` is followed by seven fields and the path, and `u` by nine. */
const STATUS_ENTRY = /^(?:\?|1(?: \S+){7}|u(?: \S+){9}) (.+)/s

async function readStatus(root: string): Promise<{ commit: string | undefined; paths: Array<string> } | undefined> {
  const everything = ["--untracked-files=all", "--ignore-submodules=none", "--no-renames"]
  const output = await git(root, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", ...everything)
  if (output === undefined) return undefined
  const names = output.split("\0").flatMap((entry) => STATUS_ENTRY.exec(entry)?.[1] ?? [])
  return { commit: /^# branch\.oid (\w+)/.exec(output)?.[1], paths: names.map((name) => resolve(root, name)) }
}

async function filesBetween(root: string, from?: string, to?: string): Promise<ReadonlyArray<string> | undefined> {
  if (from === to) return []
  const command = from && to ? ["diff-tree", "--ignore-submodules=none", from, to] : ["ls-tree", `${from ?? to}`]
  const output = await git(root, ...command.toSpliced(1, 0, "-r", "-z", "--name-only"))
  return output?.split("\0").flatMap((name) => (name ? [join(root, name)] : []))
}

async function inBatches<A, B>(all: ReadonlyArray<A>, work: (one: A) => Promise<B>): Promise<ReadonlyArray<B>> {
  const done: Array<B> = []
  for (let at = 0; at < all.length; at += FILES_AT_ONCE)
    done.push(...(await Promise.all(all.slice(at, at + FILES_AT_ONCE).map(work))))
  return done
}

/** Returns git's output, or undefined if it fails. Without optional locks, `status` does not write the index. */
export function git(cwd: string, ...args: ReadonlyArray<string>): Promise<string | undefined> {
  const options = { cwd, timeout: GIT_TIMEOUT_MS, maxBuffer: Number.POSITIVE_INFINITY, windowsHide: true }
  return promisify(execFile)("git", ["--no-optional-locks", ...args], options).then(
    ({ stdout }) => stdout,
    () => undefined,
  )
}

/** Returns undefined for a folder outside any repository, or one that its repository ignores. */
async function rootOf(folder: string): Promise<string | undefined> {
  const [root, prefix] = (await git(folder, "rev-parse", "--show-toplevel", "--show-prefix"))?.split("\n") ?? []
  if (!root || (prefix && (await git(folder, "check-ignore", "--no-index", ".")))) return undefined
  return normalize(root)
}
