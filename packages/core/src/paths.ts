// Paths as each system spells them. `system` is there so that the rules of Windows can be tested anywhere.
import { homedir } from "node:os"
import nodePath, { isAbsolute, relative, sep } from "node:path"

type System = Pick<typeof nodePath, "sep" | "normalize" | "join">

/** Equal for two spellings of one path. Windows ignores case, and takes either slash. Links are not followed. */
export function pathKey(path: string, system: System = nodePath): string {
  const key = system.sep === "/" ? system.normalize(path) : system.normalize(path).replaceAll("\\", "/").toLowerCase()
  return key.replace(/(?<=[^:])\/$/, "")
}

/** The home folder of a process that has these variables. */
export function homeOf(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir()
}

export function expandHome(path: string, home: string = homedir(), system: System = nodePath): string {
  return ["~", "~/", `~${system.sep}`].includes(path.slice(0, 2)) ? system.join(home, path.slice(1)) : path
}

/** The path from a folder, if it lies inside. */
export function pathInside(folder: string, path: string): string | undefined {
  const within = relative(folder, path)
  return within.split(sep)[0] === ".." || isAbsolute(within) ? undefined : within
}
