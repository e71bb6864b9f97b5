// Compares and resolves paths. The `system` parameter lets tests apply the rules of Windows on any machine.
import { realpathSync } from "node:fs"
import { homedir } from "node:os"
import nodePath, { basename, dirname, join } from "node:path"

/** Equal for two spellings of one path. Windows ignores case, and takes either slash. Links are not followed. */
export function pathKey(path: string, system = nodePath): string {
  const key = system.sep === "/" ? system.normalize(path) : system.normalize(path).replaceAll("\\", "/").toLowerCase()
  return key.replace(/(?<=[^:])\/$/, "")
}

export function samePath(one: string, other: string, system = nodePath): boolean {
  return one === other || pathKey(one, system) === pathKey(other, system)
}

/** Returns the path relative to the folder, or undefined if it lies outside. */
export function pathInside(folder: string, path: string, system = nodePath): string | undefined {
  const within = system.relative(folder, path)
  return within.split(system.sep)[0] === ".." || system.isAbsolute(within) ? undefined : within
}

/**
 * Follows links and takes the letter case from the disk, so that two results can be compared as text. If the path does
 * not exist, its nearest existing folder is resolved and the rest is appended.
 */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path))
  }
}

/** The home folder of a process that has these variables. */
export function homeOf(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir()
}

export function expandHome(path: string, home = homedir(), system = nodePath): string {
  return ["~", "~/", `~${system.sep}`].includes(path.slice(0, 2)) ? system.join(home, path.slice(1)) : path
}
