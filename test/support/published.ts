// This checkout as a user gets it: a git repository and a tarball, in a folder that lasts for one file's tests.
import { afterAll, beforeAll } from "bun:test"
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs"
import { $ } from "bun"
import { CHECKOUT, scratch } from "#harness/host/sandbox"

/** Most of the libraries' bulk, which each installation would spend seconds unpacking. */
const NEVER_LOADED = ["*.map", "*.d.ts", "*.d.cts", "effect/src", "effect/ai-docs"]

export const manifest = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, "utf8"))

export function published() {
  const folder = scratch()
  const specs = { "a git URL": `git+file://${folder}/repository`, "a tarball": `file:${folder}/plugin.tgz` }

  // The hosts fetch the plugin's dependencies from a registry. This one is ours, and serves the installed copies.
  const installed = new Map()
  function collect(folder) {
    for (const name of Object.keys(manifest(folder).dependencies ?? {})) {
      const found = [folder, CHECKOUT].map((parent) => `${parent}/node_modules/${name}`).find(existsSync)
      installed.set(name, found)
      collect(found)
    }
  }
  collect(CHECKOUT)

  const registry = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const name = new URL(request.url).pathname.slice(1)
      if (name.endsWith(".tgz")) return new Response(Bun.file(`${folder}/${name}`))
      if (!installed.has(name)) return new Response("{}", { status: 404 })
      const { version, dependencies } = manifest(installed.get(name))
      return Response.json({
        name,
        "dist-tags": { latest: version },
        versions: { [version]: { name, version, dependencies, dist: { tarball: `${registry.url}${name}.tgz` } } },
      })
    },
  })

  beforeAll(async () => {
    const tracked = await $`git ls-files -z --cached --others --exclude-standard`.cwd(CHECKOUT).text()
    for (const file of tracked.split("\0"))
      if (file && existsSync(`${CHECKOUT}/${file}`)) cpSync(`${CHECKOUT}/${file}`, `${folder}/repository/${file}`)
    await $`git init -q && git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm Copy`.cwd(
      `${folder}/repository`,
    )
    await $`${process.execPath} pm pack --quiet --filename ${folder}/plugin.tgz`.cwd(`${folder}/repository`).quiet()
    const excluded = NEVER_LOADED.map((pattern) => `--exclude=${pattern}`)
    for (const [name, path] of installed)
      await $`tar ${excluded} -cf - ${name} | gzip -1 > ${folder}/${name}.tgz`.cwd(`${path}/..`)
  }, 300_000)

  afterAll(async () => {
    await registry.stop(true)
    rmSync(folder, { recursive: true })
  }, 120_000)

  return { folder, specs, registry }
}
