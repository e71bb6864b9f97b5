// Scratch git repositories, removed after each test.
import { afterEach } from "bun:test"
import { execFileSync } from "node:child_process"
import { rmSync } from "node:fs"
import { scratch } from "#harness/host/sandbox"
import { PLAIN_GIT } from "./folder.ts"

const env = { PATH: process.env.PATH, ...PLAIN_GIT }

export const COMMIT = "git add -A && git commit -qm Work --allow-empty"
export const INIT = `git init -q && ${COMMIT}`

export const sh = (cwd, script) => execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8", stdio: "pipe" })

/** Gives the function that makes a folder and runs a script in it. */
export function scratchFolders() {
  const made = []
  afterEach(() => {
    for (const folder of made.splice(0)) rmSync(folder, { recursive: true, force: true })
  })
  return (script) => {
    made.push(scratch())
    sh(made.at(-1), script)
    return made.at(-1)
  }
}
