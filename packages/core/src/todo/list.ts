// Questions about a list. The terminal interface asks them too, so this file loads no library.
import type { Item, List, Status } from "./item.ts"

export interface Numbered {
  readonly index: number
  readonly item: Item
}

export function isOpen(item: Item): boolean {
  return item.status !== "completed" && item.status !== "cancelled"
}

export function numbered(list: List): ReadonlyArray<Numbered> {
  return list.map((item, index) => ({ index, item }))
}

/** The open items, those in progress first. */
export function openItems(list: List): ReadonlyArray<Numbered> {
  const open = numbered(list).filter(({ item }) => isOpen(item))
  const active = ({ item }: Numbered): boolean => item.status === "in_progress"
  return [...open.filter(active), ...open.filter((entry) => !active(entry))]
}

export function count(list: List, status: Status): number {
  return list.filter((item) => item.status === status).length
}
