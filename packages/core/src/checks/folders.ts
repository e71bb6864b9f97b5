// Works out the folder in which a check must run, and which changed files make its pass outdated.
import { join, relative, resolve } from "node:path"
import type { Item, List } from "../list/item.ts"
import { pathInside, realPath, samePath } from "../paths.ts"
import { changedSince, type Fingerprint, git, rootOf } from "./fingerprint.ts"

type Checkout = { readonly root: string; readonly folder: string }
type Checkouts = readonly [own: Checkout, ...others: ReadonlyArray<Checkout>]

/** Returns the project's folder in every worktree of its repository, starting with the project's own. */
export async function checkoutsOf(directory: string): Promise<Checkouts> {
  const folder = realPath(directory)
  const [own, listed] = await Promise.all([rootOf(folder), git(folder, "worktree", "list", "--porcelain")])
  if (!own) return [{ root: folder, folder }]
  const roots = listed?.match(/(?<=^worktree ).+/gm)?.map(realPath) ?? []
  const others = roots.filter((root) => !samePath(root, own))
  return [{ root: own, folder }, ...others.map((root) => ({ root, folder: join(root, relative(own, folder)) }))]
}

/**
 * Returns the folder in which an item's checks must run: that of the worktree with most of its edits. An item without
 * edits uses those of the last item that has some.
 */
export function folderOf(item: Item, list: List, checkouts: Checkouts): string {
  const [own] = checkouts
  const editsOf = ({ record }: Item): ReadonlyArray<string> => record?.files?.filter((file) => file !== list.file) ?? []
  const edits = [item, ...list.items.toReversed()].map(editsOf).find((files) => files.length > 0) ?? []
  // A worktree may lie inside another.
  const deepestFirst = checkouts.toSorted((a, b) => b.root.length - a.root.length)
  const holders = edits.map((file) =>
    deepestFirst.find(({ root }) => pathInside(root, realPath(resolve(own.folder, file))) !== undefined),
  )
  const share = (checkout: Checkout): number => holders.filter((holder) => holder === checkout).length
  return checkouts.reduce((best, other) => (share(other) >= Math.max(share(best), 1) ? other : best)).folder
}

/**
 * Returns the changed files, relative to the repository's root. The linked file is left out, since our ticks change it.
 */
export async function changesSince(earlier: Fingerprint, linked: string | undefined): Promise<ReadonlyArray<string>> {
  const changed = (await changedSince(earlier)).filter((path) => !isLinkedFile(path, linked))
  return changed.map((path) => relative(earlier.root, path) || ".")
}

export const isLinkedFile = (path: string, linked?: string): boolean => linked !== undefined && samePath(path, linked)

export function linkedPath(directory: string, { file }: List): string | undefined {
  return file && realPath(resolve(directory, file))
}
