// Which host this process is, and how it was started. report.ts asks here, so this loads no library either.
import { parseArgs } from "node:util"
import { KILO, OPENCODE_1, type Profile } from "../profiles.ts"

/** Whatever Kilo starts inherits its variables, but not its process id. */
export function thisHost(): Profile {
  return process.env.KILO_PID === String(process.pid) ? KILO : OPENCODE_1
}

/** Flags may come before it, and `--log-level` takes a value. */
export function subcommand(args: ReadonlyArray<string> = process.argv.slice(2)): string | undefined {
  return parseArgs({ args, strict: false, options: { "log-level": { type: "string" } } }).positionals[0]
}

/** There the server is a worker. The module takes milliseconds to load, and so is not imported. */
export function underTerminalInterface(): boolean {
  return !process.getBuiltinModule("node:worker_threads").isMainThread
}
