// Runs a plan's checks: in the current folder, as the user, one after another.
import * as Effect from "effect/Effect"
import { oneLine, shorten } from "#core/list/plain"
import { runProgram } from "./process.ts"

export interface CheckRun {
  readonly command: string
  /** Null if it was ended at its time limit. */
  readonly exit: number | null
  readonly milliseconds: number
  /** The last lines that it printed, fit for a terminal. */
  readonly output: ReadonlyArray<string>
}

const LAST_CHARACTERS = 8000
const LAST_LINES = 20
const LINE_LENGTH = 300

/** Checks are written for the shell of OpenCode's tool, which is seldom as plain as `sh`. */
const IN_SHELL = 'exec "$(command -v bash || echo sh)" -c "$0" 2>&1'

/** Each distinct command runs once. */
export function runChecks(commands: ReadonlyArray<string>, limit: number): Effect.Effect<ReadonlyArray<CheckRun>> {
  return Effect.forEach(new Set(commands), (command) => runCheck(command, limit))
}

const runCheck = Effect.fnUntraced(function* (command: string, limit: number): Effect.fn.Return<CheckRun> {
  const start = Date.now()
  let end = ""
  const keepEnd = (text: string): void => {
    end = (end + text).slice(-LAST_CHARACTERS)
  }
  const exit = yield* runProgram({
    command: "sh",
    args: ["-c", IN_SHELL, command],
    limit,
    read: (stdout) => stdout.setEncoding("utf8").on("data", keepEnd),
  })
  const lines = end.split(/[\r\n]+/).flatMap((line) => shorten(oneLine(line), LINE_LENGTH) || [])
  return { command, exit: exit ?? null, milliseconds: Date.now() - start, output: lines.slice(-LAST_LINES) }
})

export function failures(runs: ReadonlyArray<CheckRun>, among?: ReadonlyArray<string>): ReadonlyArray<CheckRun> {
  return runs.filter(({ command, exit }) => exit !== 0 && (among?.includes(command) ?? true))
}

export function describeFailure({ command, exit }: CheckRun): string {
  return `\`${oneLine(command)}\` ${exit === null ? "was ended at its time limit" : `exits with ${exit}`}`
}

/** The bar keeps a line from being read as one of ours, or as a command to a CI runner. */
export function outputLines({ output }: CheckRun): ReadonlyArray<string> {
  return output.map((line) => `| ${line}`)
}
