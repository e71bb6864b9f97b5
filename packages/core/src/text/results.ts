// The results that a successful call returns to the model, and the lines of items that reminders share with them.
import { type Item, type Items, type List, MAX_CHARACTERS, Status } from "../list/item.ts"
import { escapeForModel, firstFew, MOST_NAMED, path, quote, shorten } from "../list/plain.ts"
import { same } from "../list/same.ts"
import { activeItem, byNumber, count, depths, nextItem, openItems, waits } from "../list/tree.ts"
import { checkOf, claims } from "./checks.ts"

/** The longest list that a result shows whole. */
const WHOLE_RESULT = 50
/** The most characters of an item's text in a reminder or an excerpt, and of one that an excerpt only repeats. */
export const SHORT = 160
const GLIMPSE = 60

export interface ListChange {
  readonly before: Items
  readonly after: Items
  /** `listing` shows the whole list, however long. `loading` is a link or a resume: the model sees new items. */
  readonly kind: "edit" | "listing" | "loading"
}

export function result({ before, after, kind }: ListChange): string {
  const unchanged = kind === "edit" && same(before, after) ? ["Nothing changed."] : []
  if (after.length === 0) return [...unchanged, "The todo list is empty."].join(" ")
  const whole = kind === "listing" || after.length <= WHOLE_RESULT
  const lines = whole ? itemLines(after, after) : excerpt(kind === "loading" ? undefined : before, after)
  return [...unchanged, ...lines].join("\n")
}

/** Lines that follow the list in a result. */
export const remarks = {
  leftOut: (items: Items): string =>
    `Left out, though still open: ${firstFew(items, (item) => quote(item.content), "items").join(", ")}.`,
  notCommands: (sentences: ReadonlyArray<string>): string =>
    `Kept as a note, since verify takes a shell command: ${firstFew(sentences, quote, "notes").join(", ")}.`,
  ignored: (parts: ReadonlyArray<string>): string =>
    `Ignored, and not in the list: ${firstFew(parts, quote, "parts").join(", ")}.`,
  completedEarly: (waiting: ReadonlyMap<number, ReadonlyArray<number>>): string =>
    firstFew(
      [...waiting],
      ([number, others]) =>
        `Item ${number} was waiting for ${firstFew(others, String, "items").join(", ")}, still open.`,
      "items.",
    ).join(" "),
  noWork: (items: Items): string =>
    `No file was changed and no command was run for ${itemNumbers(items)}. If it is not done, update it back to pending. Then do what the user just asked.`,
  /** Told here how to resume, a small model does so at once. `planIsWaiting` tells it when the new list is finished. */
  setAside: "The old list was set aside.",
  claimed: (items: Items): string =>
    `${claims(items)} No file may change after that run, or the command has to run again. An item whose check cannot pass can be marked blocked.`,
  userChecksKept: (items: Items): string =>
    `Kept, because the user gave each a check: ${itemNumbers(items)}. Such an item can be blocked or cancelled.`,
  alreadyListed: (items: Items): string => `Already open, and not added again: ${itemNumbers(items)}.`,
  onlyFileSaved: ({ file = "" }: List, cause: string): string =>
    `The boxes of ${path(file)} were written, but the list could not be stored, and will catch up later. ${cause}`,
  userCheckStands: "The user's check stands: only the user can change it.",
  linked: (file: string): string => `The list is ${path(file)}. Completing an item ticks its box there.`,
  fileKeepsItems: (file: string): string => `The items of ${path(file)} stay, with their numbers.`,
  unlinked: (file: string): string => `The list is no longer linked to ${path(file)}.`,
  resumable: (open: number, first: string): string =>
    `An earlier list has ${open} open, starting with ${quote(first)}. If the user wants it, the resume action brings it back.`,
}

function itemNumbers(items: Items): string {
  return firstFew(items, (item) => `item ${item.number}`, "items").join(", ")
}

/**
 * Shows what a call changed in a long list, and the next open items. Without `before`, all of them are new to the
 * model.
 */
function excerpt(before: Items | undefined, after: Items): ReadonlyArray<string> {
  const earlier = byNumber(before ?? after)
  const next = new Set(openItems(after).slice(0, MOST_NAMED))
  const shown = after.flatMap((item) => {
    if (!same(item, earlier.get(item.number))) return [item]
    if (!next.has(item)) return []
    // Shorten unchanged pending items: every result repeats them, and every later request holds every result.
    return [before && item.status === "pending" ? { ...item, content: shorten(item.content, GLIMPSE) } : item]
  })
  const tally = Status.literals.flatMap((status) => (count(after, status) ? `${count(after, status)} ${status}` : []))
  // The item that has just started is the job, so it is not cut.
  const active = activeItem(after)
  const started = before && earlier.get(active?.number ?? -1)?.status === "in_progress" ? undefined : active
  return [
    ...itemLines(shown, after, (item) => (item === started ? MAX_CHARACTERS : SHORT)),
    `Showing ${shown.length} of ${after.length}: ${tally.join(", ")}.`,
  ]
}

export function planIsWaiting(plan: List, returnsByItself: boolean): string {
  const next = returnsByItself ? "It comes back when this list is finished" : "The resume action brings it back"
  return `Still set aside: ${describeList(plan)}. ${next}.`
}

export function cannotChoose(fitting: ReadonlyArray<List>, all: ReadonlyArray<List>): string {
  const choices = firstFew(fitting.length > 0 ? fitting : all, describeList, "lists").join("; ")
  const cause = fitting.length > 0 ? "Several unfinished lists fit" : "No unfinished list fits"
  return `${cause}. Name one by its "file", or by the text of an "item": ${choices}.`
}

function describeList({ file, items }: List): string {
  const open = openItems(items)
  return `${file ? path(file) : "a list"} with ${open.length} open, starting with ${quote(open[0]?.content)}`
}

/** The open items for a reminder or, if `brief`, only the foremost of them. */
export function openLines(items: Items, brief = false): ReadonlyArray<string> {
  const open = openItems(items)
  const foremost = activeItem(items) ?? nextItem(items)
  const shown = brief ? [foremost ?? open[0] ?? []].flat() : open.slice(0, MOST_NAMED)
  const rest = open.length - shown.length
  return [...itemLines(shown, items, () => SHORT), ...(rest > 0 ? [`and ${rest} more open`] : [])]
}

function itemLines(shown: Items, all: Items, lengthOf = (_: Item) => Number.POSITIVE_INFINITY): ReadonlyArray<string> {
  const depth = depths(shown)
  const waiting = waits(all)
  const hasGroups = all.some((item) => item.group !== undefined && item.group !== all[0]?.group)
  return shown.flatMap((item, position) => {
    const { number, status, content, note, group } = item
    const length = lengthOf(item)
    const heading =
      hasGroups && group && group !== shown[position - 1]?.group ? [`# ${shorten(escapeForModel(group), SHORT)}`] : []
    const indent = "  ".repeat(depth.get(number) ?? 0)
    const awaited = waiting.get(number)
    const wait = awaited ? ` (waits for ${firstFew(awaited, String, "items").join(", ")})` : ""
    const remark = note ? ` (note: ${shorten(escapeForModel(note), length)})` : ""
    const doubt = item.unaccepted && !item.unaccepted.added ? " (its edit in the file waits for the user)" : ""
    return [
      ...heading,
      `${indent}${number} [${status}] ${shorten(escapeForModel(content), length)}${item.optional ? " (optional)" : ""}${wait}${checkOf(item)}${doubt}${remark}`,
    ]
  })
}

/** Replaces the list in a run's session once only claims are left, which a small model would tick again and again. */
export const LEFT_TO_RUN =
  "Noted. The checks are run for you once you stop. If the work is done, make no more calls, and say so in one sentence."
