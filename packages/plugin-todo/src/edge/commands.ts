// Follows the model's shell commands through a host's hooks: from the call, by the shell that runs it, to the exit
// code.
import { existsSync } from "node:fs"
import { mkdtemp, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import type { Run } from "#core/checks/runs"
import { same } from "#core/list/same"
import type { Answer } from "#runner/link"
import { exitCodeIn } from "./actions.ts"
import type { Edge } from "./edge.ts"

interface Command {
  readonly session: string
  readonly message: string
  /** Some providers give several calls one id. */
  readonly id: string
  /** As it is now: other plugins may rewrite it after we have seen it. */
  input(): unknown
  /** The runs of checks that it contains. */
  readonly runs: ReadonlyArray<Run>
  /** The variables that `opencode-todo run` wants in its shell. */
  readonly variables: Answer["env"]
  hasStarted?: true
  receipt?: Receipt | undefined
}

type Environment = Record<string, string | undefined>

/** Cleans up after the command, and tells whether `pipefail` was on. */
type Receipt = () => Promise<boolean>

export class Commands {
  private readonly commands = new Set<Command>()
  private shell: "bash" | "zsh" | undefined
  private readonly edge: Edge

  constructor(edge: Edge) {
    this.edge = edge
  }

  add(command: Command): void {
    // OpenCode 1 does not report the end of a call that it failed.
    for (const other of this.commands)
      if (other.session === command.session && other.message !== command.message) void this.remove(other)
    this.commands.add(command)
  }

  /**
   * Call this when the host is about to start a shell. Neither host says for certain which call it is for, so if
   * several fit, none gets `pipefail`.
   */
  async beforeShell(path: string, env: Environment, fits: (command: Command) => boolean): Promise<void> {
    const shell = (["bash", "zsh"] as const).find((name) => name === basename(path, ".exe"))
    this.shell = shell
    const fitting = [...this.commands].filter(fits)
    for (const { variables = {} } of fitting)
      for (const [name, value] of Object.entries(variables)) env[name] = value ?? undefined
    const unstarted = fitting.filter(({ hasStarted }) => !hasStarted)
    for (const command of unstarted) command.hasStarted = true
    const only = unstarted.length === 1 ? unstarted[0] : undefined
    if (shell && only?.runs.some(({ proofs }) => proofs.some((proof) => proof.needsPipefail)))
      only.receipt = await this.edge.run(() => Effect.promise(() => turnOnPipefail(shell, env)))
  }

  /** `metadata` is absent if the call failed. */
  async end(session: string, id: string, input: unknown, metadata: unknown): Promise<void> {
    const command = [...this.commands].find(
      (one) => one.session === session && one.id === id && same(one.input(), input),
    )
    if (!command) return
    const hadPipefail = await this.remove(command)
    const ending = { exit: exitCodeIn(metadata), isBashOrZsh: this.shell !== undefined, hadPipefail }
    for (const run of command.runs) await this.edge.hook((loop) => loop.afterRun(run, ending))
  }

  private async remove(command: Command): Promise<boolean> {
    this.commands.delete(command)
    return (await command.receipt?.().catch(() => false)) === true
  }
}

const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`

/**
 * Turns on `pipefail` for one command without changing its text, so that the host's permissions see what the model
 * typed. It points the shell at a startup file of ours, through `env`, which the host lays over its own environment.
 * That file restores the variable, so the check's own scripts are not affected, and then reads the user's startup file.
 * It also creates a receipt file, which proves that the shell ran it.
 */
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
