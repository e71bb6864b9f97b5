// The `opencode-todo` command, as a shell would start it.
import { dirname } from "node:path"
import { COMMAND } from "#harness/host/sandbox"
import { until } from "#harness/host/server"
import { PLAIN_GIT } from "./folder.ts"

export function started(options) {
  const child = Bun.spawn({ ...options, stderr: "pipe" })
  const all = Promise.all([child.stdout.text(), child.stderr.text(), child.exited])
  return { child, done: all.then(([out, error, code]) => ({ out, error, code })) }
}

/** Its home is the folder above. */
export function startCommand(cwd, args, program = [process.execPath, COMMAND]) {
  const env = { ...PLAIN_GIT, HOME: dirname(cwd), PATH: `${dirname(process.execPath)}:${process.env.PATH}` }
  return started({ cmd: [...program, ...args], cwd, env })
}

/** A process that has ended but was not reaped yet is not running. */
export function isRunning(pid) {
  return /^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", `${pid}`.trim()]).stdout.toString())
}

export const ended = (...pids) => until(`${pids} to end`, () => Bun.sleep(100).then(() => !pids.some(isRunning)), 30)
