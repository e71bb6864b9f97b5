// Turns on `pipefail` for one command without changing its text, so that the host's permissions see what the model
// typed. We point bash or zsh at a startup file of ours. That file restores the variable, so the check's own scripts
// are not affected, and then reads the user's startup file. It also creates a receipt file, which proves that the shell
// ran it.
import { existsSync } from "node:fs"
import { mkdtemp, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"

export type Environment = Record<string, string | undefined>

/** Cleans up after the command, and tells whether `pipefail` was on. */
export type Receipt = () => Promise<boolean>

const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`

/** Adds to `env`, which the host lays over its own environment. */
export async function turnOnPipefail(shell: "bash" | "zsh", env: Environment): Promise<Receipt> {
  const folder = await mkdtemp(join(tmpdir(), "opencode-todo-"))
  const startup = join(folder, ".zshenv")
  const receipt = join(folder, "on")
  const variable = shell === "bash" ? "BASH_ENV" : "ZDOTDIR"
  const ours = shell === "bash" ? startup : folder
  const theirs = shell === "bash" ? '"$BASH_ENV"' : `"\${ZDOTDIR:-$HOME}/.zshenv"`
  const before = env[variable] ?? process.env[variable]
  const script = [
    before === undefined ? `unset ${variable}` : `${variable}=${quote(before)}`,
    `if [ -r ${theirs} ]; then . ${theirs}; fi`,
    // If the host's shell skips this file, a script that it starts must not answer in its place.
    `if [ "$PPID" = ${process.pid} ]; then set -o pipefail && : > ${quote(receipt)}; fi`,
  ]
  await writeFile(startup, script.join("\n"))
  env[variable] = ours
  return async () => {
    const wasOn = existsSync(receipt)
    await rm(folder, { recursive: true, force: true })
    return wasOn
  }
}
