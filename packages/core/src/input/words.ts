// The other words that models use for our tools, fields, statuses and actions.
import * as Predicate from "effect/Predicate"
import type { Priority, Status } from "../list/item.ts"
import type { ToolName } from "../text/tools.ts"

/** Where two names of one field are both sent, the one listed first counts. */
export const FIELDS = {
  action: "action op operation command cmd method mode verb",
  items: "items todos tasks todolist tasklist list steps plan checklist entries updates",
  subtasks: "subtasks substeps subitems subtodos children",
  index: "index indexes indices idx itemindex taskindex todoindex position number from before",
  /** The model's own name for an item, or else its number. */
  id: "id ids taskid taskids todoid todoids itemid itemids",
  content: "content text title subject newcontent newtext",
  /** A new item's text, or the text or number of an old one. */
  label: "task todo item step name label",
  /** The text of an item that has no other, and else a note. */
  detail: "description desc summary details",
  status: "status state newstatus",
  done: "done completed complete checked isdone iscompleted finished",
  priority: "priority",
  activeForm: "activeform",
  note: "note notes reason comment",
  to: "to toindex newindex newposition destination",
  parent: "parent parentid parentindex under",
  after: "after dependson dependencies deps blockedby addblockedby waitsfor prerequisites",
  verify: "verify verifycommand checkcommand",
  group: "group section",
  file: "file filepath filename path",
  merge: "merge append",
  wrapped: "arguments args input parameters params",
  /** Lists that describe an item, and are no steps of it. */
  unused: "tags labels categories files paths links urls references owners assignees tools blocks metadata",
}
export type Field = keyof typeof FIELDS

export const statusOf = vocabulary<Status>({
  pending:
    "todo open new notstarted unstarted notdone notcompleted incomplete unfinished queued planned next backlog unchecked reopen reopened uncheck",
  in_progress:
    "active started start starting begin doing working running current ongoing wip progress underway inprocess processing partial",
  blocked: "block failed fail failure failing error errored stuck waiting wait onhold hold paused deferred postponed",
  completed: "complete done finished finish checked closed resolved success successful succeeded passed fixed",
  cancelled:
    "canceled cancel skipped skip dropped drop abandoned removed remove deleted delete obsolete wontdo wontfix notneeded",
})

export const priorityOf = vocabulary<Priority>({
  high: "urgent critical highest p0 p1",
  medium: "normal med p2",
  low: "minor lowest p3",
})

export const actionOf = vocabulary({
  create: "replace write init plan link import load",
  add: "append push insert",
  check: "checkoff tick",
  update: "edit modify change set mark status setstatus reword rename",
  move: "reorder",
  resume: "restore continue",
  list: "get read show view ls",
})

/** A word without its case, separators and decoration. */
export function squash(word: string): string {
  return word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")
}

function vocabulary<Word extends string>(table: Record<Word, string>): (given: unknown) => Word | undefined {
  const words = new Map(
    Object.entries<string>(table).flatMap(([word, others]) =>
      [squash(word), ...others.split(" ")].map((other) => [other, word as Word]),
    ),
  )
  return (given) => (Predicate.isString(given) ? words.get(squash(given)) : undefined)
}

export interface Meant {
  readonly tool: ToolName
  /** Stands in for the arguments of a tool that takes none. */
  readonly input?: object
}

const OTHER_AGENTS_TOOLS = new Map<string, Meant>([
  ["todowrite", { tool: "todowrite" }],
  ["writetodos", { tool: "todowrite" }],
  ["updateplan", { tool: "todowrite" }],
  ["updatetodolist", { tool: "todowrite" }],
  ["todoread", { tool: "todo", input: { action: "list" } }],
  ["readtodos", { tool: "todo", input: { action: "list" } }],
])

/** Models call the todo tools that they were trained on, such as `todo_write` or `update_plan`, where none exists. */
export function toolMeantBy(name: string): Meant | undefined {
  return /todo|plan/i.test(name) ? OTHER_AGENTS_TOOLS.get(squash(name)) : undefined
}
