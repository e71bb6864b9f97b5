// Why a file cannot be used, for the model and the user alike.

import { type Items, MAX_CHARACTERS, MAX_ITEMS } from "../list/item.ts"
import { type FileProblem, MAX_BYTES, MAX_LINES } from "../markdown/limits.ts"
import { path, quote } from "./quote.ts"
import { skippedPhrases } from "./skipped.ts"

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
        return ['has no boxes such as "- [ ] Task"', ...skippedPhrases(problem.skipped)].join("; ")
      case "todosInFrontMatter":
        return 'keeps its tasks as "todos:" in its front matter, which is not read. Write them as boxes such as "- [ ] Task"'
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
      case "mayNotRead":
        return "may not be read under OpenCode's permissions"
      case "mayNotEdit":
        return "may not be edited under OpenCode's permissions, or not without asking"
      case "redirected":
        return "now leads to another file"
      case "busy":
        return "is being saved by another program"
      case "collided":
        return "was saved by another program just as it was being written, so check it for stray text"
      case "misread":
        return "would read differently with this change in it"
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

export function notWritten(file: string, problem: FileProblem): string {
  return `${explainFile(file, problem)} The change was not written there.`
}

export function doubtedEdit(file: string, items: Items): string {
  const changed = items.length === 1 ? quote(items[0]?.content) : `${items.length} items`
  return `The file ${path(file)} changed while the model was at work. The list keeps ${changed} as before, until you accept the file in /todos.`
}
