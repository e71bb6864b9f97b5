// Which project a folder belongs to. A project is a folder that OpenCode was started in, as it is for `resume`.
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import { pathKey, realPath, samePath } from "#core/paths"
import type { StoredSession } from "#core/storage/sessions"

export interface Project {
  readonly directory: string
  readonly sessions: ReadonlyArray<StoredSession>
}

/** The nearest project at or above a folder. Either side may have been reached through a symbolic link. */
export function findProject(folder: string, all: ReadonlyArray<StoredSession>): Project {
  const byRealPath = Map.groupBy(all, (session) => pathKey(realPath(session.directory)))
  const directory = foldersToSearch(realPath(folder)).find((candidate) => byRealPath.has(pathKey(candidate))) ?? folder
  return { directory, sessions: byRealPath.get(pathKey(directory)) ?? [] }
}

/** What lies above a repository is another project. So are the home and root folders, which lie above nearly all. */
function foldersToSearch(folder: string): ReadonlyArray<string> {
  const parent = dirname(folder)
  const isLast = existsSync(join(folder, ".git")) || samePath(parent, realPath(homedir())) || parent === dirname(parent)
  return isLast ? [folder] : [folder, ...foldersToSearch(parent)]
}
