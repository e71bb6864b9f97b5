// The folders in which a host, started in some project with some variables, looks for its configuration.
import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import { homeOf } from "#core/paths"
import { type Places, type Profile, variableOf } from "../profiles.ts"

export function placesOf(host: Profile, directory: string, env: NodeJS.ProcessEnv): Places {
  const home = homeOf(env)
  const ancestors = projectSwitchedOffBy(host, env) ? [] : downTo(directory)
  const top = ancestors.findLastIndex((folder) => existsSync(join(folder, ".git")))
  const systems: Record<string, string> = {
    darwin: "/Library/Application Support",
    win32: env.ProgramData || "C:\\ProgramData",
  }
  const variable = (name: string): string | undefined => variableOf(host, name, env)
  const managed = host.line === 1 && variable("TEST_MANAGED_CONFIG_DIR")
  return {
    home,
    global: join(env.XDG_CONFIG_HOME || join(home, ".config"), host.app),
    system: managed || join(systems[process.platform] ?? "/etc", host.app),
    repository: ancestors.slice(Math.max(top, 0)),
    ancestors,
    named: { file: variable("CONFIG"), terminalFile: variable("TUI_CONFIG"), folder: variable("CONFIG_DIR") },
  }
}

export function projectSwitchedOffBy(host: Profile, env: NodeJS.ProcessEnv): string | undefined {
  const name = host.projectSwitches.find((name) => env[name] !== undefined)
  return name && /^(1|true)$/i.test(env[name] ?? "") ? name : undefined
}

function downTo(folder: string): ReadonlyArray<string> {
  return folder === dirname(folder) ? [folder] : [...downTo(dirname(folder)), folder]
}
