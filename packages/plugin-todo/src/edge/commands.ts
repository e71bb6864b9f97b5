// Follows the model's shell commands through a host's hooks: from the call, by the shell that runs it, to the exit
// code.
import { basename } from "node:path"
import * as Effect from "effect/Effect"
import type { Run } from "#core/checks/runs"
import { same } from "#core/list/same"
import { exitCodeIn } from "./actions.ts"
import type { Edge } from "./edge.ts"
import { type Environment, type Receipt, turnOnPipefail } from "./pipefail.ts"

export interface ShellCall {
  readonly session: string
  readonly message: string
  /** Some providers give several calls one id. */
  readonly id: string
  /** As it is now: other plugins may rewrite it after we have seen it. */
  input(): unknown
}

type Command = ShellCall & { readonly runs: ReadonlyArray<Run>; hasStarted?: true; receipt?: Receipt | undefined }

export class Commands {
  private readonly commands = new Set<Command>()
  private shell: "bash" | "zsh" | undefined
  private readonly edge: Edge

  constructor(edge: Edge) {
    this.edge = edge
  }

  add(call: ShellCall, runs: ReadonlyArray<Run>): void {
    // OpenCode 1 does not report the end of a call that it failed.
    for (const other of this.commands)
      if (other.session === call.session && other.message !== call.message) void this.remove(other)
    this.commands.add({ ...call, runs })
  }

  /**
   * Call this when the host is about to start a shell. Neither host says for certain which call it is for, so if
   * several fit, none gets `pipefail`.
   */
  async beforeShell(path: string, env: Environment, fits: (call: ShellCall) => boolean): Promise<void> {
    const shell = (["bash", "zsh"] as const).find((name) => name === basename(path, ".exe"))
    this.shell = shell
    const fitting = [...this.commands].filter((command) => !command.hasStarted && fits(command))
    for (const command of fitting) command.hasStarted = true
    const only = fitting.length === 1 ? fitting[0] : undefined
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
