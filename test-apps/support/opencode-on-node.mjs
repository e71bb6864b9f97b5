// Runs the JavaScript inside OpenCode 1's executable on Node, as its desktop app runs the server: node THIS FOLDER ARGS.
// The desktop app has a build for Node, and this one is for Bun, so the host's own files get stand-ins for Bun's modules.
// A plugin gets none.
import { readFileSync } from "node:fs"
import { createRequire, registerHooks } from "node:module"
import { DatabaseSync } from "node:sqlite"
import { pathToFileURL } from "node:url"

const [folder] = process.argv.splice(2, 1)
const HOST = pathToFileURL(`${folder}/`).href
const require = createRequire(import.meta.url)

class Database extends DatabaseSync {
  run(sql) {
    this.exec(sql)
  }

  query(sql) {
    const [objects, arrays] = [false, true].map((returnArrays) => this.prepare(sql, { returnArrays }))
    const bindable = (value) => (typeof value === "boolean" ? Number(value) : (value ?? null))
    return {
      all: (...values) => objects.all(...values.map(bindable)),
      values: (...values) => arrays.all(...values.map(bindable)),
      safeIntegers() {},
    }
  }
}

globalThis.forHost = { Database, require: (id) => (/\.(txt|md)$/.test(id) ? readFileSync(id, "utf8") : require(id)) }

const MODULES = {
  "bun:sqlite": "export const { Database } = globalThis.forHost",
  "bun:ffi": "export let dlopen, ptr, read, CString, JSCallback, FFIType = {}",
}

registerHooks({
  resolve(id, context, next) {
    if (!context.parentURL?.startsWith(HOST)) return next(id, context)
    if (id in MODULES) return { url: `data:text/javascript,${MODULES[id]}`, shortCircuit: true }
    // Bun has such packages as `ws` built in. Here they come from this checkout.
    return next(id, /^[\w-]+$/.test(id) ? { ...context, parentURL: import.meta.url } : context)
  },
  load(url, context, next) {
    if (!url.startsWith(HOST)) return next(url, context)
    const source = readFileSync(new URL(url), "utf8")
      .replaceAll("/$bunfs/root", folder)
      .replaceAll("import.meta.require", "globalThis.forHost.require")
      .replaceAll('with{type:"jsx"}', "")
    return { format: "module", source, shortCircuit: true }
  },
})

await import(`${HOST}opencode`)
