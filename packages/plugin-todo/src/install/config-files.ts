// The hosts' local configuration files, and the plugin entries in them. Remote and managed configuration is not read.
import { existsSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parseLoosely } from "#core/input/json"

export type HostVersion = 1 | 2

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

/** The files of this name that the host reads in a folder, in its order. */
export function readConfigFiles(
  host: HostVersion,
  name: "opencode" | "tui",
  directory: string,
): Promise<ReadonlyArray<ConfigFile>> {
  const { env } = process
  const within = (folder: string): ReadonlyArray<string> => [
    join(folder, `${name}.json`),
    join(folder, `${name}.jsonc`),
  ]
  const project = /^(1|true)$/i.test(env.OPENCODE_DISABLE_PROJECT_CONFIG ?? "") ? [] : upwards(host, directory)
  const downwards = project.toReversed()
  const hidden = (host === 1 ? [...project, homedir()] : downwards).map((folder) => join(folder, ".opencode"))
  const global = join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode")
  const paths = [
    ...within((host === 2 && env.OPENCODE_CONFIG_DIR) || global),
    name === "tui" ? env.OPENCODE_TUI_CONFIG : env.OPENCODE_CONFIG,
    ...[...downwards, ...hidden].flatMap(within),
    ...(env.OPENCODE_CONFIG_DIR ? within(env.OPENCODE_CONFIG_DIR) : []),
  ]
  return Promise.all([...new Set(paths)].flatMap((path) => (path && existsSync(path) ? [readConfigFile(path)] : [])))
}

/** OpenCode 1 looks no higher than the top of a git repository. */
function upwards(host: HostVersion, folder: string): ReadonlyArray<string> {
  const isTop = folder === dirname(folder) || (host === 1 && existsSync(join(folder, ".git")))
  return isTop ? [folder] : [folder, ...upwards(host, dirname(folder))]
}

async function readConfigFile(path: string): Promise<ConfigFile> {
  try {
    const text = (await readFile(path, "utf8")).replace(/\{env:(\w+)\}/g, (_, name) => process.env[name] ?? "")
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
