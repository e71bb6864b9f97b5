// What the demo, the benchmark and the eval share as commands.
import { VERSIONS, type Version } from "./host/sandbox.ts"

/** A mistake of the caller's, shown without a stack. */
export class UsageError extends Error {}

export async function command(usage: string, main: () => Promise<void>): Promise<void> {
  if (process.argv.includes("--help") || process.argv.includes("-h")) return console.log(usage)
  try {
    await main()
  } catch (error) {
    const misparsed = error instanceof Error && "code" in error && String(error.code).startsWith("ERR_PARSE_ARGS")
    if (!(error instanceof UsageError) && !misparsed) throw error
    console.error(`${(error as Error).message}\nSee --help.`)
    process.exitCode = 2
  }
}

export function hostsOf(given: string | undefined): ReadonlyArray<Version> {
  const hosts = VERSIONS.filter((version) => given === undefined || given === String(version))
  if (hosts.length === 0) throw new UsageError(`--host is "${given}", but must be 1 or 2.`)
  return hosts
}

export function positive(flag: string, given: string): number {
  if (!(Number(given) > 0 && Number.isFinite(Number(given))))
    throw new UsageError(`--${flag} is "${given}", but must be a number above 0.`)
  return Number(given)
}

/** A Markdown table that also lines up in a terminal. The first row is the header. */
export function table(rows: ReadonlyArray<ReadonlyArray<string>>): string {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => Bun.stringWidth(row[column] ?? "")))) ?? []
  const line = (cells: ReadonlyArray<string>): string =>
    `| ${widths.map((width, column) => (cells[column] ?? "").padEnd(width)).join(" | ")} |`
  return rows
    .toSpliced(
      1,
      0,
      widths.map((width) => "-".repeat(width)),
    )
    .map(line)
    .join("\n")
}

/** Aborts at Ctrl+C, so that the command can clean up before it ends. */
export function interruption(): AbortSignal {
  const stop = new AbortController()
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop.abort())
  return stop.signal
}

/** An error's message, on one line and at most 400 characters long. */
export function briefly(error: { readonly message: string }): string {
  return error.message.replace(/\s+/g, " ").slice(0, 400)
}
