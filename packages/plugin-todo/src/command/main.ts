#!/usr/bin/env -S bun --no-env-file --no-install --config=/dev/null
// The `opencode-todo` command. Exit code 1 means that work is open, so every failure, even our own, must exit with 2.
// It runs in other people's projects. Without the flags above, Bun would read their .env and run their preload scripts.
import { oneLine } from "#core/list/plain"
import { missingDependencies } from "../install/package.ts"

const warn = (message: string): boolean => process.stderr.write(`opencode-todo: ${oneLine(message)}\n`)

try {
  const problem = missingDependencies()
  if (problem) throw new Error(problem)
  const [Effect, { dispatch }] = await Promise.all([import("effect/Effect"), import("./dispatch.ts")])
  const { output, warnings, exitCode } = await Effect.runPromise(dispatch(process.argv.slice(2)))
  for (const warning of new Set(warnings)) warn(warning)
  console.log(output)
  process.exitCode = exitCode
} catch (error) {
  warn((error as Error).message)
  process.exitCode = 2
}
