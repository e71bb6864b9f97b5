// The tools as a model sees them. Every token here is paid for in every request, so the schemas name only what a
// model should send; `repair.ts` accepts much more.
//
// Local servers render a schema through the model's chat template. Some templates throw on a property with no single
// `type`, and on one whose name hides a method of Jinja's mappings: `items`, `keys`, `values` or `get`.
import { descriptions } from "../text.ts"
import { Status, type ToolName } from "./item.ts"

export interface Definition {
  readonly description: string
  readonly schema: Record<string, unknown>
}

const text = { type: "string" }
const integer = { type: "integer" }
const status = { type: "string", enum: Status.literals }
const array = (items: object): object => ({ type: "array", items })
const object = (properties: object, ...required: ReadonlyArray<string>): Record<string, unknown> => ({
  type: "object",
  properties,
  required,
})

export const definitions: Record<ToolName, Definition> = {
  todowrite: {
    description: descriptions.todowrite,
    schema: object({ todos: array(object({ content: text, status, activeForm: text }, "content", "status")) }, "todos"),
  },
  todo: {
    description: descriptions.todo,
    schema: object(
      {
        action: { type: "string", enum: ["create", "add", "check", "update", "list"] },
        todos: array(text),
        index: integer,
        status,
        content: text,
        note: text,
      },
      "action",
    ),
  },
}
