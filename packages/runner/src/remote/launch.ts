// Starts `opencode-todo` from inside a host, so that it outlives the host. It runs on the Bun that is built into the host's
// own program, and so needs neither Node nor anything on the PATH.
import { spawn } from "node:child_process"
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from "node:fs"
import { devNull } from "node:os"
import { resolve } from "node:path"
import { Recent } from "#core/recent"
import { linkTo, runsFolder } from "../link.ts"

export interface LaunchRequest {
  readonly command: "plan" | "run"
  readonly directory: string
  readonly file: string
  readonly goal?: string
  readonly model?: string | undefined
}

/** Is awaited before a launch counts as ended. */
export type Afterwards = (exitCode: number | null) => Promise<void>

export interface Launch extends LaunchRequest {
  readonly startedAt: number
  readonly pid: number | undefined
  /** `exitCode` is null if it was killed. `message` holds the warnings that it ended with. */
  end?: { readonly time: number; readonly exitCode: number | null; readonly message: string }
}

/** What each session last started. A run has its journal too, but only this tells of one that failed before it began. */
export const launches = new Recent<Launch>()

/** Without these, Bun would read the project's .env and run its preload scripts. */
const BUN_FLAGS = ["--no-env-file", "--no-install", `--config=${devNull}`]
const WARNING = "opencode-todo: "

/** `main` is the path of the command's entry. */
export function startCommand(main: string, session: string, request: LaunchRequest, afterwards?: Afterwards): void {
  const { command, directory, file, goal, model } = request
  // A word that begins with a dash would be read as a flag.
  const words = [file.replace(/^-/, "./-"), ...(goal ? [goal.replace(/^-/, " -")] : [])]
  const flags = [`--host=${process.execPath}`, ...(model ? [`--model=${model}`] : [])]
  mkdirSync(runsFolder(), { recursive: true, mode: 0o700 })
  const log = openSync(logOf(request), "w", 0o600)
  try {
    const child = spawn(process.execPath, [...BUN_FLAGS, main, command, ...words, ...flags], {
      cwd: directory,
      detached: true,
      // Nobody follows the sessions of a run, whichever app started this server.
      env: { ...process.env, BUN_BE_BUN: "1", PWD: directory, OPENCODE_CLIENT: undefined },
      stdio: ["ignore", "ignore", log],
    })
    const started: Launch = { ...request, startedAt: Date.now(), pid: child.pid }
    const end = async (exitCode: number | null, message: string): Promise<void> => {
      await afterwards?.(exitCode)
      started.end = { time: Date.now(), exitCode, message }
    }
    child.on("error", (error) => end(2, error.message))
    child.on("exit", (exitCode) => end(exitCode, warningsOf(started)))
    child.unref()
    launches.set(session, started)
  } finally {
    closeSync(log)
  }
}

/** `plan` exits with 1 if it has written a plan and has warnings about it. */
export function hasPlanned(exitCode: number | null): boolean {
  return exitCode === 0 || exitCode === 1
}

/** Returns the lines that the command has printed as its progress. */
export function printedBy(started: Launch): ReadonlyArray<string> {
  const log = logOf(started)
  return existsSync(log) ? readFileSync(log, "utf8").split("\n").filter(Boolean) : []
}

function warningsOf(started: Launch): string {
  return printedBy(started)
    .flatMap((line) => (line.startsWith(WARNING) ? [line.slice(WARNING.length)] : []))
    .join(" ")
}

export function logOf({ directory, file }: LaunchRequest): string {
  return linkTo(resolve(directory, file), "log")
}
