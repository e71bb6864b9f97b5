// A list as people see it: on the screen, in the command's output and at the end of a run. The terminal loads this file,
// so it imports no library.
import { checksOfItem } from "./list/fields.ts"
import type { Item, Items, Skipped, WorkRecord } from "./list/item.ts"
import { oneLine } from "./list/plain.ts"
import { isClaimed } from "./list/progress.ts"
import { activeItem, depths, isOpen, nextItem, waits } from "./list/tree.ts"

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

/** Such as "3 of 5 done (2 verified), 1 cancelled, 1 open (1 claimed)". */
export function summarise(items: Items): string {
  const { counts } = present(items)
  const within = (parts: ReadonlyArray<string>): string => (parts.length > 0 ? ` (${parts.join(", ")})` : "")
  const done = `${counts.done} of ${items.length} done${within(tally(counts, ["verified"]))}`
  return (
    [done, ...tally(counts, ["cancelled", "optional", "open"])].join(", ") +
    within(tally(counts, ["claimed", "blocked", "changed in the file"]))
  )
}

/** Such as "2 lines skipped", or undefined if none was. */
export function countSkipped(skipped: ReadonlyArray<Skipped> = []): string | undefined {
  return skipped.length > 0 ? `${plural(skipped.length, "line")} skipped` : undefined
}

const MOST_LINES_NAMED = 10

/** Why a line that looks like a box or a check was not taken for one. */
const REASONS: Record<Skipped["reason"], string> = {
  boxInCode: "a box in a code block",
  boxHidden: "a box in a comment, a tag or front matter",
  boxWithoutText: "a box with no text",
  boxOutsideList: "a box that begins no bullet or heading",
  checkInCode: "a check in a code block or a comment",
  checkWithoutBox: 'a check that is no "Verify:" line under a box',
  checkWithoutCommand: "a check with no command in backticks",
  checkPartlyRead: "a command that is not joined to the check before it",
  checkNotUnderstood: "a check with no command in backticks right after its label",
  unknownDependency: "a dependency on a label that no box or heading has",
  circularDependency: "a dependency that goes round in a circle",
}

/** One phrase for each reason, such as "lines 4, 9: a box in a code block". */
export function skippedPhrases(skipped: ReadonlyArray<Skipped>): ReadonlyArray<string> {
  return [...Map.groupBy(skipped, ({ reason }) => reason)].map(([reason, all]) => {
    const named = all.slice(0, MOST_LINES_NAMED).map(({ line }) => line)
    const rest = all.length > named.length ? ` and ${all.length - named.length} more` : ""
    return `${all.length === 1 ? "line" : "lines"} ${named.join(", ")}${rest}: ${REASONS[reason]}`
  })
}

export function skippedLines(skipped: ReadonlyArray<Skipped>): ReadonlyArray<string> {
  return skippedPhrases(skipped).map((phrase) => `Skipped ${phrase}`)
}

/** Returns a phrase such as "2 blocked" for each count in `order` that is not zero. */
export function tally(counts: Counts, order: ReadonlyArray<keyof Counts>): ReadonlyArray<string> {
  return order.flatMap((name) => (counts[name] > 0 ? `${counts[name]} ${name}` : []))
}

/** Why an item cannot go on, or "" if it can. Other items are named by their numbers, unless `nameOf` is given. */
export function blockedReason(item: ShownItem, nameOf: (number: number) => string = String): string {
  if (item.unaccepted) return `${whatTheFileHas(item)} in the file, not accepted`
  if (item.state === "blocked") return oneLine(item.note ?? "")
  if (item.state === "claimed") return `claimed, needs ${oneLine(item.awaits?.join(" and ") ?? "")}`
  return item.state === "waiting" ? `waits for ${item.waitsFor.map(nameOf).join(", ")}` : ""
}

/** Describes the file's edit of this item that the user has yet to accept, such as "ticked" or "missing". */
export function whatTheFileHas({ unaccepted = {} }: Item): string {
  const { ticked, missing, added, optional, cancelled, content, checks } = unaccepted
  const check = checks && (checks.length > 0 ? `checked by \`${checks.join("` and `")}\`` : "without its check")
  const parts = [
    added && "added",
    ticked && "ticked",
    content && `"${content}"`,
    optional && "optional",
    cancelled && "cancelled",
    check,
  ]
  return missing ? "missing" : oneLine(parts.filter(Boolean).join(", "))
}

const CLOSERS: Record<NonNullable<WorkRecord["closedBy"]>, string> = {
  model: "the model",
  user: "the user",
  file: "a tick in the file",
  check: "its check",
}

/** An item's note, check and record, as labelled lines that are safe to print. */
export function describeItem(item: ShownItem, after = item.waitsFor): ReadonlyArray<readonly [string, string]> {
  const { started, milliseconds = 0, steps, files = [], moreFiles, command, subagents, closedBy } = item.record ?? {}
  const lines: ReadonlyArray<readonly [string, string | false | undefined]> = [
    ["Note", item.note],
    ["After", after.join(", ")],
    ["Check", item.checks && `${checksOfItem(item).join(" and ")} (${item.checksBy ? "the user's" : "the model's"})`],
    ["In file", item.unaccepted && `${whatTheFileHas(item)} (not accepted)`],
    ["Claimed", item.state === "claimed" && `waits for ${item.awaits?.join(" and ")}`],
    [
      "Ran",
      started !== undefined && `${dateAndTime(started)}, ${duration(milliseconds)}, ${plural(steps ?? 0, "step")}`,
    ],
    ["Files", files.length > 0 && `${files.join(", ")}${moreFiles ? " and more" : ""}`],
    ["Command", command && `${command.text} (${command.exit === null ? "no exit code" : `exit ${command.exit}`})`],
    ...(subagents ?? []).map(({ title, open }) => ["Subagent", open ? `${title} (left ${open} open)` : title] as const),
    ["Closed", closedBy && `by ${CLOSERS[closedBy]}${item.verified ? ", verified" : ""}`],
  ]
  return lines.flatMap(([label, text]) => (text ? [[label, oneLine(text)]] : []))
}

export function plural(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000))
  const minutes = Math.floor(seconds / 60)
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`
}

/** In local time, such as "2026-03-01 14:05", which is how Swedish writes it. */
export function dateAndTime(milliseconds: number): string {
  return new Date(milliseconds).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" })
}
