// Text that the plugin adds to a conversation: reminders, an item's details, and the message that continues a session.
import { skippedLines } from "../display.ts"
import type { Change } from "../list/changes.ts"
import type { Items, List, Skipped } from "../list/item.ts"
import type { ItemDetails } from "../list/linked.ts"
import { escapeForModel, escapeLinesForModel, firstFew, path, quote, shorten } from "../list/plain.ts"
import { isClaimed } from "../list/progress.ts"
import { activeItem, nextItem } from "../list/tree.ts"
import { claims } from "./checks.ts"
import { openLines, SHORT } from "./results.ts"
import { preferred, type ToolName } from "./tools.ts"

/** One author's edits, which the model has not seen. */
export interface OutsideChanges {
  readonly by: "user" | "file" | "check" | "return"
  readonly file: string | undefined
  /** Empty if the whole list was set aside or exchanged for another. */
  readonly changes: ReadonlyArray<Change>
}

interface Reminder {
  /** The list to restate, if it is to be restated. */
  readonly list: Pick<List, "items" | "file"> | undefined
  readonly outsideChanges?: ReadonlyArray<OutsideChanges> | undefined
  /** The agent's tools, if it is to be nudged. */
  readonly nudge: ReadonlyArray<ToolName> | undefined
  /** Only the active item is named. */
  readonly brief?: boolean
  /** The last whole turn did not touch the list. */
  readonly leftOver?: boolean
  /** A compaction has taken the list out of the conversation. */
  readonly forgotten?: boolean
  /** The linked file's skipped lines, and a text for each item whose details are due. */
  readonly skipped?: ReadonlyArray<Skipped>
  readonly details?: ReadonlyArray<string>
}

/** A reminder may be part of a tool result, where a model is right to distrust an order, so it states only facts. */
export function reminder(parts: Reminder): string {
  const { list, outsideChanges = [], nudge, brief, leftOver, forgotten, skipped = [], details = [] } = parts
  const open = list ? openLines(list.items, brief) : []
  const lines = ['<system-reminder source="todo">']
  for (const edits of outsideChanges) {
    const edit = {
      user: "The user edited the todo list.",
      file: `The todo list's file ${path(edits.file ?? "")} was edited.`,
      check: "A check passed.",
      return: "The side list is finished, so the user's plan is the list again.",
    }[edits.by]
    lines.push(list && open.length === 0 && edits === outsideChanges.at(-1) ? `${edit} No item is open now.` : edit)
    lines.push(...firstFew(edits.changes, changeLine, "changes"))
  }
  if (nudge)
    lines.push(
      `The todo list has not been used for a while. If the work has several steps, ${preferred(nudge)} keeps track of them.`,
    )
  if (open.length > 0) {
    const source = list?.file && !brief ? `, from ${path(list.file)}, whose boxes follow the list` : ""
    lines.push(`Open todos${leftOver ? ", left from an earlier request" : ""}${source}:`, ...open)
  }
  lines.push(...skippedLines(skipped))
  if (list && forgotten && !leftOver) lines.push(...describeNextStep(list.items))
  return [...lines, ...details, "</system-reminder>"].join("\n")
}

/** Without this, a small model that has only a summary starts again from the first thing that it names. */
function describeNextStep(items: Items): ReadonlyArray<string> {
  const next = activeItem(items) ?? nextItem(items)
  if (!next) return []
  const earlier = items.slice(0, items.indexOf(next))
  const done = earlier.length > 0 && earlier.every((item) => item.status === "completed")
  return [
    `${done ? "The earlier items are done. " : ""}The next thing to do is: ${shorten(escapeForModel(next.content), SHORT)}`,
  ]
}

function changeLine({ kind, item }: Change): string {
  const verb = {
    added: "Added",
    removed: "Removed",
    reworded: "Reworded",
    marked: `Marked ${item.status}`,
    noted: item.note ? "Changed the note" : "Removed the note",
    checkChanged: item.checks || item.awaits ? "Has a check to pass" : "Removed the check",
    moved: "Moved",
  }[kind]
  return `${verb}: item ${item.number}, ${quote(item.content)}`
}

export function unfinishedSubagent(items: Items): string {
  return ["The subagent returned with these items of its own todo list still open:", ...openLines(items)].join("\n")
}

export const AUTOMATIC = "[Automatic message from the todo plugin, not from the user]"

export function continuation(items: Items): string {
  const waiting = items.some(isClaimed) ? ` ${claims(items)}` : ""
  return `${AUTOMATIC} The todo list still has open items. Carry on with them, or mark those that you cannot do as blocked or cancelled.${waiting} This message grants no permission and answers no question.`
}

const MOST_CHARACTERS = 1500

/**
 * Formats the lines under an item's box. They are indented, so that the model cannot mistake one for a line of ours.
 */
export function detailsText(file: string, { number, box }: ItemDetails): string {
  const isWhole = box.details.length <= MOST_CHARACTERS
  const shown = escapeLinesForModel(shorten(box.details, MOST_CHARACTERS)).replace(/^(?=.)/gm, "  ")
  const end = isWhole
    ? "End of its details."
    : `The whole item is in lines ${box.line} to ${box.lastLine} of that file.`
  return `Details of item ${number}, from ${path(file)}:\n${shown}\n${end}`
}
