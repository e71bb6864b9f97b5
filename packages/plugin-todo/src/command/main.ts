#!/usr/bin/env -S bun --no-env-file --config=/dev/null
// The `opencode-todo` command. Exit code 1 means that work is open, so every failure, even our own, must exit with 2.
// It runs in other people's projects. Without the flags above, Bun would read their .env and run their preload scripts.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { oneLine } from "#core/list/plain"
import { run } from "./run.ts"

const warn = (message: string): boolean => process.stderr.write(`opencode-todo: ${oneLine(message)}\n`)

const exit = await Effect.runPromiseExit(run(process.argv.slice(2)))
if (Exit.isSuccess(exit)) {
  for (const warning of new Set(exit.value.warnings)) warn(warning)
  console.log(exit.value.output)
  process.exitCode = exit.value.exitCode
} else {
  warn(Cause.prettyErrors(exit.cause)[0]?.message ?? "Interrupted.")
  process.exitCode = 2
}
