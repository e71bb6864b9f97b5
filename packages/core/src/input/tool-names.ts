// The names under which models call for a todo tool.
import type { ToolName } from "../text/tools.ts"
import { squash } from "./words.ts"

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
