// This copy of the package. The entries ask here before they load any library, so it imports none.
import { existsSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import manifest from "../../../../package.json" with { type: "json" }

export interface Copy {
  readonly folder: string
  readonly version: string | undefined
  readonly dependencies: ReadonlyArray<string>
}

export const THIS_COPY: Copy = {
  folder: resolve(import.meta.dirname, "../../../.."),
  version: manifest.version,
  dependencies: Object.keys(manifest.dependencies),
}

/** A host installs the dependencies of a git URL or a tarball, but not those of a directory. */
export function missingDependencies({ folder, dependencies }: Copy = THIS_COPY): string | undefined {
  const missing = dependencies.filter((name) => !isInstalled(name, folder))
  if (missing.length === 0) return undefined
  return `The plugin lacks ${missing.join(", ")}. Run "npx bun@1.5.0 install --production" in ${folder}, and restart OpenCode.`
}

/** Asking Bun to resolve it could start a download. */
function isInstalled(name: string, folder: string): boolean {
  return (
    existsSync(join(folder, "node_modules", name)) || (folder !== dirname(folder) && isInstalled(name, dirname(folder)))
  )
}
