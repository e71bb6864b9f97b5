// The plugin entries in one source of a host's configuration. What a host gets from a server or a macOS profile is not read.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parseLoosely } from "#core/input/json"
import { expandHome, homeOf } from "#core/paths"

export interface PluginEntry {
  /** The file, folder or variable that holds it. */
  readonly source: string
  /** The folder that a relative spec starts from. */
  readonly base: string
  /** OpenCode 1 reads only `plugin`, and OpenCode 2 both. */
  readonly key: "plugin" | "plugins"
  readonly spec: string
  readonly options: unknown
}

export interface ConfigFile {
  readonly path: string
  readonly entries: ReadonlyArray<PluginEntry>
  /** OpenCode 2 takes these settings whole from the last source that has any. */
  readonly experimental?: object | undefined
  /** Why it could not be read. */
  readonly fault?: string
}

const entries = Schema.optional(Schema.Array(Schema.Unknown))
const decodeConfig = Schema.decodeUnknownSync(
  Schema.Struct({ plugin: entries, plugins: entries, experimental: Schema.optional(Schema.ObjectKeyword) }),
)
const decodeEntry = Schema.decodeUnknownOption(
  Schema.Union([
    Schema.String,
    Schema.Tuple([Schema.String, Schema.optionalKey(Schema.Unknown)]),
    Schema.Struct({ package: Schema.String, options: Schema.optional(Schema.Unknown) }),
  ]),
)

/** What a script imports from, less the path to a server entry. */
const IMPORTED_PACKAGE = /from\s*["'](.+?)(\/packages\/plugin-todo\/src)?(\/server[\w.-]*)?["']/g

/** `path` may also be the name of a variable. Gives nothing if the source is not there. */
export function readSource(path: string, directory: string, env: NodeJS.ProcessEnv): ConfigFile | undefined {
  const content = env[path]
  if (!content && !existsSync(path)) return undefined
  try {
    if (content) return configIn(content, path, directory, env)
    if (statSync(path).isDirectory()) return { path, entries: readdirSync(path).sort().flatMap(entryInFolder(path)) }
    return configIn(readFileSync(path, "utf8"), path, dirname(path), env)
  } catch (error) {
    return { path, entries: [], fault: (error as Error).message }
  }
}

function configIn(text: string, source: string, base: string, env: NodeJS.ProcessEnv): ConfigFile {
  const config = decodeConfig(parseLoosely(text.replace(/\{env:(\w+)\}/g, (_, name) => env[name] ?? "").trim() || "{}"))
  const textOf = (_: string, file: string): string =>
    readFileSync(resolve(base, expandHome(file, homeOf(env))), "utf8").trim()
  // Only a spec's `{file:…}` is read. Elsewhere it mostly names a key.
  const entry = (key: PluginEntry["key"], spec: string, options?: unknown): PluginEntry => {
    return { source, base, key, spec: spec.replace(/\{file:([^}]+)\}/g, textOf), options }
  }
  const entries = (["plugin", "plugins"] as const).flatMap((key) =>
    (config[key] ?? [])
      .flatMap((given) => Option.toArray(decodeEntry(given)))
      .map((given) => {
        if (typeof given === "string") return entry(key, given)
        return "package" in given ? entry(key, given.package, given.options) : entry(key, ...given)
      }),
  )
  return { path: source, entries, experimental: config.experimental }
}

/** A package, which only OpenCode 2 loads from there, or a script that is or exports a package's server entry. */
function entryInFolder(folder: string): (name: string) => ReadonlyArray<PluginEntry> {
  return (name) => {
    const source = join(folder, name)
    if (!existsSync(source)) return []
    const real = realpathSync(source)
    const entry = { source, base: dirname(real), options: undefined }
    if (statSync(real).isDirectory()) return [{ ...entry, key: "plugins", spec: real }]
    const script = /\.[jt]s$/.test(name) ? readFileSync(real, "utf8") : ""
    const specs = new Set(script.matchAll(IMPORTED_PACKAGE).map(([, spec = ""]) => spec))
    return [...specs].map((spec) => ({ ...entry, key: "plugin", spec }))
  }
}
