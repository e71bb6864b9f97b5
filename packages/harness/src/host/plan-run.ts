// `opencode-todo run` on a scratch project's TODO.md, with a real host and the scripted model.
import type { Rig } from "./rig.ts"
import { COMMAND } from "./sandbox.ts"
import { credentials } from "./server.ts"

export interface PlanRun {
  /** In place of `run TODO.md`. */
  readonly words?: ReadonlyArray<string>
  readonly flags?: ReadonlyArray<string>
  /** Run each turn on the rig's server, which saves a start of the host. */
  readonly attach?: boolean
}

export function planRunCommand(
  rig: Rig,
  directory: string,
  { words = ["run", "TODO.md"], flags = [], attach = false }: PlanRun = {},
): { cmd: Array<string>; cwd: string; env: Record<string, string> } {
  const toServer = (url: string): Array<string> =>
    rig.version === 1 ? ["--", "--attach", url, "--dir", directory] : ["--", "--server", url]
  const args = [...words, `--host=${rig.command}`, ...flags, ...(attach ? toServer(rig.server.url) : [])]
  return {
    cmd: [process.execPath, COMMAND, ...args],
    cwd: directory,
    env: { ...rig.sandbox.env, ...(attach && credentials(rig.server.password)) },
  }
}
