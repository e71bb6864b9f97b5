// OpenCode 1 does not tell a plugin which shell runs the model's commands, so this follows its rule.
import { existsSync } from "node:fs"
import { basename } from "node:path"
import type { Config } from "@opencode-ai/sdk/v2"

/** The host takes its default in place of these. */
const UNUSED = ["", "fish", "nu"]

export function shellOf({ shell }: Config): string {
  const chosen = shell || process.env.SHELL || ""
  if (!UNUSED.includes(basename(chosen))) return chosen
  if (process.platform === "darwin") return "zsh"
  return existsSync("/bin/bash") ? "bash" : "sh"
}
