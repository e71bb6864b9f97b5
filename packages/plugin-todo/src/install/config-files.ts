// The hosts' local configuration files, and the plugin entries in them. Remote and managed configuration is not read.
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parseLoosely } from "#core/input/json"
import { homeOf } from "#core/paths"
import type { Profile } from "../profiles.ts"

export type Side = "server" | "terminal"

export interface PluginEntry {
  /** The file that holds it. */
  readonly source: string
  /** OpenCode 1 reads only `plugin`, and OpenCode 2 both. */
  readonly key: "plugin" | "plugins"
  readonly spec: string
  readonly options: unknown
}

export interface ConfigFile {
  readonly path: string
  readonly entries: ReadonlyArray<PluginEntry>
  /** Why it could not be read. */
  readonly fault?: string
}

const entries = Schema.optional(Schema.Array(Schema.Unknown))
const decodeConfig = Schema.decodeUnknownSync(Schema.Struct({ plugin: entries, plugins: entries }))
const decodeEntry = Schema.decodeUnknownOption(
  Schema.Union([
    Schema.String,
    Schema.Tuple([Schema.String, Schema.optionalKey(Schema.Unknown)]),
    Schema.Struct({ package: Schema.String, options: Schema.optional(Schema.Unknown) }),
  ]),
)

/** The files that one side of the host reads in a folder, in its order. */
export function readConfigFiles(
  host: Profile,
  side: Side,
  directory: string,
  env: NodeJS.ProcessEnv,
): Promise<ReadonlyArray<ConfigFile>> {
  const home = homeOf(env)
  const ancestors = /^(1|true)$/i.test(env.OPENCODE_DISABLE_PROJECT_CONFIG ?? "") ? [] : downTo(directory)
  const top = ancestors.findLastIndex((folder) => existsSync(join(folder, ".git")))
  const global = join(env.XDG_CONFIG_HOME || join(home, ".config"), host.app)
  const paths = host[side]?.({ home, global, repository: ancestors.slice(Math.max(top, 0)), ancestors, env })
  return Promise.all(
    [...new Set(paths)].flatMap((path) => (path && existsSync(path) ? [readConfigFile(path, env)] : [])),
  )
}

function downTo(folder: string): ReadonlyArray<string> {
  return folder === dirname(folder) ? [folder] : [...downTo(dirname(folder)), folder]
}

async function readConfigFile(path: string, env: NodeJS.ProcessEnv): Promise<ConfigFile> {
  try {
    const text = (await readFile(path, "utf8")).replace(/\{env:(\w+)\}/g, (_, name) => env[name] ?? "")
    const config = decodeConfig(parseLoosely(text.trim() || "{}"))
    const entriesOf = (key: PluginEntry["key"]): ReadonlyArray<PluginEntry> =>
      (config[key] ?? [])
        .flatMap((entry) => Option.toArray(decodeEntry(entry)))
        .map((entry) => {
          if (typeof entry === "string") return { source: path, key, spec: entry, options: undefined }
          const [spec, options] = "package" in entry ? [entry.package, entry.options] : entry
          return { source: path, key, spec, options }
        })
    return { path, entries: [...entriesOf("plugin"), ...entriesOf("plugins")] }
  } catch (error) {
    return { path, entries: [], fault: (error as Error).message }
  }
}
