// Node runs TypeScript, but not inside node_modules, and a host builds nothing that it installs. So on Node the entries
// strip the types from this package's files themselves. They and this file are JavaScript, which any Node can read.
import { readFileSync } from "node:fs"

const PACKAGES = new URL("../../../", import.meta.url).href

export const isOldNode = !process.versions.bun && Number.parseInt(process.versions.node, 10) < 24

/** Call it before importing any TypeScript. */
export function stripTypesOnNode() {
  if (process.versions.bun) return
  if (isOldNode) throw new Error(`It needs Node 24 or later, or Bun, and this is Node ${process.versions.node}.`)
  const { registerHooks, stripTypeScriptTypes } = process.getBuiltinModule("node:module")
  registerHooks({
    load(url, context, next) {
      if (!url.startsWith(PACKAGES) || !url.endsWith(".ts")) return next(url, context)
      return { format: "module", source: stripTypeScriptTypes(readFileSync(new URL(url), "utf8")), shortCircuit: true }
    },
  })
}
