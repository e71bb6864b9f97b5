// A list and an item's record in words, for people: on the screen, from the command, and at the end of a run.
import { checksOfItem } from "./list/fields.ts"
import type { Skipped } from "./list/file-item.ts"
import type { Item, Items, WorkRecord } from "./list/item.ts"
import { oneLine } from "./list/plain.ts"
import { type Counts, present, type ShownItem } from "./list/present.ts"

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

/** Such as "2 lines skipped", or nothing if none was. */
export function countSkipped(skipped: ReadonlyArray<Skipped> = []): string | undefined {
  return skipped.length > 0 ? `${plural(skipped.length, "line")} skipped` : undefined
}

/** Those of these counts that are not zero, such as "2 blocked". */
export function tally(counts: Counts, order: ReadonlyArray<keyof Counts>): ReadonlyArray<string> {
  return order.flatMap((name) => (counts[name] > 0 ? `${counts[name]} ${name}` : []))
}

/** Why an item cannot go on, or nothing if it can. Other items are named by their numbers, unless `nameOf` is given. */
export function holdUp(item: ShownItem, nameOf: (number: number) => string = String): string {
  if (item.unaccepted) return `${whatTheFileHas(item)} in the file, not accepted`
  if (item.state === "blocked") return oneLine(item.note ?? "")
  if (item.state === "claimed") return `claimed, needs ${oneLine(item.awaits?.join(" and ") ?? "")}`
  return item.state === "waiting" ? `waits for ${item.waitsFor.map(nameOf).join(", ")}` : ""
}

/** What waits for the user's acceptance, such as "ticked" or "missing". */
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
    ["Check", item.verify && `${checksOfItem(item).join(" and ")} (${item.verifyBy ? "the user's" : "the model's"})`],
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
