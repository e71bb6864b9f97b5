// `opencode-todo doctor`: what each host would make of the configuration in a folder, and whether the database opens.
import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { plural } from "#core/display"
import { oneLine } from "#core/list/plain"
import { defaultPath } from "#core/storage/database"
import { Store } from "#core/storage/store"
import type { Answer } from "#runner/commands/terminal"
import { examineHost, type Findings } from "../install/examine.ts"
import { THIS_COPY } from "../install/package.ts"
import { findLostDock } from "../opencode1/host-table.ts"
import { PROFILES } from "../profiles.ts"
import { ID, switchedOff } from "../protocol.ts"
import { findProject } from "./stored-lists.ts"

/** What `statfs` calls NFS on Linux. */
const NFS = 0x6969

export const doctor = Effect.fnUntraced(function* (folder: string, env = process.env): Effect.fn.Return<Answer> {
  const hosts = PROFILES.flatMap((host) => examineHost(host, folder, env) ?? [])
  const sections = [...hosts, yield* examineDatabase(folder, env)]
  const problems = new Set([
    ...sections.flatMap((section) => section.problems),
    !hosts.some(({ isListed }) => isListed) && `No opencode.json that applies to ${folder} lists the plugin.`,
    findLostDock(env),
    switchedOff(env) && "OPENCODE_TODO_DISABLE is set, which turns the plugin off.",
  ])
  const advice = [...problems].flatMap((problem) => (problem ? [`- ${oneLine(problem)}`] : []))
  const paragraphs = [
    [`This command is ${ID} ${THIS_COPY.version}, in ${oneLine(THIS_COPY.folder)}`],
    ...sections.map(({ lines }) => lines.map((line, position) => (position > 0 ? "  " : "") + oneLine(line))),
    advice.length > 0 ? ["To mend", ...advice] : ["Nothing to mend."],
  ]
  const output = paragraphs.map((lines) => lines.join("\n")).join("\n\n")
  return { output, warnings: [], exitCode: advice.length > 0 ? 1 : 0 }
})

const examineDatabase = Effect.fnUntraced(function* (
  folder: string,
  env: NodeJS.ProcessEnv,
): Effect.fn.Return<Findings> {
  const path = defaultPath(env)
  const nearest = nearestExisting(path)
  const elsewhere = "Set OPENCODE_TODO_DB to a file on a local disk that you may write."
  const problems = [
    Result.isFailure(Result.try(() => accessSync(nearest, constants.W_OK))) && `${nearest} is read-only. ${elsewhere}`,
    nearest !== path && !statSync(nearest).isDirectory() && `${nearest} is not a folder. ${elsewhere}`,
    statfsSync(nearest).type === NFS && `${path} is on NFS, where SQLite's log is unsafe. ${elsewhere}`,
  ]
  if (nearest !== path || statSync(path).size === 0) return { lines: [`Database: ${path}, not made yet`], problems }
  const read = Store.use(({ allSessions }) => allSessions)
  const sessions = yield* Effect.result(Effect.provide(read, Store.readOnly(path, folder)))
  if (Result.isFailure(sessions))
    return { lines: [`Database: ${path}`], problems: [...problems, sessions.failure.message] }
  const own = findProject(folder, sessions.success).sessions
  return {
    lines: [`Database: ${path}, ${plural(sessions.success.length, "session")}, ${own.length} of this project`],
    problems,
  }
})

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path))
}
