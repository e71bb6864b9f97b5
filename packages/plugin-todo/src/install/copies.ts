// Finds the copy of this package that a spec refers to: the folder that it names, or where the host installed it.
import { existsSync, readdirSync, readFileSync } from "node:fs"
import nodePath, { join } from "node:path"
import { fileURLToPath } from "node:url"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { homeOf } from "#core/paths"
import type { Profile } from "../profiles.ts"
import { ID } from "../protocol.ts"
import type { PluginEntry } from "./config-files.ts"
import type { Copy } from "./package.ts"

/** Returns undefined for a git URL or a tarball, which the host installs. */
export function folderOf({ base, spec }: Pick<PluginEntry, "base" | "spec">, system = nodePath): string | undefined {
  const windows = system.sep === "\\"
  if (spec.startsWith("file:///")) return Result.getOrUndefined(Result.try(() => fileURLToPath(spec, { windows })))
  return system.isAbsolute(spec) || /^\.\.?([\\/]|$)/.test(spec) ? system.resolve(base, spec) : undefined
}

/** Where the host has installed a spec. OpenCode 2 keeps a folder for each time, under a hashed name for a git URL. */
export function cachedFolder(host: Profile, spec: string, env: NodeJS.ProcessEnv): string | undefined {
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

export function copyIn(folder: string | undefined): Copy | undefined {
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
