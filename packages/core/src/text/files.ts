// Why a file cannot be used. The model and the user read the same words.
import { skippedPhrases } from "../display.ts"
import { type Items, MAX_CHARACTERS, MAX_ITEMS } from "../list/item.ts"
import { path, quote } from "../list/plain.ts"
import { type FileProblem, MAX_BYTES, MAX_LINES } from "../markdown/read.ts"

const CAUSES = {
  missing: "does not exist",
  notAFile: "is not a file",
  tooLarge: `is larger than ${MAX_BYTES / 1e6} MB`,
  tooManyLines: `has more than ${MAX_LINES} lines`,
  notUTF8: "is not saved as UTF-8",
  todosInFrontMatter:
    'keeps its tasks as "todos:" in its front matter, which is not read. Write them as boxes such as "- [ ] Task"',
  mayNotRead: "may not be read under OpenCode's permissions",
  mayNotEdit: "may not be edited under OpenCode's permissions, or not without asking",
  redirected: "now leads to another file",
  busy: "is being saved by another program",
  collided: "was saved by another program just as it was being written, so check it for stray text",
  misread: "would read differently with this change in it",
  linked: "is the linked checklist, and an export would replace all else that it says",
  planning: "is not written in plan mode",
}

export function explainFile(file: string, problem: FileProblem): string {
  return `The file ${path(file)} ${causeOf(problem)}.`
}

function causeOf(problem: FileProblem): string {
  switch (problem.kind) {
    case "noBoxes":
      return ['has no boxes such as "- [ ] Task"', ...skippedPhrases(problem.skipped)].join("; ")
    case "conflict":
      return `has a merge conflict at line ${problem.line}`
    case "checkTooLong":
      return `gives the box at line ${problem.line} a check of more than ${MAX_CHARACTERS} characters. Move it into a script`
    case "tooManyBoxes":
      return `has ${problem.boxes} boxes, and a list holds at most ${MAX_ITEMS}`
    case "unreadable":
      return `cannot be read (${problem.code})`
    case "unwritable":
      return `cannot be written (${problem.code})`
    default:
      return CAUSES[problem.kind]
  }
}

export function fileOutOfReach(file: string, problem: FileProblem): string {
  return `${explainFile(file, problem)} The list goes on, and its ticks are written there once that is possible.`
}

export function notWritten(file: string, problem: FileProblem): string {
  return `${explainFile(file, problem)} The change was not written there.`
}

export function doubtedEdit(file: string, items: Items): string {
  const changed = items.length === 1 ? quote(items[0]?.content) : `${items.length} items`
  return `The file ${path(file)} changed while the model was at work. The list keeps ${changed} as before, until you accept the file in /todos.`
}
