// Everything that a model reads from this plugin, in one place, to be reviewed as prose.

import type { Request } from "./input/repair.ts"
import type { Change } from "./list/changes.ts"
import { isClaimed } from "./list/checks.ts"
import { type Item, type Items, type List, MAX_CHARACTERS, MAX_ITEMS, Status } from "./list/item.ts"
import { inert, shorten } from "./list/plain.ts"
import type { Problem } from "./list/problem.ts"
import { activeItem, count, isOpen, nextItem, openItems, waits } from "./list/readiness.ts"
import { byNumber, depths } from "./list/tree.ts"
import { type FileProblem, MAX_BYTES, MAX_LINES } from "./markdown/limits.ts"
import type { ToolName } from "./tools.ts"

/** The most open items, changes or dropped items that one text names. */
const MOST_NAMED = 20
const MOST_FILES_NAMED = 2
/** The longest list that a result shows whole. */
const WHOLE_RESULT = 50
const SHORT = 160
const GLIMPSE = 60

// In every request.

export const descriptions: Record<ToolName, string> = {
  todowrite:
    "Replace the whole todo list, each todo as {content, status}. activeForm is shown while an item runs, e.g. Renaming imports.",
  todo: "Edit the todo list. create(todos) replaces it, create(file) links a Markdown checklist, add(todos) appends, check(index) completes and starts the next item, update(index, …) changes one, move(index, to), list, resume restores an earlier list. Indexes count from 0, or name the item by its text. verify is a command that must pass first.",
}

export function guidance(surface: "interactive" | "headless", tools: ReadonlyArray<ToolName>): string {
  const tool = preferred(tools)
  const advice =
    surface === "interactive"
      ? `Plan work of three or more steps with ${tool}. The user is watching the list, so mark each item completed as it finishes, in the same step as your next real tool call.`
      : `For long work, ${tool} can hold your plan. Nobody is watching it, so skip it for short tasks and update it only alongside real tool calls.`
  return `${advice} OpenCode restates the open items in <system-reminder source="todo"> blocks, after user messages and tool results.`
}

// Reminders, and other text that is added to a request.

/** Edits that the model has not seen. */
export interface News {
  readonly by: "user" | "file" | "check"
  readonly file: string | undefined
  /** Empty if the whole list was set aside or exchanged for another. */
  readonly changes: ReadonlyArray<Change>
}

export interface Reminder {
  /** The list to restate, if it is to be restated. */
  readonly list: Pick<List, "items" | "file"> | undefined
  readonly news: News | undefined
  /** If changed files are to be named, those that the active item's record does not have yet, the latest first. */
  readonly changed?: ReadonlyArray<string> | undefined
  /** The agent's tools, if it is to be nudged. */
  readonly nudge: ReadonlyArray<ToolName> | undefined
  /** Only the active item is named. */
  readonly brief?: boolean
  /** The last whole turn did not touch the list. */
  readonly leftOver?: boolean
  /** A compaction has taken the list out of the conversation. */
  readonly forgotten?: boolean
}

/** It may stand inside a tool result, where a model is right to distrust an order, so it states only facts. */
export function reminder({ list, news, changed, nudge, brief, leftOver, forgotten }: Reminder): string {
  const open = list ? openLines(list.items, brief) : []
  const lines = ['<system-reminder source="todo">']
  if (news) {
    const edit = {
      user: "The user edited the todo list.",
      file: `The todo list's file ${path(news.file ?? "")} was edited.`,
      check: "A check passed.",
    }[news.by]
    lines.push(list && open.length === 0 ? `${edit} No item is open now.` : edit)
    lines.push(...firstFew(news.changes, changeLine, "changes"))
  }
  if (nudge)
    lines.push(
      `The todo list has not been used for a while. If the work has several steps, ${preferred(nudge)} keeps track of them.`,
    )
  if (open.length > 0) {
    const source = list?.file && !brief ? `, from ${path(list.file)}, whose boxes follow the list` : ""
    lines.push(`Open todos${leftOver ? ", left from an earlier request" : ""}${source}:`, ...open)
  }
  if (list && changed) lines.push(...changedFiles(activeItem(list.items), changed))
  if (list && forgotten && !leftOver) lines.push(...whereWorkStands(list.items))
  return [...lines, "</system-reminder>"].join("\n")
}

function changedFiles(active: Item | undefined, unrecorded: ReadonlyArray<string>): ReadonlyArray<string> {
  const files = new Set([...unrecorded, ...(active?.record?.files?.toReversed() ?? [])])
  const named = [...files.values().take(MOST_FILES_NAMED)].map((file) => shorten(inert(file), SHORT))
  const rest = files.size - named.length
  const more = rest > 0 ? ` and ${active?.record?.moreFiles ? "at least " : ""}${rest} more` : ""
  const since = active ? `item ${active.number} began` : "the list's last update"
  return files.size > 0 ? [`Files changed since ${since}: ${named.join(", ")}${more}`] : []
}

/** Without this, a small model that has only a summary starts again from the first thing that it names. */
function whereWorkStands(items: Items): ReadonlyArray<string> {
  const next = activeItem(items) ?? nextItem(items)
  if (!next) return []
  const earlier = items.slice(0, items.indexOf(next))
  const done = earlier.length > 0 && earlier.every((item) => item.status === "completed")
  return [
    `${done ? "The earlier items are done. " : ""}The next thing to do is: ${shorten(inert(next.content), SHORT)}`,
  ]
}

function changeLine({ kind, item }: Change): string {
  const verb = {
    added: "Added",
    removed: "Removed",
    reworded: "Reworded",
    marked: `Marked ${item.status}`,
    noted: item.note ? "Changed the note" : "Removed the note",
    checkChanged: item.verify || item.awaits ? "Has a check to pass" : "Removed the check",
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

// Results.

export interface Outcome {
  readonly before: Items
  readonly after: Items
  /** `listing` shows the list however long it is. `loading` brought one whose items the model did not just write. */
  readonly kind: "edit" | "listing" | "loading"
}

export function result({ before, after, kind }: Outcome): string {
  const unchanged = kind === "edit" && Bun.deepEquals(before, after) ? ["Nothing changed."] : []
  if (after.length === 0) return [...unchanged, "The todo list is empty."].join(" ")
  const whole = kind === "listing" || after.length <= WHOLE_RESULT
  const lines = whole ? itemLines(after, after) : excerpt(kind === "loading" ? undefined : before, after)
  return [...unchanged, ...lines].join("\n")
}

/** Lines that follow the list in a result. */
export const remarks = {
  leftOut: (items: Items): string =>
    `Left out, though still open: ${firstFew(items, (item) => quote(item.content), "items").join(", ")}.`,
  ignored: (parts: ReadonlyArray<string>): string =>
    `Ignored, and not in the list: ${firstFew(parts, quote, "parts").join(", ")}.`,
  setAside: (tools: ReadonlyArray<ToolName>): string =>
    `The old list was set aside${tools.includes("todo") ? "; the resume action brings it back" : ""}.`,
  claimed: (items: Items): string =>
    `${claims(items)} No file may change after that run, or the command has to run again. An item whose check cannot pass can be marked blocked.`,
  userChecksKept: (items: Items): string =>
    `Kept, because the user gave each a check: ${firstFew(items, (item) => `item ${item.number}`, "items").join(", ")}. Such an item can be blocked or cancelled.`,
  userCheckStands: "The user's check stands: only the user can change it.",
  linked: (file: string): string => `The list is ${path(file)}. Completing an item ticks its box there.`,
  fileKeepsItems: (file: string): string => `The items of ${path(file)} stay, with their numbers.`,
  unlinked: (file: string): string => `The list is no longer linked to ${path(file)}.`,
  resumable: (open: number, first: string): string =>
    `An earlier list has ${open} open, starting with ${quote(first)}. If the user wants it, the resume action brings it back.`,
}

/** What a call changed in a long list, and the items that come next. With no `before`, those are new to the model. */
function excerpt(before: Items | undefined, after: Items): ReadonlyArray<string> {
  const earlier = byNumber(before ?? after)
  const next = new Set(openItems(after).slice(0, MOST_NAMED))
  const shown = after.flatMap((item) => {
    if (!Bun.deepEquals(item, earlier.get(item.number))) return [item]
    if (!next.has(item)) return []
    // Each result stays in every later request, and these lines are the same in each.
    return [before && item.status === "pending" ? { ...item, content: shorten(item.content, GLIMPSE) } : item]
  })
  const tally = Status.literals.flatMap((status) => (count(after, status) ? `${count(after, status)} ${status}` : []))
  return [...itemLines(shown, after, SHORT), `Showing ${shown.length} of ${after.length}: ${tally.join(", ")}.`]
}

// Refusals.

export const refusals = {
  notAnObject: "The arguments are not an object.",
  brokenJson: "A value looks like JSON or markup but does not parse as a list; it may have been cut off.",
  templateMarkup: "A value holds tags or quote tokens of the tool call's own format, so the call did not arrive whole.",
  givenTwice: (field: string): string => `${quote(field)} is given twice.`,
  noList: '"todos" must be a list of items.',
  emptyItem: (position: number): string => `Item ${position} has no text.`,
  tooMany: (total: number): string => `A list holds at most ${MAX_ITEMS} items, and this would make ${total}.`,
  tooLong: (field: string): string => `${quote(field)} is longer than ${MAX_CHARACTERS} characters.`,
  tooLarge: `The input is too large: a list holds at most ${MAX_ITEMS} items of ${MAX_CHARACTERS} characters.`,
  tooDeep: (levels: number): string => `The input is nested more than ${levels} levels deep.`,
  notText: (field: string): string => `${quote(field)} must be text.`,
  action: (given: unknown): string =>
    `"action" is ${quote(given)}; it must be create, add, check, update, move, list or resume.`,
  status: (given: unknown): string => `"status" is ${quote(given)}; it must be one of ${Status.literals.join(", ")}.`,
  index: (field: string, given: unknown): string =>
    `${quote(field)} is ${quote(given)}; it must be an item's number, counted from 0.`,
  oneItem: (field: string): string => `move needs the number of one item as "${field}".`,
  nothingToUpdate: "update needs a status, a content, a note, an after or a verify.",
  checkWithStatus: (status: Status): string => `check completes an item; use update to make it ${status}.`,
  rewordSeveral: "content rewords one item, but several indexes were given.",
  notReplacing: "todowrite always replaces the whole list, so it takes no other action and does not merge.",
  notTheWriteTool: "This tool keeps the todo list, and writes no files.",
  commandLines: '"verify" must be a command on one line.',
  nothingToResume: "There is no unfinished list to resume, in this session or in this project.",
  notMerging: "create replaces the whole list and does not merge; add and update change part of it.",
}

export function explain(problem: Problem, items: Items): string {
  switch (problem.kind) {
    case "tooMany":
      return refusals.tooMany(problem.total)
    case "noSuchNumber":
      return `There is no item ${problem.number}: ${numbersInUse(items)}.`
    case "noSuchName":
      return `No item is named ${quote(problem.name)}: ${numbersInUse(items)}.`
    case "ambiguousName":
      return `${quote(problem.name)} fits several items: ${firstFew(problem.numbers, String, "items").join(", ")}.`
    case "numberAndTextDisagree": {
      const content = quote(byNumber(items).get(problem.number)?.content)
      return `Item ${problem.number} is ${content}, and ${quote(problem.name)} names no single item.`
    }
    case "cycle":
      return `Item ${problem.number} could never start: its "after" leads to a cycle.`
    case "movedIntoItself":
      return `Item ${problem.number} cannot move among its own sub-steps.`
    case "replacementOfOneItem":
      return "The call names one item, but would replace the whole list. Reword the item, or leave the index out."
    case "belongsToFile":
      return `The text, order and nesting of that item come from ${path(problem.file)}, and can be changed only there.`
    case "changedMeanwhile":
      return "The list changed meanwhile, so nothing was edited."
  }
}

export function explainFile(file: string, problem: FileProblem): string {
  const cause = (): string => {
    switch (problem.kind) {
      case "missing":
        return "does not exist"
      case "notAFile":
        return "is not a file"
      case "tooLarge":
        return `is larger than ${MAX_BYTES / 1e6} MB`
      case "tooManyLines":
        return `has more than ${MAX_LINES} lines`
      case "notUTF8":
        return "is not saved as UTF-8"
      case "noBoxes":
        return 'has no boxes such as "- [ ] Task"'
      case "tooManyBoxes":
        return `has ${problem.boxes} boxes, and a list holds at most ${MAX_ITEMS}`
      case "unreadable":
        return `cannot be read (${problem.code})`
      case "unwritable":
        return `cannot be written (${problem.code})`
      case "mayNotRead":
        return "may not be read under OpenCode's permissions"
      case "mayNotEdit":
        return "may not be edited under OpenCode's permissions, or not without asking"
      case "redirected":
        return "now leads to another file"
      case "linked":
        return "is the linked checklist, and an export would replace all else that it says"
      case "planning":
        return "is not written in plan mode"
    }
  }
  return `The file ${path(file)} ${cause()}.`
}

export function fileOutOfReach(file: string, problem: FileProblem): string {
  return `${explainFile(file, problem)} The list goes on, and its ticks are written there once that is possible.`
}

function numbersInUse(items: Items): string {
  if (items.length === 0) return "the list is empty"
  const numbers = items.map((item) => item.number)
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)]
  return `indexes run from ${least} to ${most}${most - least < items.length ? "" : ", with gaps"}`
}

const EXAMPLES: Record<Request["action"], string> = {
  write: '{"todos":[{"content":"Run the tests","status":"pending"}]}',
  create: '{"action":"create","todos":["Rename the function","Run the tests"]}',
  add: '{"action":"add","todos":["Run the tests"]}',
  check: '{"action":"check","index":0}',
  update: '{"action":"update","index":0,"status":"blocked","note":"needs a key"}',
  move: '{"action":"move","index":2,"to":0}',
  list: '{"action":"list"}',
  resume: '{"action":"list"}',
  link: '{"action":"create","file":"TODO.md"}',
}

/** Models copy the example, so where we cannot tell what was meant, it is one that changes nothing. */
export function refused(cause: string, action: Request["action"] = "list"): string {
  return `${cause} The list is unchanged. A valid call: ${EXAMPLES[action]}`
}

export function overtaken(items: Items, { by, file }: News): string {
  const cause = by === "file" && file ? `${path(file)} has just been edited` : "The user has just edited the list"
  return `${cause}, so this call was not applied. Send it again to fit the list as it is now:\n${result({ before: items, after: items, kind: "loading" })}`
}

export const repeated =
  "The list is already so: this same call was just made twice. Go on with the work, or answer the user."

export function noSuchTool(name: string, tools: ReadonlyArray<ToolName>): string {
  return `There is no tool named ${quote(name)}, and the list is unchanged. Send the list to the ${tools.includes("todowrite") ? "todowrite" : "todo"} tool.`
}

export function notSaved(cause: string): string {
  return `The todo list was not saved. ${cause}`
}

// Lines.

function preferred(tools: ReadonlyArray<ToolName>): string {
  return `the ${tools.includes("todo") ? "todo" : "todowrite"} tool`
}

function openLines(items: Items, brief = false): ReadonlyArray<string> {
  const open = openItems(items)
  const foremost = activeItem(items) ?? nextItem(items)
  const shown = brief ? [foremost ?? open[0] ?? []].flat() : open.slice(0, MOST_NAMED)
  const rest = open.length - shown.length
  return [...itemLines(shown, items, SHORT), ...(rest > 0 ? [`and ${rest} more open`] : [])]
}

function itemLines(shown: Items, all: Items, length = Number.POSITIVE_INFINITY): ReadonlyArray<string> {
  const [depth, waiting] = [depths(shown), waits(all)]
  const hasGroups = all.some((item) => item.group !== undefined && item.group !== all[0]?.group)
  return shown.flatMap((item, position) => {
    const { number, status, content, note, group } = item
    const heading =
      hasGroups && group && group !== shown[position - 1]?.group ? [`# ${shorten(inert(group), SHORT)}`] : []
    const indent = "  ".repeat(depth.get(number) ?? 0)
    const awaited = waiting.get(number)
    const wait = awaited ? ` (waits for ${firstFew(awaited, String, "items").join(", ")})` : ""
    const remark = note ? ` (note: ${shorten(inert(note), length)})` : ""
    return [
      ...heading,
      `${indent}${number} [${status}] ${shorten(inert(content), length)}${wait}${checkOf(item)}${remark}`,
    ]
  })
}

/** A command is never shortened, since only that very command counts. */
function checkOf(item: Item): string {
  if (isClaimed(item)) return ` (claimed; completes when this passes: ${commands(item)})`
  if (item.verified) return " (verified)"
  return item.verify && isOpen(item) ? ` (verify: \`${inert(item.verify)}\`)` : ""
}

function claims(items: Items): string {
  const sentence = (item: Item): string =>
    `Item ${item.number} is only claimed: it completes by itself once exactly ${commands(item)} exits 0 in the shell.`
  return firstFew(items.filter(isClaimed), sentence, "claims.").join(" ")
}

function commands({ awaits = [] }: Item): string {
  return awaits.map((command) => `\`${inert(command)}\``).join(" and ")
}

function firstFew<A>(all: ReadonlyArray<A>, name: (one: A) => string, noun: string): ReadonlyArray<string> {
  const rest = all.length - MOST_NAMED
  return [...all.slice(0, MOST_NAMED).map((one) => name(one)), ...(rest > 0 ? [`and ${rest} more ${noun}`] : [])]
}

function path(file: string): string {
  return `"${shorten(inert(file), 300)}"`
}

function quote(value: unknown): string {
  if (value === undefined) return "missing"
  return typeof value === "string" ? `"${shorten(inert(value), 80)}"` : shorten(inert(JSON.stringify(value)), 60)
}
