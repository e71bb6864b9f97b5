// The permissions that both hosts' own file tools ask for, which a linked file is held to as well.
import { dirname, join, parse, relative } from "node:path"
import type { FileAccess, Verdict } from "#core/host/host"
import { pathInside } from "#core/paths"

export interface Permission {
  readonly action: FileAccess["action"] | "external_directory"
  readonly resource: string
  /** What an answer of "always" allows. */
  readonly always: string
}

export interface Project {
  readonly directory: string
  /** The repository that the folder is in, or the file system's root if there is none. */
  readonly root: string
}

/** `resourceOf` gives a path as the host's rules name it. */
export function permissionsFor(
  { action, path }: FileAccess,
  { directory, root }: Project,
  resourceOf: (isInside: boolean) => string = (isInside) => (isInside ? relative(directory, path) : path),
): ReadonlyArray<Permission> {
  const folders = root === parse(root).root ? [directory] : [directory, root]
  const isInside = folders.some((folder) => pathInside(folder, path) !== undefined)
  const outside = join(dirname(path), "*")
  return [
    ...(isInside ? [] : [{ action: "external_directory", resource: outside, always: outside } as const]),
    { action, resource: resourceOf(isInside), always: "*" },
  ]
}

export function strictest(verdicts: ReadonlyArray<Verdict>): Verdict {
  return verdicts.includes("deny") ? "deny" : verdicts.includes("ask") ? "ask" : "allow"
}
