// What checks ask of git. Nothing here writes to a repository: without optional locks, `status` leaves the index alone.
import { execFile } from "node:child_process"
import { normalize } from "node:path"
import { promisify } from "node:util"

const TIMEOUT_MS = 10_000

/** Gives git's output, or nothing if it failed, took too long or is not installed. */
export function git(cwd: string, ...args: ReadonlyArray<string>): Promise<string | undefined> {
  const options = { cwd, timeout: TIMEOUT_MS, maxBuffer: Number.POSITIVE_INFINITY, windowsHide: true }
  return promisify(execFile)("git", ["--no-optional-locks", ...args], options).then(
    ({ stdout }) => stdout,
    () => undefined,
  )
}

/** Gives nothing for a folder that git cannot see into: one outside any repository, or one that its repository ignores. */
export async function rootOf(folder: string): Promise<string | undefined> {
  const [root, prefix] = (await git(folder, "rev-parse", "--show-toplevel", "--show-prefix"))?.split("\n") ?? []
  if (!root || (prefix && (await git(folder, "check-ignore", "--no-index", ".")))) return undefined
  return normalize(root)
}
