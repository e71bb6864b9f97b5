// The tools as a model sees them. Every token here is paid for in every request, so the schemas name only what a
// model should send; `input/` accepts much more.
//
// Local servers render a schema through the model's chat template. Some templates throw on a property with no single
// `type`, and on one whose name hides a method of Jinja's mappings: `items`, `keys`, `values` or `get`.
import * as Schema from "effect/Schema"
import { Status } from "../list/item.ts"

export const ToolName = Schema.Literals(["todowrite", "todo"])
export type ToolName = typeof ToolName.Type

/**
 * This runs for every call in every request. A Schema decoder would be too slow, as it builds an error for each "no".
 */
export const isToolName = (name: string): name is ToolName => name === "todowrite" || name === "todo"

export function guidance(surface: "interactive" | "headless", tools: ReadonlyArray<ToolName>): string {
  const tool = preferred(tools)
  const advice =
    surface === "interactive"
      ? `Plan work of three or more steps with ${tool}. The user is watching the list, so mark each item completed as it finishes, in the same step as your next real tool call.`
      : `For long work, ${tool} can hold your plan. Nobody is watching it, so skip it for short tasks and update it only alongside real tool calls.`
  return `${advice} OpenCode restates the open items in <system-reminder source="todo"> blocks, beside user messages and tool results.`
}

export function preferred(tools: ReadonlyArray<ToolName>): string {
  return `the ${tools.includes("todo") ? "todo" : "todowrite"} tool`
}

interface Definition {
  readonly description: string
  readonly schema: ObjectSchema
}

type ObjectSchema = {
  readonly type: "object"
  readonly properties: Readonly<Record<string, object>>
  readonly required: ReadonlyArray<string>
}

const text = { type: "string" }
const integer = { type: "integer" }
const status = { type: "string", enum: Status.literals }
const array = (items: object): object => ({ type: "array", items })
const object = (properties: Record<string, object>, ...required: ReadonlyArray<string>): ObjectSchema => ({
  type: "object",
  properties,
  required,
})

export const definitions: Record<ToolName, Definition> = {
  todowrite: {
    description:
      "Replace the whole todo list, each todo as {content, status}. activeForm is shown while an item runs, e.g. Renaming imports.",
    schema: object(
      { todos: array(object({ content: text, status, activeForm: text, subtasks: array(text) }, "content", "status")) },
      "todos",
    ),
  },
  todo: {
    description:
      "Edit the todo list. create(todos) replaces it, create(file) links a Markdown checklist, add(todos) appends, check(index) completes and starts the next item, update(index, …) changes one, move(index, to), list, resume(file or item) restores an earlier list. Indexes count from 0, or name the item by its text. verify is a command that must pass first.",
    schema: object(
      {
        action: { type: "string", enum: ["create", "add", "check", "update", "move", "list", "resume"] },
        todos: array(text),
        index: integer,
        item: text,
        status,
        content: text,
        note: text,
        after: array(integer),
        to: integer,
        file: text,
        verify: text,
      },
      "action",
    ),
  },
}
