// Which host this process is, how it was started, and which shell it uses. report.ts imports this file, so it must load
// no library.

import { existsSync } from "node:fs"
import { basename } from "node:path"
import { parseArgs } from "node:util"
import type { Config } from "@opencode-ai/sdk/v2"
import { KILO, OPENCODE_1, type Profile } from "../profiles.ts"

/** Whatever Kilo starts inherits its variables, but not its process id. */
export function thisHost(): Profile {
  return process.env.KILO_PID === String(process.pid) ? KILO : OPENCODE_1
}

/** Flags may come before it, and `--log-level` takes a value. */
export function subcommand(args: ReadonlyArray<string> = process.argv.slice(2)): string | undefined {
  return parseArgs({ args, strict: false, options: { "log-level": { type: "string" } } }).positionals[0]
}

/**
 * Under the terminal interface, the server runs in a worker. The module is slow to load, so it is fetched only here.
 */
export function underTerminalInterface(): boolean {
  return !process.getBuiltinModule("node:worker_threads").isMainThread
}

/**
 * OpenCode 1 does not tell a plugin which shell it uses, so `shellOf` repeats its rule. It replaces these with its
 * default.
 */
const UNUSED = ["", "fish", "nu"]

export function shellOf({ shell }: Config): string {
  const chosen = shell || process.env.SHELL || ""
  if (!UNUSED.includes(basename(chosen))) return chosen
  if (process.platform === "darwin") return "zsh"
  return existsSync("/bin/bash") ? "bash" : "sh"
}
