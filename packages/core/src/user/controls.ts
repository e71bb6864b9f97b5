// What a key, a click or `/todos` means, and which item the cursor is on. The terminal's editor and the desktop app's
// pill both go by these rules. The pill can load none of our modules, so the keys are plain data that it is sent.
import type { Item, Items, Status } from "../list/item.ts"
import { activeItem, isOpen, nextItem } from "../list/tree.ts"
import type { UserEdit } from "./edit.ts"

/** An item as the user saw it, so that an edit cannot land on another that has taken its number. */
export interface SeenItem {
  readonly index: number
  readonly was: string
}

/** An edit of the item under the cursor. It is complete once that item's `SeenItem` is added. */
export type ItemAction =
  | { readonly action: "mark"; readonly status: Status; readonly toggles: true }
  | { readonly action: "up" | "down" | "indent" | "outdent" | "delete" }

/** A key moves the cursor by so many rows, edits the item under it, or edits the whole list. */
export interface Control {
  readonly distance?: number
  readonly onItem?: ItemAction
  readonly onList?: UserEdit
}

const PAGE = 10
const FAR = 10_000

const toggle = (status: Status): Control => ({ onItem: { action: "mark", status, toggles: true } })

/** By the key's name. A click on an item's box is the space key, and one on its Cancel button is `x`. */
export const CONTROLS: Readonly<Record<string, Control>> = {
  up: { distance: -1 },
  k: { distance: -1 },
  down: { distance: 1 },
  j: { distance: 1 },
  pageup: { distance: -PAGE },
  pagedown: { distance: PAGE },
  home: { distance: -FAR },
  g: { distance: -FAR },
  end: { distance: FAR },
  G: { distance: FAR },
  " ": toggle("completed"),
  s: toggle("in_progress"),
  b: toggle("blocked"),
  x: toggle("cancelled"),
  K: { onItem: { action: "up" } },
  "shift+up": { onItem: { action: "up" } },
  J: { onItem: { action: "down" } },
  "shift+down": { onItem: { action: "down" } },
  tab: { onItem: { action: "indent" } },
  "shift+tab": { onItem: { action: "outdent" } },
  d: { onItem: { action: "delete" } },
  delete: { onItem: { action: "delete" } },
  u: { onList: { action: "undo" } },
}

export function targetOf({ number, content }: Item): SeenItem {
  return { index: number, was: content }
}

/** The number of the item on which the cursor starts. */
export function firstCursor(list: Items): number | undefined {
  return (activeItem(list) ?? nextItem(list) ?? list.find(isOpen) ?? list[0])?.number
}

/**
 * Where a cursor on this row of the earlier list is in the new one. It stays on its item through a move, a renumbering
 * or a rewording. If the item is gone, it stays on its row.
 */
export function followCursor(earlier: ReadonlyArray<SeenItem>, row: number, list: Items): number | undefined {
  const old = earlier[row]
  if (!old) return firstCursor(list)
  const sameNumber = list.find((item) => item.number === old.index)
  if (sameNumber?.content === old.was) return old.index
  const isNew = (item: Item): boolean =>
    earlier.every(({ index, was }) => index !== item.number || was !== item.content)
  const renumbered = list.find((item) => item.content === old.was && isNew(item))
  return (renumbered ?? sameNumber ?? list[row] ?? list.at(-1))?.number
}

export interface TypedCommand {
  readonly verb: "add" | "plan" | "answer" | "run" | "stop"
  /** What follows the verb, as it was typed. It may be empty. */
  readonly text: string
}

/** Reads the words after `/todos`. Gives nothing if they are no command, as "run the tests" is not. */
export function readCommand(words: string): TypedCommand | undefined {
  const [, verb, text = ""] = /^\s*(add|plan|answer|(?:run|stop)(?=\s*$))(?::?\s|:?$)(.*)/is.exec(words) ?? []
  return verb ? { verb: verb.toLowerCase() as TypedCommand["verb"], text } : undefined
}
