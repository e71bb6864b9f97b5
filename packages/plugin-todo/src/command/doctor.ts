// `opencode-todo doctor`: what each host would make of the configuration in a folder, and whether the database opens.
import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { plural } from "#core/describe"
import { oneLine } from "#core/list/plain"
import { decodeOptions } from "#core/options"
import { connectReadOnly, defaultPath } from "#core/storage/database"
import { Store } from "#core/storage/store"
import { findInstallation, type Listing, missingChecklist, overruledOptions } from "../install/listings.ts"
import { missingDependencies, THIS_COPY } from "../install/package.ts"
import { PROFILES, type Profile } from "../profiles.ts"
import { ID, switchedOff } from "../protocol.ts"
import { findProject } from "./project.ts"
import type { Answer } from "./run.ts"

interface Findings {
  readonly lines: ReadonlyArray<string>
  readonly problems: ReadonlyArray<string | false | undefined>
}

/** What `statfs` calls NFS on Linux. */
const NFS = 0x6969

export const doctor = Effect.fnUntraced(function* (folder: string, env = process.env): Effect.fn.Return<Answer> {
  const hosts = yield* Effect.promise(() => Promise.all(PROFILES.map((host) => examineHost(host, folder, env))))
  const sections = [...hosts, yield* examineDatabase(folder, env)]
  const problems = new Set([
    ...sections.flatMap((section) => section.problems),
    !hosts.some(({ isListed }) => isListed) && `No opencode.json that applies to ${folder} lists the plugin.`,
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

async function examineHost(
  host: Profile,
  folder: string,
  env: NodeJS.ProcessEnv,
): Promise<Findings & { readonly isListed: boolean }> {
  const server = await findInstallation(host, "server", folder, env)
  const terminal = await findInstallation(host, "terminal", folder, env)
  const unreadable = [...server.files, ...terminal.files].map(
    ({ path, fault }) => fault && `${path} cannot be read: ${fault}`,
  )
  const { listings, used } = server
  if (listings.length === 0) return { isListed: false, lines: [`${host.name}: not listed`], problems: unreadable }

  const checklist = terminal.used
  const { options, problems } = decodeOptions(used?.options)
  const noChecklist = host.terminal && options.hud && missingChecklist(server, terminal)
  const copiesDiffer = used?.copy && checklist?.copy && used.copy.folder !== checklist.copy.folder
  return {
    isListed: true,
    lines: [
      host.name,
      ...listings.map((listing) => `${listing === used ? "In use" : "Not in use"}: ${describe(listing)}`),
      ...(checklist ? [`Checklist: ${describe(checklist)}`] : []),
      ...(used ? [`Options: ${JSON.stringify(options)}`] : []),
    ],
    problems: [
      ...unreadable,
      ...listings.map(
        ({ source, folder, copy }) =>
          folder &&
          !copy &&
          `${source} lists ${folder}, which is no folder with the plugin in it. A tarball is listed as file:PATH.`,
      ),
      used?.copy && missingDependencies(used.copy),
      overruledOptions(server),
      ...problems.map((problem) => `${used?.source}: ${problem}`),
      !options.enabled && `${used?.source} sets "enabled" to false, which turns the plugin off.`,
      noChecklist && `On OpenCode 1: ${noChecklist} For OpenCode 2 alone, list the plugin under "plugins".`,
      copiesDiffer && `${checklist.source} lists another copy than ${used.source}. List the same one in both.`,
    ],
  }
}

function describe({ source, spec, folder, copy }: Listing): string {
  const listed = `${source} lists ${spec}`
  if (!copy) return `${listed} (${folder ? "missing" : "not installed yet"})`
  return `${listed} (${copy.version}${copy.folder === spec ? "" : `, in ${copy.folder}`})`
}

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
  const store = Store.layer(path, { installation: "command", directory: folder }, connectReadOnly)
  const sessions = yield* Effect.result(
    Effect.provide(
      Store.use(({ allSessions }) => allSessions),
      store,
    ),
  )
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
