// The messages that a refused call returns to the model.
import type { Edit } from "../list/edit.ts"
import { type Items, MAX_CHARACTERS, MAX_ITEMS, type Problem, Status } from "../list/item.ts"
import { firstFew, path, quote } from "../list/plain.ts"
import { byNumber } from "../list/tree.ts"
import type { OutsideChanges } from "./reminders.ts"
import { result } from "./results.ts"
import type { ToolName } from "./tools.ts"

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

function numbersInUse(items: Items): string {
  if (items.length === 0) return "the list is empty"
  const numbers = items.map((item) => item.number)
  const least = Math.min(...numbers)
  const most = Math.max(...numbers)
  return `indexes run from ${least} to ${most}${most - least < items.length ? "" : ", with gaps"}`
}

const EXAMPLES: Record<Edit["action"] | "resume" | "link", string> = {
  write: '{"todos":[{"content":"Run the tests","status":"pending"}]}',
  create: '{"action":"create","todos":["Rename the function","Run the tests"]}',
  add: '{"action":"add","todos":["Run the tests"]}',
  check: '{"action":"check","index":0}',
  update: '{"action":"update","index":0,"status":"pending"}',
  move: '{"action":"move","index":2,"to":0}',
  list: '{"action":"list"}',
  resume: '{"action":"list"}',
  link: '{"action":"create","file":"TODO.md"}',
}

/** Models copy the example, so where we cannot tell what was meant, it is one that changes nothing. */
export function refused(cause: string, action: keyof typeof EXAMPLES = "list"): string {
  return `${cause} The list is unchanged. A valid call: ${EXAMPLES[action]}`
}

export function overtaken(items: Items, edits: ReadonlyArray<OutsideChanges>): string {
  const file = edits.every(({ by }) => by === "file") && edits[0]?.file
  const cause = file ? `${path(file)} has just been edited` : "The user has just edited the list"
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
