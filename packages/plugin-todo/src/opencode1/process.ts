// Which host this process is, how it was started, and how its user is told of a fault. It loads no library, since a
// missing one may be the fault.
import { parseArgs } from "node:util"
import type { PluginInput } from "@opencode-ai/plugin"
import { KILO, OPENCODE_1, type Profile } from "../profiles.ts"
import { ID, TOAST } from "../protocol.ts"

export type Client = PluginInput["client"]

/** Whatever Kilo starts inherits its variables, but not its process id. */
export function thisHost(): Profile {
  return process.env.KILO_PID === String(process.pid) ? KILO : OPENCODE_1
}

/** Flags may come before it, and `--log-level` takes a value. */
export function subcommand(args: ReadonlyArray<string> = process.argv.slice(2)): string | undefined {
  return parseArgs({ args, strict: false, options: { "log-level": { type: "string" } } }).positionals[0]
}

/** Under the terminal interface, the server runs in a worker. The module is slow to load, so it is fetched late. */
export function underTerminalInterface(): boolean {
  return !process.getBuiltinModule("node:worker_threads").isMainThread
}

export function report(client: Client, message: string, stack?: string): void {
  quietly(client.app.log({ body: { service: ID, level: "warn", message: `${ID}: ${stack ?? message}` } }))
  quietly(client.tui.showToast({ body: { title: ID, message, variant: "warning", duration: TOAST.warning } }))
  if (subcommand() === "run") console.error(`${ID}: ${message}`)
}

/** Ignores a failure of the request. It is for reports, whose own failure we have no way to report. */
export function quietly(request: Promise<unknown>): void {
  request.catch(() => {})
}
