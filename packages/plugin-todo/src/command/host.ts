// Which OpenCode a command works with, and the configuration that makes its server load this copy of the plugin.
import { execFile } from "node:child_process"
import { accessSync, constants } from "node:fs"
import { delimiter, resolve } from "node:path"
import { parseArgs, promisify } from "node:util"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { parseLoosely } from "#core/input/json"
import { realPath } from "#core/paths"
import type { FindHost, Host } from "#runner/agent/server"
import { type CommandError, orFail, refuse } from "#runner/error"
import { findInstallation } from "../install/listings.ts"
import { THIS_COPY } from "../install/package.ts"
import { KILO, OPENCODE_1, OPENCODE_2, type Profile, variableOf } from "../profiles.ts"
import { ID } from "../protocol.ts"

export interface HostOptions {
  readonly host: string
  readonly model?: string
  readonly agent?: string
}

/** By what `--version` prints. Kilo numbers its releases from 7. */
const VERSIONS: ReadonlyArray<readonly [RegExp, Profile]> = [
  [/^opencode v\d/m, OPENCODE_2],
  [/^[01]\.\d+\.\d/m, OPENCODE_1],
  [/^\d+\.\d+\.\d/m, KILO],
]
const VERSION_LIMIT = 60_000

/** The flags of `opencode run` whose effect we can give. */
const PASSED_ON = {
  auto: { type: "boolean" },
  standalone: { type: "boolean" },
  attach: { type: "string" },
  server: { type: "string" },
  password: { type: "string", short: "p" },
  username: { type: "string", short: "u" },
  dir: { type: "string" },
  model: { type: "string", short: "m" },
  variant: { type: "string" },
  agent: { type: "string" },
} as const

/** Throws at once for a wrong flag among the words after `--`. The host is asked only by the returned function. */
export function chooseHost(options: HostOptions, args: Array<string>): FindHost {
  const { values } = Result.getOrThrowWith(
    Result.try(() => parseArgs({ args, options: PASSED_ON })),
    (error) => {
      const taken = Object.keys(PASSED_ON).map((name) => `--${name}`)
      return new Error(
        `${(error as Error).message.split(/\.\s/)[0]}. After --, only these are taken: ${taken.join(", ")}.`,
      )
    },
  )
  if (values.dir !== undefined && realPath(resolve(values.dir)) !== realPath(process.cwd()))
    throw new Error("--dir names another folder. Start the command in that folder instead.")
  const url = values.attach ?? values.server
  if (url !== undefined && !/^https?:\/\/./.test(url)) throw new Error(`'${url}' is not the URL of a server.`)
  const command = onPath(options.host)

  return Effect.fnUntraced(function* (folder: string): Effect.fn.Return<Host, CommandError> {
    const env = { ...process.env, BUN_BE_BUN: undefined }
    const version = promisify(execFile)(command, ["--version"], { env, timeout: VERSION_LIMIT, killSignal: "SIGKILL" })
    const { stdout = "", killed } = yield* Effect.promise(() => version.catch((error) => error))
    const profile = VERSIONS.find(([printed]) => printed.test(stdout))?.[1]
    if (killed) return yield* refuse(`'${options.host} --version' did not answer within a minute.`)
    if (!profile)
      return yield* refuse(
        `'${options.host}' is not on the PATH, or is not OpenCode. Install OpenCode, or name it with --host PATH.`,
      )
    if (values.variant !== undefined && profile.line === 2)
      return yield* refuse("OpenCode 2 has no --variant. Write --model PROVIDER/MODEL#VARIANT.")
    const prefix = profile.app.toUpperCase()
    const password =
      values.password ??
      (profile.line === 2 ? process.env.OPENCODE_PASSWORD : undefined) ??
      variableOf(profile, "SERVER_PASSWORD")
    const username = values.username ?? variableOf(profile, "SERVER_USERNAME") ?? profile.app
    const config = yield* orFail(`${prefix}_CONFIG_CONTENT cannot be read`, () => configFor(profile, folder))
    return {
      name: profile.name,
      line: profile.line,
      command,
      prefix,
      env: { [`${prefix}_CONFIG_CONTENT`]: JSON.stringify(config), OPENCODE_TODO_DISABLE: undefined },
      attach: url === undefined ? undefined : { url, username, password: password ?? "" },
      model: values.model ?? options.model,
      variant: values.variant,
      agent: values.agent ?? options.agent,
      auto: values.auto === true,
    }
  })
}

/** Lists this copy of the plugin in place of any that the user has, with their options as far as a run can follow them. */
function configFor(profile: Profile, folder: string): object {
  const given = Object(parseLoosely(variableOf(profile, "CONFIG_CONTENT") || "{}"))
  const { used, files } = findInstallation(profile, "server", folder)
  const { tools, ...theirs } = Object(used?.options)
  const options = { ...theirs, ...(tools?.length > 0 && { tools }), enabled: true }
  if (profile.line === 1) return { ...given, plugin: [...(given.plugin ?? []), [THIS_COPY.folder, options]] }
  // On OpenCode 2 a run's sessions are children themselves, so their subagents lie one level deeper.
  const experimental: { subagent_depth?: number } = files.findLast((file) => file.experimental)?.experimental ?? {}
  return {
    ...given,
    plugins: [
      ...(given.plugins ?? []),
      `-${ID}`,
      { package: THIS_COPY.folder, options: { ...options, subagents: true } },
    ],
    experimental: { ...experimental, subagent_depth: (experimental.subagent_depth ?? 1) + 1 },
  }
}

/** The PATH is searched now, since a worktree gets another. */
function onPath(command: string): string {
  const candidates = command.includes("/") ? [""] : (process.env.PATH ?? "").split(delimiter)
  const isProgram = (path: string): boolean => Result.isSuccess(Result.try(() => accessSync(path, constants.X_OK)))
  return candidates.map((folder) => resolve(folder, command)).find(isProgram) ?? command
}
