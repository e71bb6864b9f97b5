// The tools as a model sees them. Every token here is paid for in every request, so the schemas name only what a
// model should send; `input/` accepts much more.
//
// Local servers render a schema through the model's chat template. Some templates throw on a property with no single
// `type`, and on one whose name hides a method of Jinja's mappings: `items`, `keys`, `values` or `get`.
import * as Schema from "effect/Schema"
import { squash } from "./input/words.ts"
import { Status } from "./list/item.ts"
import { descriptions } from "./text.ts"

export const ToolName = Schema.Literals(["todowrite", "todo"])
export type ToolName = typeof ToolName.Type

/** Asked of every call in every request, which is too often for a decoder that builds an error for each "no". */
export const isToolName = (name: string): name is ToolName => name === "todowrite" || name === "todo"

export interface Definition {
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
    description: descriptions.todowrite,
    schema: object(
      { todos: array(object({ content: text, status, activeForm: text, subtasks: array(text) }, "content", "status")) },
      "todos",
    ),
  },
  todo: {
    description: descriptions.todo,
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
