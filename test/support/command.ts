// The `opencode-todo` command, as a shell would start it.
import { dirname } from "node:path"
import { CHECKOUT } from "#harness/host/sandbox"
import manifest from "../../package.json"
import { PLAIN_GIT } from "./folder.ts"

/** Its home is the folder above. */
export function startCommand(cwd, args, env = {}) {
  const child = Bun.spawn([process.execPath, `${CHECKOUT}/${manifest.bin["opencode-todo"]}`, ...args], {
    cwd,
    env: { ...PLAIN_GIT, HOME: dirname(cwd), PATH: `${dirname(process.execPath)}:${process.env.PATH}`, ...env },
    stderr: "pipe",
  })
  const all = Promise.all([child.stdout.text(), child.stderr.text(), child.exited])
  return { child, done: all.then(([out, error, code]) => ({ out, error, code })) }
}

/** A process that has ended but was not reaped yet is not running. */
export function isRunning(pid) {
  return /^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", `${pid}`.trim()]).stdout.toString())
}
