#!/usr/bin/env -S bun --no-env-file --no-install --config=/dev/null
// The `opencode-todo` command. Exit code 1 means that work is open, so every failure, even our own, must exit with 2.
// It runs in other people's projects. Without the flags above, Bun would read their .env and run their preload scripts.
import { oneLine } from "#core/list/plain"
import { missingDependencies } from "../install/package.ts"

const warn = (message: string): boolean => process.stderr.write(`opencode-todo: ${oneLine(message)}\n`)

// A terminal or a pipe that was closed must not keep a run from tidying up.
process.stderr.on("error", () => {})
process.stdout.on("error", ({ code, message }: NodeJS.ErrnoException) => {
  if (code === "EPIPE" || code === "EIO") return
  warn(`The output cannot be written: ${message}`)
  process.on("exit", () => process.exit(2))
})
process.on("uncaughtException", (error) => {
  warn(error.message)
  process.exit(2)
})

try {
  const problem = missingDependencies()
  if (problem) throw new Error(problem)
  const { output, warnings, exitCode } = await (await import("./arguments.ts")).answerTo(process.argv.slice(2))
  if (output.length > 0) process.stdout.write(typeof output === "string" ? `${output}\n` : output)
  for (const warning of new Set(warnings)) warn(warning)
  process.exitCode = exitCode
} catch (error) {
  warn((error as Error).message)
  process.exitCode = 2
}
