// Node runs TypeScript, but not inside node_modules, and a host builds nothing that it installs. So on Node the entries
// strip the types from this package's files themselves. They and this file are JavaScript, which any Node can read.
import { createHash } from "node:crypto"
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"

const PACKAGES = new URL("../../../", import.meta.url).href
const INSIDE_LARGE_LIBRARY = /\/node_modules\/(?:effect|drizzle-orm)\/(?!.*node_modules).*\.js$/

export const isOldNode = !process.versions.bun && Number.parseInt(process.versions.node, 10) < 24

export function cacheFolder() {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "opencode-plugin-todo")
}

/** Call it before importing any TypeScript. */
export function stripTypesOnNode() {
  if (process.versions.bun) return
  if (isOldNode) throw new Error(`It needs Node 24 or later, or Bun, and this is Node ${process.versions.node}.`)
  const resolved = new Map()
  process.getBuiltinModule("node:module").registerHooks({
    // For each import in or of these libraries, Node would parse their very long lists of exports again.
    resolve(specifier, context, next) {
      const { parentURL = "" } = context
      if (specifier.startsWith(".") && INSIDE_LARGE_LIBRARY.test(parentURL))
        return { url: new URL(specifier, parentURL).href, format: "module", shortCircuit: true }
      if (!parentURL.startsWith(PACKAGES) || !specifier.startsWith("effect/")) return next(specifier, context)
      if (!resolved.has(specifier)) resolved.set(specifier, next(specifier, context))
      return { ...resolved.get(specifier), shortCircuit: true }
    },
    load(url, context, next) {
      if (!url.startsWith(PACKAGES) || !url.endsWith(".ts")) return next(url, context)
      return { format: "module", source: withoutTypes(readFileSync(new URL(url), "utf8")), shortCircuit: true }
    },
  })
}

/** Stripping would be most of a start, so each result is kept under the hash of its source. */
function withoutTypes(source) {
  const path = join(cacheFolder(), `${createHash("sha256").update(source).digest("hex")}.js`)
  try {
    return readFileSync(path, "utf8")
  } catch {
    const stripped = process.getBuiltinModule("node:module").stripTypeScriptTypes(source)
    try {
      mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 })
      writeFileSync(`${path}.${process.pid}`, stripped)
      renameSync(`${path}.${process.pid}`, path)
    } catch {
      // Without a cache the next start is only slower.
    }
    return stripped
  }
}
