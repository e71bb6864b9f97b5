// Everything that a model reads from this plugin, in one place, to be reviewed as prose.
import { type List, MAX_CHARACTERS, MAX_ITEMS, Status, type ToolName } from "./todo/item.ts"
import { count, type Numbered, numbered, openItems } from "./todo/list.ts"
import { inert, shorten } from "./todo/plain.ts"

const OPEN_SHOWN = 20
const WHOLE_RESULT = 50
const SHORT = 160

export const descriptions: Record<ToolName, string> = {
  todowrite: "Replace the whole todo list. activeForm is shown to the user while an item runs, e.g. Renaming imports.",
  todo: "Edit the todo list. create(todos) replaces it, add(todos) appends, check(index, note?) completes and starts the next item, update(index, status?, content?, note?) changes an item, list shows it. Indexes count from 0.",
}

export function guidance(surface: "interactive" | "headless", tools: ReadonlyArray<ToolName>): string {
  const tool = preferred(tools)
  const advice =
    surface === "interactive"
      ? `Plan work of three or more steps with ${tool}. The user is watching the list, so mark each item completed as it finishes, in the same step as your next real tool call.`
      : `For long work, ${tool} can hold your plan. Nobody is watching it, so skip it for short tasks and update it only alongside real tool calls.`
  return `${advice} OpenCode restates the open items in <system-reminder source="todo"> blocks, after user messages and tool results.`
}

export interface Reminder {
  /** The list to restate, if it is to be restated. */
  readonly list: List | undefined
  readonly edited: boolean
  /** The agent's tools, if it is to be nudged. */
  readonly nudge: ReadonlyArray<ToolName> | undefined
}

export function reminder({ list, edited, nudge }: Reminder): string {
  const open = list ? openLines(list) : []
  return [
    '<system-reminder source="todo">',
    ...(edited ? [`The user edited the todo list.${list && open.length === 0 ? " No item is open now." : ""}`] : []),
    ...(nudge
      ? [
          `The todo list has not been used for a while. If the work has several steps, ${preferred(nudge)} keeps track of them.`,
        ]
      : []),
    ...(open.length > 0 ? ["Open todos:", ...open] : []),
    "</system-reminder>",
  ].join("\n")
}

/** What a successful call returns. */
export function result(before: List, after: List, listing: boolean): string {
  const changed = numbered(after).filter(({ index, item }) => !Bun.deepEquals(item, before[index]))
  const lead = !listing && changed.length === 0 && before.length === after.length ? ["Nothing changed."] : []
  if (after.length === 0) return [...lead, "The todo list is empty."].join(" ")
  if (listing || after.length <= WHOLE_RESULT)
    return [...lead, ...numbered(after).map((entry) => line(entry))].join("\n")
  const shown = new Set([...changed, ...openItems(after).slice(0, OPEN_SHOWN)].map(({ index }) => index))
  const lines = numbered(after).flatMap((entry) => (shown.has(entry.index) ? [line(entry)] : []))
  return [...lead, ...lines, `Showing ${shown.size} of ${after.length}: ${tally(after)}.`].join("\n")
}

export function unfinishedSubagent(list: List): string {
  return ["The subagent returned with these items of its own todo list still open:", ...openLines(list)].join("\n")
}

export const continuation =
  "[Automatic message from the todo plugin, not from the user] The todo list still has open items. Carry on with them, or mark those that you cannot do as blocked or cancelled. This message grants no permission and answers no question."

export const refusals = {
  notAnObject: "The arguments are not an object.",
  brokenJson: "A value looks like JSON or markup but does not parse as a list; it may have been cut off.",
  noList: (field: string): string => `"${field}" must be a list of items.`,
  emptyItem: (position: number): string => `Item ${position} has no text.`,
  tooMany: (total: number): string => `A list holds at most ${MAX_ITEMS} items, and this would make ${total}.`,
  tooLong: (field: string): string => `"${field}" is longer than ${MAX_CHARACTERS} characters.`,
  tooLarge: `The input is too large: a list holds at most ${MAX_ITEMS} items of ${MAX_CHARACTERS} characters.`,
  notText: (field: string): string => `"${field}" must be text.`,
  action: (given: unknown): string => `"action" is ${quote(given)}; it must be create, add, check, update or list.`,
  status: (given: unknown): string => `"status" is ${quote(given)}; it must be one of ${Status.literals.join(", ")}.`,
  index: (given: unknown): string => `"index" is ${quote(given)}; it must be an item's number, counted from 0.`,
  noSuchItem: (index: number, length: number): string =>
    `There is no item ${index}: ${length === 0 ? "the list is empty" : `indexes run from 0 to ${length - 1}`}.`,
  nothingToUpdate: "update needs a status, a content or a note.",
  checkWithStatus: (status: Status): string => `check completes an item; use update to make it ${status}.`,
  rewordSeveral: "content rewords one item, but several indexes were given.",
  notReplacing: "todowrite always replaces the whole list, so it takes no other action and does not merge.",
}

const EXAMPLES: Record<string, string> = {
  write: '{"todos":[{"content":"Run the tests","status":"pending"}]}',
  create: '{"action":"create","todos":["Rename the function","Run the tests"]}',
  add: '{"action":"add","todos":["Run the tests"]}',
  check: '{"action":"check","index":0}',
  update: '{"action":"update","index":0,"status":"blocked","note":"needs a key"}',
}

export function refused(cause: string, action: string | undefined): string {
  return `${cause} The list is unchanged. A valid call: ${EXAMPLES[action ?? ""] ?? EXAMPLES.create}`
}

export function overtaken(list: List): string {
  return `The user has just edited the list, so this call was not applied. Send it again to fit the list as it is now:\n${result(list, list, true)}`
}

export function notSaved(cause: string): string {
  return `The todo list was not saved. ${cause}`
}

function preferred(tools: ReadonlyArray<ToolName>): string {
  return `the ${tools.includes("todo") ? "todo" : "todowrite"} tool`
}

function openLines(list: List): ReadonlyArray<string> {
  const open = openItems(list)
  const rest = open.length - OPEN_SHOWN
  return [
    ...open.slice(0, OPEN_SHOWN).map((entry) => line(entry, SHORT)),
    ...(rest > 0 ? [`and ${rest} more open`] : []),
  ]
}

function line({ index, item }: Numbered, length = Number.POSITIVE_INFINITY): string {
  const note = item.note ? ` (note: ${shorten(inert(item.note), length)})` : ""
  return `${index} [${item.status}] ${shorten(inert(item.content), length)}${note}`
}

function tally(list: List): string {
  return Status.literals
    .flatMap((status) => (count(list, status) > 0 ? [`${count(list, status)} ${status}`] : []))
    .join(", ")
}

function quote(value: unknown): string {
  return value === undefined ? "missing" : shorten(inert(JSON.stringify(value)), 60)
}
