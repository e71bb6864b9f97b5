// Which list a `resume` means. With nothing to choose by it is the latest, and a name must fit exactly one.
import * as Result from "effect/Result"
import type { Items, List } from "../list/item.ts"
import { findItem } from "../list/target.ts"

export interface Choice {
  /** As a list stores it. The end of a path will do. */
  readonly file?: string | undefined
  /** The text of one of its items, or its beginning. */
  readonly item?: string | undefined
}

/** The lists that fit, of which one may be resumed only if it is alone. */
export function listsChosen(lists: ReadonlyArray<List>, { file, item }: Choice): ReadonlyArray<List> {
  if (file === undefined && item === undefined) return lists.slice(0, 1)
  const withItem = lists.filter(({ items }) => item === undefined || hasItem(items, item))
  const exact = withItem.filter((list) => file === undefined || list.file === file)
  return exact.length > 0 ? exact : withItem.filter((list) => list.file?.replaceAll("\\", "/").endsWith(`/${file}`))
}

export function hasItem(items: Items, text: string): boolean {
  const found = findItem(items, { text })
  return Result.isSuccess(found) || found.failure.kind === "ambiguousName"
}
