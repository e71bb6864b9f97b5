import { afterAll, beforeAll, expect, test } from "bun:test"
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs"
import { dirname } from "node:path"
import { $, Glob } from "bun"
import { CHECKOUT, scratch } from "#harness/host/sandbox"
import { Screen } from "#harness/host/screen"
import { call } from "#harness/model/server"
import { check, counts, create, onBothHosts, ownRig } from "../support/hosts.ts"

const folder = scratch()
const specs = { "a git URL": `git+file://${folder}/repository`, "a tarball": `file:${folder}/plugin.tgz` }

// The hosts fetch the plugin's dependencies from a registry. This one is ours, and serves the installed copies.
const manifest = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, "utf8"))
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
  for (const [name, path] of installed) await $`tar -czf ${folder}/${name}.tgz ${name}`.cwd(`${path}/..`)
}, 90_000)

afterAll(async () => {
  await registry.stop(true)
  rmSync(folder, { recursive: true })
})

const files = { "TODO.md": "- [ ] Parse\n- [ ] Print\n" }

async function status(command, rig, directory) {
  const env = { ...rig.sandbox.env, PATH: `${dirname(process.execPath)}:${process.env.PATH}` }
  const { exitCode, stdout, stderr } = await $`${command} status`.cwd(directory).env(env).quiet().nothrow()
  return [exitCode, `${stdout}${stderr}`]
}

onBothHosts("installed by the host, outside the checkout", ({ version }) => {
  test.each(Object.keys(specs))("from %s, it reminds, shows the list, and its command reports", async (source) => {
    const rig = ownRig(version, { npm_config_registry: registry.url.href })
    const session = await rig.open({ spec: specs[source], files })
    expect(counts(await rig.turn(session, [create("Installed"), rig.work]))).toEqual([0, 0, 1])
    const other = await rig.open({ spec: specs[source], files, protocol: "anthropic" })
    expect(counts(await rig.turn(other, [create("Installed"), rig.work]))).toEqual([0, 0, 1])
    await using screen = new Screen(rig, session.directory, { session: session.id, attach: true })
    expect(await screen.shows("1 todo")).toContain("◼ Installed")

    await rig.turn(other, [check(0), call("todo", { action: "create", file: "TODO.md" }), check(0)])
    await rig.server.stop()
    const search = { cwd: rig.sandbox.home, dot: true, absolute: true, onlyFiles: false }
    const [command] = new Glob("**/node_modules/.bin/opencode-todo").scanSync(search)
    expect(await status(command, rig, other.directory)).toEqual([1, "1 of 2 done, 1 open\n"])
    await rig.stop()
  })
})

onBothHosts("the recipe for CI", ({ version }) => {
  test("a run works through the file in OPENCODE_TODO_FILE, and status then passes", async () => {
    const rig = ownRig(version, { OPENCODE_TODO_FILE: "TODO.md" })
    const directory = rig.sandbox.project({ files })
    await rig.run(directory, [check(0), check(1)], "Work through the todo list.")
    expect(readFileSync(`${directory}/TODO.md`, "utf8")).toBe("- [x] Parse\n- [x] Print\n")
    const command = `${CHECKOUT}/${manifest(CHECKOUT).bin["opencode-todo"]}`
    expect(await status(command, rig, directory)).toEqual([0, "2 of 2 done\n"])
    await rig.stop()
  })
})
