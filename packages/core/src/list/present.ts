// A list as every display shows it, as plain data. The terminal and the desktop app load this, so it loads no library.
import type { Item, Items } from "./item.ts"
import { isClaimed } from "./progress.ts"
import { activeItem, depths, isOpen, nextItem, waits } from "./tree.ts"

export type State = "pending" | "waiting" | "in progress" | "claimed" | "blocked" | "done" | "verified" | "cancelled"
/**
 * "Pending" includes the items that are waiting, and "done" those that are verified. An optional item that nobody has
 * started is only "optional".
 */
export type Counts = Readonly<Record<State | "open" | "changed in the file" | "optional", number>>

export interface ShownItem extends Item {
  readonly state: State
  readonly depth: number
  /** The open items that must be settled first. */
  readonly waitsFor: ReadonlyArray<number>
  /** Whether this is the first top-level item, or its heading differs from that of the one before. */
  readonly startsGroup: boolean
  /** How many items the subagents in its record left open. */
  readonly leftOpen: number
}

export interface ShownList {
  readonly items: ReadonlyArray<ShownItem>
  readonly active: ShownItem | undefined
  readonly next: ShownItem | undefined
  readonly counts: Counts
}

export function present(list: Items): ShownList {
  const depth = depths(list)
  const waiting = waits(list)
  const topLevel = list.filter((item) => item.parent === undefined)
  const groupStarts = new Set(topLevel.filter((item, at) => at === 0 || item.group !== topLevel[at - 1]?.group))
  const items = list.map((item) => ({
    ...item,
    state: stateOf(item, waiting.has(item.number)),
    depth: depth.get(item.number) ?? 0,
    waitsFor: waiting.get(item.number) ?? [],
    startsGroup: groupStarts.has(item),
    leftOpen: (item.record?.subagents ?? []).reduce((sum, { open }) => sum + open, 0),
  }))
  const shown = (item: Item | undefined): ShownItem | undefined => item && items[list.indexOf(item)]
  return { items, active: shown(activeItem(list)), next: shown(nextItem(list)), counts: countStates(items) }
}

export function countStates(items: ReadonlyArray<ShownItem>): Counts {
  const own = { pending: 0, waiting: 0, "in progress": 0, claimed: 0, blocked: 0, done: 0, verified: 0, cancelled: 0 }
  const isUnasked = ({ optional, state }: ShownItem): boolean =>
    !!optional && (state === "pending" || state === "waiting")
  for (const item of items) if (!isUnasked(item)) own[item.state] += 1
  return {
    ...own,
    pending: own.pending + own.waiting,
    "changed in the file": items.filter((item) => item.unaccepted).length,
    done: own.done + own.verified,
    open: items.filter((item) => isOpen(item) && !isUnasked(item)).length,
    optional: items.filter(isUnasked).length,
  }
}

function stateOf(item: Item, isWaiting: boolean): State {
  if (item.status === "completed") return item.verified ? "verified" : "done"
  if (isClaimed(item)) return "claimed"
  if (item.status === "in_progress") return "in progress"
  return isWaiting && item.status === "pending" ? "waiting" : item.status
}
