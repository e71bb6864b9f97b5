import { homedir } from "node:os"

/** The home folder of a process that has these variables. */
export function homeOf(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir()
}
