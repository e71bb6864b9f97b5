// The server side and the command on Node 24, which is what OpenCode 1's desktop app runs plugins on.
import { beforeAll, expect, setDefaultTimeout, test } from "bun:test"

import { dirname } from "node:path"
import { $, Glob } from "bun"
import { connect } from "#core/storage/database"
import { CHECKOUT, COMMAND, writeFiles } from "#harness/host/sandbox"
import { until } from "#harness/host/server"
import { call } from "#harness/model/server"
import { check, counts, create, ownRig } from "../test/support/hosts.ts"
import { manifest, published } from "../test/support/published.ts"
import { expectPlanWorkedThrough, PLAN } from "./support/linked-plan.ts"
import { moveToNode, NODE } from "./support/other-hosts.ts"

setDefaultTimeout(300_000)
const { specs, registry } = published()
const rig = ownRig(1, { OPENCODE_CLIENT: "desktop", npm_config_registry: registry.url.href })
beforeAll(() => moveToNode(rig))

const LAUNCHER = `${CHECKOUT}/${manifest(CHECKOUT).bin["opencode-todo"]}`

async function command(line, directory, path = dirname(NODE)) {
  const { exitCode, stdout, stderr } = await $`${line}`
    .cwd(directory)
    .env({ HOME: rig.sandbox.home, PATH: path })
    .quiet()
    .nothrow()
  return [exitCode, `${stdout}${stderr}`]
}

test("from a directory, a linked plan is worked through with reminders, a check and continuation", async () => {
  const session = await rig.open(PLAN)
  await expectPlanWorkedThrough(rig, session)
  const onBun = await command([process.execPath, COMMAND, "status"], session.directory)
  expect(onBun).toEqual([0, expect.stringContaining("2 of 2 done")])
})

test.each(Object.keys(specs))("from %s, it loads inside node_modules, and repairs loose JSON", async (source) => {
  const session = await rig.open({ spec: specs[source] })
  const requests = await rig.turn(session, [call("todo", { action: "create", items: "['One', 'Two',]" }), rig.work])
  expect([counts(requests), await rig.list(session)]).toEqual([
    [0, 0, 1],
    ["in_progress: One", "pending: Two"],
  ])
})

/** A project with an open item, and with files that would change what Bun does there. */
async function projectWithList() {
  const session = await rig.open({ spec: specs["a tarball"] })
  await rig.turn(session, [create("One")])
  writeFiles(session.directory, {
    ".env": "XDG_DATA_HOME=elsewhere",
    "bunfig.toml": 'preload = ["./preload.js"]',
    "preload.js": "process.exit(9)",
  })
  return session.directory
}

test("the installed command needs no Bun, and reads neither .env nor a preload script", async () => {
  const directory = await projectWithList()
  const search = { cwd: rig.sandbox.home, dot: true, absolute: true, onlyFiles: false }
  const [installed] = new Glob("**/node_modules/.bin/opencode-todo").scanSync(search)
  expect(await command([installed, "status"], directory)).toEqual([1, "0 of 1 done, 1 open\n"])
})

test("an older Node hands the command to Bun, and without Bun says what is needed", async () => {
  const directory = await projectWithList()
  const pretend = 'data:text/javascript,Object.defineProperty(process.versions, "node", { value: "20.1.0" })'
  const line = [NODE, "--import", pretend, LAUNCHER, "status"]
  writeFiles(rig.sandbox.root, { "bin/bun": `#!/bin/sh\nexec "${process.execPath}" "$@"` })
  await $`chmod +x ${rig.sandbox.root}/bin/bun`
  expect(await command(line, directory, `${rig.sandbox.root}/bin`)).toEqual([1, "0 of 1 done, 1 open\n"])
  expect(await command(line, directory)).toEqual([2, expect.stringMatching(/needs Node 24 .* Node 20\.1\.0/)])
})

test("while Bun holds the database's lock, the user is told, and writing works again afterwards", async () => {
  const session = await rig.open(PLAN)
  await rig.turn(session, [create("One"), check(0)])
  const { $client } = connect(rig.sandbox.database)
  $client.run("BEGIN IMMEDIATE")
  await rig.turn(session, [create("Two")]).finally(() => $client.close(true))
  await until("the warning", () => rig.server.log.includes("cannot be used: database is locked"))
  await rig.turn(session, [create("Three"), check(0)])
  expect(await rig.list(session)).toEqual(["completed: Three"])
})
