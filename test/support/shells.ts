// Command lines under real bash and zsh, around a stub named `check` that records how it was run.
import { spawnSync } from "node:child_process"
import { chmodSync, existsSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs"
import { proofOf } from "#core/checks/proof"
import { scratch, writeFiles } from "#harness/host/sandbox"
import { turnOnPipefail } from "#plugin/edge/commands"

export const SHELLS = ["bash", "zsh"]

/** Like a test runner, it prints more than `head` takes, and dies if nobody reads on. It fails if `STATUS` says so. */
const CHECK = `#!/bin/sh
[ -z "$LONG" ] || seq 50000 || exit
echo "3 passed"
echo "$(pwd -P) args=$* mode=$MODE status=$STATUS" >> "$LOG"
exit "$STATUS"`

export class Shells {
  root = scratch()
  project = `${this.root}/project`

  constructor() {
    const programs = { "bin/check": CHECK, "fake/check": "#!/bin/sh" }
    writeFiles(this.root, { ...programs, "project/sub/file": "", "project/setup.sh": "check() { :; }" })
    for (const name of Object.keys(programs)) chmodSync(`${this.root}/${name}`, 0o755)
    symlinkSync(this.project, `${this.root}/link`)
    symlinkSync(`${this.root}/fake`, `${this.project}/away`)
  }

  judge(line, check = "check") {
    const realPath = (path) => (existsSync(path) ? realpathSync(path) : path)
    return proofOf(line, check, { start: this.project, home: this.project, realPath })
  }

  /** Runs a line as a host does. Throws if the shell is not installed. */
  async run(shell, line, { pipefail, ...variables } = {}) {
    const log = `${this.root}/runs`
    rmSync(log, { force: true })
    const env = { PATH: `${this.root}/bin:${process.env.PATH}`, HOME: this.root, LOG: log, STATUS: "0", ...variables }
    const receipt = pipefail && (await turnOnPipefail(shell, env))
    const stdio = ["ignore", "pipe", "pipe"]
    const { status, stdout, error } = spawnSync(shell, ["-c", line], { cwd: this.project, env, stdio })
    if (error) throw error
    const runs = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []
    return { exit: status, runs, output: String(stdout).trim(), hadPipefail: receipt && (await receipt()) }
  }

  remove() {
    rmSync(this.root, { recursive: true })
  }
}
