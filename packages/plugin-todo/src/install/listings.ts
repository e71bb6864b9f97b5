// Finds where this plugin is listed in a host's configuration, which copy each listing refers to, and which of the listings
// the host follows.
import { existsSync, readdirSync, readFileSync } from "node:fs"
import nodePath, { dirname, join, resolve } from "node:path"
import { unescape as unescapeURL } from "node:querystring"
import { fileURLToPath } from "node:url"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { homeOf, pathKey } from "#core/paths"
import { type Places, type Profile, variableOf } from "../profiles.ts"
import { ID } from "../protocol.ts"
import { type ConfigFile, type PluginEntry, readSource } from "./config-files.ts"
import type { Copy } from "./package.ts"

export interface Listing extends PluginEntry {
  /** The folder that the spec names, unless it names a git URL or a tarball, which the host installs. */
  readonly folder: string | undefined
  /** The folder, repository or tarball on this machine that the spec names. */
  readonly origin: string | undefined
  /** Absent if the folder is gone, or the host has not installed the spec yet. */
  readonly copy: Copy | undefined
}

/** What one side of a host makes of its configuration in a folder. */
interface Installation {
  /** Wherever the host looks, starting with its global file. */
  readonly sources: ReadonlyArray<string>
  /** The sources that exist. */
  readonly files: ReadonlyArray<ConfigFile>
  readonly listings: ReadonlyArray<Listing>
  readonly used: Listing | undefined
}

/** The name, a path or URL that ends in it, or a tarball of some version. */
const NAMES_US = new RegExp(`(^|[\\\\/:])${ID}(-\\d[^/]*|\\.git|\\.tgz|[\\\\/](server\\.ts)?)?([@#].*)?$`)

export function findInstallation(
  host: Profile,
  side: "server" | "terminal",
  directory: string,
  env = process.env,
): Installation {
  const sources = [...new Set(host[side]?.(placesOf(host, directory, env)))].flatMap((source) => source || [])
  const files = sources.flatMap((source) => readSource(source, directory, env) ?? [])
  const listings: Array<Listing> = []
  for (const entry of files.flatMap((file) => file.entries)) {
    if (host.line === 1 && entry.key === "plugins") continue
    // OpenCode 2 takes this to remove what has been listed so far.
    if (host.line === 2 && entry.spec === `-${ID}`) listings.length = 0
    const folder = folderOf(entry)
    const copy = copyIn(folder ?? cachedFolder(host, entry.spec, env))
    const origin = originOf(entry)
    // Until the host has installed a local repository, only the repository itself says what it holds.
    if (copy || copyIn(origin) || NAMES_US.test(entry.spec)) listings.push({ ...entry, folder, origin, copy })
  }
  return { sources, files, listings, used: listingInUse(host, listings) }
}

/**
 * A later listing of one spec replaces the earlier. Of two copies, the later acts on OpenCode 1, and the first on 2.
 */
function listingInUse(host: Profile, listings: ReadonlyArray<Listing>): Listing | undefined {
  const loadable = listings.filter(({ folder, copy }) => copy || !folder)
  const targets = loadable.map(({ folder, spec }) => (folder ? pathKey(folder) : spec))
  return loadable.findLast((_, position) => host.line === 1 || targets[position] === targets[0])
}

/** Returns a warning if a listing has options, but the host uses another listing that has none. */
export function overruledOptions({ listings, used }: Installation): string | undefined {
  const ignored = listings.findLast(hasOptions)
  if (!used || !ignored || hasOptions(used)) return undefined
  return `The options in ${ignored.source} are ignored, because the entry in ${used.source} overrules that one. Move them there, or remove that entry.`
}

/** OpenCode 1 loads the checklist only if its terminal interface lists the plugin too. */
export function missingChecklist({ used }: Installation, terminal: Installation): string | undefined {
  if (!used || terminal.used) return undefined
  const beside = join(used.base, "tui.json")
  const readsBeside = terminal.sources.includes(beside)
  const file = readsBeside ? beside : terminal.sources[0]
  const spec = readsBeside ? used.spec : (used.folder ?? used.spec)
  return `The checklist is not shown. Add "plugin": ${JSON.stringify([spec])} to ${file}, or set the option "hud" to false.`
}

function hasOptions({ options }: PluginEntry): boolean {
  return Predicate.isObject(options) ? Object.keys(options).length > 0 : Predicate.isNotNullish(options)
}

export function placesOf(host: Profile, directory: string, env: NodeJS.ProcessEnv): Places {
  const home = homeOf(env)
  const ancestors = projectSwitchedOffBy(host, env) ? [] : downTo(directory)
  const top = ancestors.findLastIndex((folder) => existsSync(join(folder, ".git")))
  const systems: Record<string, string> = {
    darwin: "/Library/Application Support",
    win32: env.ProgramData || "C:\\ProgramData",
  }
  const variable = (name: string): string | undefined => variableOf(host, name, env)
  const managed = host.line === 1 && variable("TEST_MANAGED_CONFIG_DIR")
  return {
    home,
    global: join(env.XDG_CONFIG_HOME || join(home, ".config"), host.app),
    system: managed || join(systems[process.platform] ?? "/etc", host.app),
    repository: ancestors.slice(Math.max(top, 0)),
    ancestors,
    named: { file: variable("CONFIG"), terminalFile: variable("TUI_CONFIG"), folder: variable("CONFIG_DIR") },
  }
}

export function projectSwitchedOffBy(host: Profile, env: NodeJS.ProcessEnv): string | undefined {
  const name = host.projectSwitches.find((name) => env[name] !== undefined)
  return name && /^(1|true)$/i.test(env[name] ?? "") ? name : undefined
}

function downTo(folder: string): ReadonlyArray<string> {
  return folder === dirname(folder) ? [folder] : [...downTo(dirname(folder)), folder]
}

/** Returns undefined for a git URL or a tarball, which the host installs. */
export function folderOf({ base, spec }: Pick<PluginEntry, "base" | "spec">, system = nodePath): string | undefined {
  const windows = system.sep === "\\"
  if (spec.startsWith("file:///")) return Result.getOrUndefined(Result.try(() => fileURLToPath(spec, { windows })))
  return system.isAbsolute(spec) || /^\.\.?([\\/]|$)/.test(spec) ? system.resolve(base, spec) : undefined
}

function originOf({ base, spec }: PluginEntry): string | undefined {
  const location = spec.replace(/^git\+|#.*/g, "")
  const path = /^file:(.+)/.exec(location)?.[1]
  return folderOf({ base, spec: location }) ?? (path && resolve(base, unescapeURL(path)))
}

/** Where the host has installed a spec. OpenCode 2 keeps a folder for each time, under a hashed name for a git URL. */
function cachedFolder(host: Profile, spec: string, env: NodeJS.ProcessEnv): string | undefined {
  const cache = join(env.XDG_CACHE_HOME || join(homeOf(env), ".cache"), host.app)
  if (host.line === 1) return join(cache, "packages", spec, "node_modules", ID)
  const inside = (folder: string): ReadonlyArray<string> =>
    existsSync(`${folder}/`) ? readdirSync(folder).map((name) => join(folder, name)) : []
  const hashed = inside(join(cache, "npm"))
    .flatMap(inside)
    .filter((folder) => readManifest(folder)?.dependencies?.[ID] === spec)
  const latest = [...inside(join(cache, "npm", spec)), ...hashed].sort().at(-1)
  return latest && join(latest, "node_modules", ID)
}

function copyIn(folder: string | undefined): Copy | undefined {
  const manifest = folder === undefined ? undefined : readManifest(folder)
  if (folder === undefined || manifest?.name !== ID) return undefined
  return { folder, version: manifest.version, dependencies: Object.keys(manifest.dependencies ?? {}) }
}

const Manifest = Schema.Struct({
  name: Schema.optional(Schema.String),
  version: Schema.optional(Schema.String),
  dependencies: Schema.optional(Schema.Record(Schema.String, Schema.String)),
})
const decodeManifest = Schema.decodeUnknownSync(Schema.fromJsonString(Manifest))

function readManifest(folder: string): typeof Manifest.Type | undefined {
  return Result.getOrUndefined(Result.try(() => decodeManifest(readFileSync(join(folder, "package.json"), "utf8"))))
}
