// A command and its terminal: its answer, its progress on standard error, and the signals that stop it.
import { constants } from "node:os"
import { isatty } from "node:tty"
import * as Effect from "effect/Effect"
import { oneLine, shorten } from "#core/list/plain"

/** What a command prints, on standard output and on standard error, and how it exits. */
export interface Answer {
  /** Bytes are printed as they are, and text gets a line end. */
  readonly output: string | Buffer
  readonly warnings: ReadonlyArray<string>
  readonly exitCode: number
}

/** The controls, separators and reordering marks that `JSON.stringify` leaves as they are. */
const UNPRINTABLE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g

/** JSON whose strings cannot drive the terminal that it is printed to. */
export function printableJSON(document: object, indent = 2): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`
  return JSON.stringify(document, null, indent).replace(UNPRINTABLE, escaped)
}

/** Prints a line of progress. Its indentation stays, and its control characters do not. */
export function say(text: string): void {
  process.stderr.write(`${/^ */.exec(text)?.[0]}${oneLine(text)}\n`)
}

/** Without a terminal, a line says this often that the run is still at the same thing. */
const REMINDER = 300_000

interface Progress {
  line(text: string): void
  /** Sets what the last line of a terminal shows. It is asked again every second. */
  status(describe: () => string): void
}

export const showProgress = Effect.gen(function* () {
  const isLive = process.stderr.isTTY === true && process.env.TERM !== "dumb"
  const update = isLive
    ? (yield* Effect.promise(() => import("log-update"))).createLogUpdate(process.stderr, { showCursor: true })
    : undefined
  let describe: (() => string) | undefined
  let printedAt = Date.now()
  const line = (text: string): void => {
    update?.clear()
    say(text)
    printedAt = Date.now()
  }
  const draw = (): void => {
    if (!describe) return
    if (update) update(shorten(`  ${oneLine(describe())}`, (process.stderr.columns || 80) - 1))
    else if (Date.now() - printedAt >= REMINDER) line(`  ${describe()}`)
  }
  const timer = setInterval(draw, 1000)
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      clearInterval(timer)
      update?.clear()
    }),
  )
  const status: Progress["status"] = (given) => {
    describe = given
    draw()
  }
  return { line, status } satisfies Progress
})

/** Gives the exit code for the first signal. The handlers stay until the scope closes, so that a second cuts nothing short. */
export const watchSignals = Effect.gen(function* () {
  const { promise, resolve } = Promise.withResolvers<number>()
  // A run under `nohup` must outlast a hangup. That cannot be asked of the system here, but such a run has no terminal.
  const hasTerminal = isatty(0) || isatty(2)
  // The channel that closes is that of the launcher, if that was killed.
  for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"] as const) {
    const stop = (): void => {
      if (event !== "SIGHUP" || hasTerminal) resolve(128 + constants.signals[event === "disconnect" ? "SIGHUP" : event])
    }
    process.on(event, stop)
    yield* Effect.addFinalizer(() => Effect.sync(() => process.off(event, stop)))
  }
  return Effect.promise(() => promise)
})
