// Two more hosts with OpenCode 1's API: its own JavaScript on Node, and Kilo.
import { chmodSync, renameSync } from "node:fs"
import { $ } from "bun"
import { CHECKOUT, OFFLINE_FOLDER, writeFiles } from "#harness/host/sandbox"
import { ownRig } from "../../test/support/hosts.ts"

const PLATFORM = `${process.platform}-${process.arch}`
export const NODE = `${CHECKOUT}/node_modules/node-${PLATFORM}/bin/node`

/** Only code inside the executable can read its files, so a plugin copies them out. */
const unpacker = (target) => `
  import { readdirSync, readFileSync, writeFileSync } from "node:fs"
  for (const name of readdirSync("/$bunfs/root").filter((name) => /^opencode$|\\.(js|txt|md|wasm)$/.test(name)))
    writeFileSync("${target}/" + name, readFileSync("/$bunfs/root/" + name))
  process.exit()`

export async function moveToNode(rig) {
  const { root, env } = rig.sandbox
  writeFiles(root, {
    "unpacker.js": unpacker(`${root}/host`),
    "host/on-node": `#!/bin/sh\nexec "${NODE}" "${import.meta.dir}/opencode-on-node.mjs" "${root}/host" "$@"`,
  })
  const OPENCODE_CONFIG_CONTENT = JSON.stringify({ plugin: ["./unpacker.js"] })
  await $`${rig.command} debug config`
    .cwd(root)
    .env({ ...env, OPENCODE_CONFIG_CONTENT })
    .quiet()
  rig.command = `${root}/host/on-node`
  chmodSync(rig.command, 0o755)
}

export function kiloRig(env) {
  const off = ["PRESENCE", "SESSION_INGEST", "SHARE", "CODEBASE_INDEXING"].map((name) => [`KILO_DISABLE_${name}`, "1"])
  const rig = ownRig(1, { ...Object.fromEntries(off), KILO_TELEMETRY_LEVEL: "off", KILO_NO_DAEMON: "1", ...env })
  const { home, env: all } = rig.sandbox
  for (const [name, value] of Object.entries(all)) all[name.replace(/^OPENCODE_(?!TODO)/, "KILO_")] = value
  renameSync(`${home}/.config/opencode`, `${home}/.config/kilo`)
  writeFiles(`${home}/.config/kilo`, {
    "package-lock.json": OFFLINE_FOLDER["package-lock.json"].replace("@opencode-ai", "@kilocode"),
  })
  rig.command = `${CHECKOUT}/node_modules/@kilocode/cli-${PLATFORM}/bin/kilo`
  // Kilo answers a prompt before it has been through its queue, where a continuation waits.
  const turn = rig.turn.bind(rig)
  rig.turn = async (session, ...rest) => {
    const before = rig.model.steps(session.id).length
    await turn(session, ...rest)
    await rig.server.request(session.directory, "POST", `/kilocode/session/${session.id}/drain`, { token: "turn" })
    return rig.model.steps(session.id).slice(before)
  }
  return rig
}
