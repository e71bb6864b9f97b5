// A project's real folder, and the hosts' snapshots of it.
import { execFileSync, spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs"
import { resolve } from "node:path"
import { writeFiles } from "#harness/host/sandbox"

const LARGEST_IN_SNAPSHOT = 2 * 1024 * 1024
/** Git without the settings of whoever runs the tests. */
export const PLAIN_GIT = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.com",
}

export class Folder {
  /** `advance` moves the simulated clock on by so many milliseconds, and gives its time. */
  constructor(directory, advance) {
    Object.assign(this, { directory, advance })
    mkdirSync(directory, { recursive: true })
  }

  path(name) {
    return resolve(this.directory, name)
  }

  /** Gives nothing if there is no such file. */
  read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), "utf8") : undefined
  }

  write(name, content) {
    writeFiles("/", { [this.path(name)]: content })
    this.stamp([this.path(name)])
  }

  /** Runs a command line with bash, and gives its exit code. */
  run(line, workdir = ".", env = {}) {
    const before = this.times()
    const { status } = spawnSync("bash", ["-c", line], {
      cwd: this.path(workdir),
      env: { ...PLAIN_GIT, ...env },
      stdio: "ignore",
    })
    this.stamp([...this.times()].filter(([path, time]) => before.get(path) !== time).map(([path]) => path))
    return status
  }

  times() {
    const entries = readdirSync(this.directory, { recursive: true, withFileTypes: true })
    const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => `${parentPath}/${name}`)
    return new Map(paths.filter((path) => !path.includes("/.git/")).map((path) => [path, statSync(path).mtimeMs]))
  }

  /** Dates files by the simulated clock, well apart from whatever happens before and after. */
  stamp(paths) {
    const time = new Date(this.advance(100))
    for (const path of paths) utimesSync(path, time, time)
    this.advance(100)
  }

  /** Throws if the text is not there, so that no test passes on an edit that never happened. */
  replace(name, from, to) {
    const before = this.read(name)
    const after = before.replace(from, to)
    if (after === before) throw new Error(`${name} does not contain ${from}`)
    this.write(name, after)
  }

  remove(name) {
    rmSync(this.path(name), { recursive: true })
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.directory, env: PLAIN_GIT, encoding: "utf8", stdio: "pipe" })
  }

  /** Commits every file, in a new repository if the folder is not the root of one. */
  commit() {
    if (!existsSync(this.path(".git"))) this.git("init", "--template=", "--initial-branch=main")
    this.git("add", "--all")
    this.git("commit", "--allow-empty", "--message=Work")
  }

  /** A hash for each file. Like the hosts', it misses ignored and large files, nested repositories and sibling folders. */
  snapshot() {
    const names = this.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    const seen = names.sort().filter((name) => {
      const stats = statSync(this.path(name), { throwIfNoEntry: false })
      return stats?.isFile() && stats.size <= LARGEST_IN_SNAPSHOT
    })
    return new Map(seen.map((name) => [this.path(name), Bun.hash(readFileSync(this.path(name))).toString(36)]))
  }
}

/** The files that differ between a step's two snapshots. A step that is still running has only the first. */
export function compareSnapshots(start, end) {
  const paths = start && end ? new Set([...start.keys(), ...end.keys()]) : []
  return [...paths].filter((path) => start.get(path) !== end.get(path))
}
