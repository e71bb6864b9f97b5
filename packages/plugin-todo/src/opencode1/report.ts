// Telling OpenCode 1's user of a fault. It loads no library, since a missing one may be the fault.
import { parseArgs } from "node:util"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { ID, TOAST } from "../protocol.ts"

export type Client = PluginInput["client"]

export function report(client: Client, message: string, stack?: string): void {
  quietly(client.app.log({ body: { service: ID, level: "warn", message: `${ID}: ${stack ?? message}` } }))
  quietly(client.tui.showToast({ body: { title: ID, message, variant: "warning", duration: TOAST.warning } }))
  if (subcommand() === "run") console.error(`${ID}: ${message}`)
}

/** While plugins load, no interface listens yet. */
export function reportAtFirstPrompt(client: Client, message: string): Hooks {
  let told = false
  return {
    "chat.message": async () => {
      if (!told) report(client, message)
      told = true
    },
  }
}

/** Flags may come before it, and `--log-level` takes a value. */
export function subcommand(args: ReadonlyArray<string> = process.argv.slice(2)): string | undefined {
  return parseArgs({ args, strict: false, options: { "log-level": { type: "string" } } }).positionals[0]
}

/** There the server is a worker. The module takes milliseconds to load, and so is not imported. */
export function underTerminalInterface(): boolean {
  return !process.getBuiltinModule("node:worker_threads").isMainThread
}

/** There is nowhere left to report a failure to report. */
export function quietly(request: Promise<unknown>): void {
  request.catch(() => {})
}
