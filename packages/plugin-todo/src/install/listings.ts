// Where this plugin is listed, which copy each listing means, and which of them a host follows.
import { existsSync, readdirSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { dirname, join, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { homeOf } from "#core/paths"
import type { Profile } from "../profiles.ts"
import { ID } from "../protocol.ts"
import { type ConfigFile, type PluginEntry, readConfigFiles, type Side } from "./config-files.ts"
import type { Copy } from "./package.ts"

export interface Listing extends PluginEntry {
  /** The folder that the spec names, unless it names a git URL or a tarball, which the host installs. */
  readonly folder: string | undefined
  /** Absent if the folder is gone, or the host has not installed the spec yet. */
  readonly copy: Copy | undefined
}

/** The name, a path or URL that ends in it, or a tarball of some version. */
const NAMES_US = new RegExp(`(^|[/:])${ID}(-\\d[^/]*|\\.git|\\.tgz|/|/server\\.ts)?([@#].*)?$`)

/** What one side of a host makes of its configuration in a folder. */
export interface Installation {
  readonly files: ReadonlyArray<ConfigFile>
  readonly listings: ReadonlyArray<Listing>
  readonly used: Listing | undefined
}

export async function findInstallation(
  host: Profile,
  side: Side,
  directory: string,
  env = process.env,
): Promise<Installation> {
  const files = await readConfigFiles(host, side, directory, env)
  const listings: Array<Listing> = []
  for (const entry of files.flatMap((file) => file.entries)) {
    if (host.line === 1 && entry.key === "plugins") continue
    // OpenCode 2 takes this to remove what has been listed so far.
    if (host.line === 2 && entry.spec === `-${ID}`) listings.length = 0
    const folder = folderOf(entry)
    const copy = await copyIn(folder ?? (await cachedFolder(host, entry.spec, env)))
    if (copy || NAMES_US.test(entry.spec)) listings.push({ ...entry, folder, copy })
  }
  return { files, listings, used: listingInUse(host, listings) }
}

/** A later listing of one spec replaces the earlier. Of two copies, the later acts on OpenCode 1, and the first on 2. */
function listingInUse(host: Profile, listings: ReadonlyArray<Listing>): Listing | undefined {
  const loadable = listings.filter(({ folder, copy }) => copy || !folder)
  const target = (listing: Listing | undefined): string | undefined => listing?.folder ?? listing?.spec
  return loadable.findLast((listing) => host.line === 1 || target(listing) === target(loadable[0]))
}

/** Options that do nothing, since the listing in use is another, and has none. */
export function overruledOptions({ listings, used }: Installation): string | undefined {
  const ignored = listings.findLast(hasOptions)
  if (!used || !ignored || hasOptions(used)) return undefined
  return `The options in ${ignored.source} are ignored, because the entry in ${used.source} overrules that one. Move them there, or remove that entry.`
}

/** OpenCode 1 loads the checklist only if its terminal interface lists the plugin too. */
export function missingChecklist({ used }: Installation, terminal: Installation): string | undefined {
  if (!used || terminal.used) return undefined
  const [file, entry] = [join(dirname(used.source), "tui.json"), JSON.stringify([used.spec])]
  return `The checklist is not shown. Add "plugin": ${entry} to ${file}, or set the option "hud" to false.`
}

function hasOptions({ options }: PluginEntry): boolean {
  return Predicate.isObject(options) ? Object.keys(options).length > 0 : Predicate.isNotNullish(options)
}

function folderOf({ source, spec }: PluginEntry): string | undefined {
  if (spec.startsWith("file:///")) return Result.getOrUndefined(Result.try(() => fileURLToPath(spec)))
  return /^\.{0,2}\//.test(spec) ? resolve(dirname(source), spec) : undefined
}

/** Where the host has installed a spec. OpenCode 2 keeps a folder for each time, under a hashed name for a git URL. */
async function cachedFolder(host: Profile, spec: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const cache = join(env.XDG_CACHE_HOME || join(homeOf(env), ".cache"), host.app)
  if (host.line === 1) return join(cache, "packages", spec, "node_modules", ID)
  const inside = (folder: string): ReadonlyArray<string> =>
    existsSync(`${folder}/`) ? readdirSync(folder).map((name) => join(folder, name)) : []
  const installs = [...inside(join(cache, "npm", spec))]
  for (const folder of inside(join(cache, "npm")).flatMap(inside))
    if ((await readManifest(folder))?.dependencies?.[ID] === spec) installs.push(folder)
  const latest = installs.sort().at(-1)
  return latest && join(latest, "node_modules", ID)
}

async function copyIn(folder: string | undefined): Promise<Copy | undefined> {
  const manifest = folder === undefined ? undefined : await readManifest(folder)
  if (folder === undefined || manifest?.name !== ID) return undefined
  return { folder, version: manifest.version, dependencies: Object.keys(manifest.dependencies ?? {}) }
}

const Manifest = Schema.Struct({
  name: Schema.optional(Schema.String),
  version: Schema.optional(Schema.String),
  dependencies: Schema.optional(Schema.Record(Schema.String, Schema.String)),
})

function readManifest(folder: string): Promise<typeof Manifest.Type | undefined> {
  return readFile(join(folder, "package.json"), "utf8")
    .then(Schema.decodeUnknownPromise(Schema.fromJsonString(Manifest)))
    .catch(() => undefined)
}
