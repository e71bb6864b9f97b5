// Our tools on OpenCode 1: `todo`, the host's own `todowrite`, and what the model calls in their place.
import { existsSync } from "node:fs"
import { basename } from "node:path"
import { isDeepStrictEqual } from "node:util"
import type { Hooks, PluginInput, ToolContext, ToolDefinition } from "@opencode-ai/plugin"
import type { Config } from "@opencode-ai/sdk/v2"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { Applied } from "#core/calls/model-calls"
import { toolMeantBy } from "#core/input/words"
import type { Item } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { noSuchTool } from "#core/text/refusals"
import { definitions, type ToolName } from "#core/text/tools"
import type { Ask, Calls, MadeCall } from "../edge/calls.ts"
import type { Edge } from "../edge/edge.ts"
import { NAME_TAKEN } from "../protocol.ts"
import type { Activity } from "./activity.ts"
import { type Dock, toRows } from "./dock.ts"
import { filePermissions, grant } from "./permissions.ts"

export interface Tools {
  readonly hooks: Hooks
  /** A `todo` of another plugin's is left alone. */
  isOurs(tool: string): tool is ToolName
}

type Output = Parameters<NonNullable<Hooks["tool.execute.after"]>>[1]

const SHADOWING = `Another plugin also has a tool named "todo", which ours hides. To use theirs, list this plugin first or set its option "tools" to ["todowrite"].`

export function createTools(input: PluginInput, edge: Edge, calls: Calls, activity: Activity, dock: Dock): Tools {
  let shell = ""
  /** Of two tools with one name, the host describes both to us, in order, and uses the second. */
  let firstTodo: "ours" | "theirs" | undefined
  let todoIsOurs = edge.options.tools.includes("todo")
  const isOurs = (tool: string): tool is ToolName => tool === "todowrite" || (tool === "todo" && todoIsOurs)

  const todo: ToolDefinition = {
    description: definitions.todo.description,
    // Plain JSON Schema, unlike Zod, is not validated by the host.
    args: definitions.todo.schema.properties as ToolDefinition["args"],
    execute: async (_, context: ToolContext & { callID?: string }) =>
      (await calls.take(context.sessionID, context.callID ?? "", "todo", askThrough(context, input))) ?? "",
  }

  const hooks: Hooks = {
    tool: todoIsOurs ? { todo } : {},

    config: (config) => {
      dock.table.borrow()
      shell = shellOf(config as Config)
      return edge.hook(() => Effect.sync(() => grant(config as Config, edge.options.tools)))
    },

    "tool.definition": async ({ toolID }, output) => {
      if (!isOurs(toolID)) return
      if (toolID === "todo" && !describesOurTodo(output)) {
        firstTodo ??= "theirs"
        todoIsOurs = firstTodo === "theirs"
        return edge.report(todoIsOurs ? SHADOWING : NAME_TAKEN)
      }
      if (toolID === "todo") firstTodo ??= "ours"
      Object.assign(output, { description: definitions[toolID].description, jsonSchema: definitions[toolID].schema })
    },

    "tool.execute.before": async ({ tool, sessionID: session, callID: id }, { args }) => {
      const call = { session, message: activity.reply(session)?.id ?? "", input: args }
      if (tool === "todowrite") return beforeTodowrite(id, { ...call, tool }, args)
      if (isOurs(tool)) return calls.begin(id, { ...call, tool })
      // The host turns a call to an unknown tool into one to `invalid`, and drops its arguments. So we can answer only
      // a read, whose input follows from the tool's name.
      const meant = tool === "invalid" ? toolMeantBy(args.tool) : undefined
      if (meant?.input) return void (await calls.apply(id, { ...call, tool: meant.tool, input: meant.input }))
      const refusal = await calls.noteOther(id, { ...call, tool })
      if (refusal) throw new Error(refusal)
    },

    "shell.env": ({ sessionID, callID }, { env }) =>
      calls.commands.beforeShell(shell, env, ({ session, id }) => session === sessionID && id === callID),

    "tool.execute.after": async ({ tool, sessionID, callID, args }, output) => {
      await calls.commands.end(sessionID, callID, args, output?.metadata)
      if (tool === "todowrite") await afterTodowrite(sessionID, callID, output)
      if (tool === "invalid") await afterUnknownTool(sessionID, callID, args.tool, output)
      if (tool !== "task" || !output?.metadata?.sessionId || output.metadata.background) return
      const open = await edge.run((loop) => loop.afterSubagent(output.metadata.sessionId))
      if (open) output.output += `\n\n${open}`
    },
  }
  return { hooks, isOurs }

  /** The host runs its own `todowrite` on the very value that it was sent, so only an object can be repaired. */
  async function beforeTodowrite(id: string, call: MadeCall, args: { todos?: unknown }): Promise<void> {
    const applied = await calls.apply(id, { ...call, input: Predicate.isObject(args) ? args : null })
    if (!applied) return
    await activity.inputSaved(call.session, id)
    // The host copies these into its todo table. If we cannot keep that table up to date, we leave it empty.
    args.todos = dock.table.isWritable ? toRows({ list: applied.list.items }) : []
  }

  async function afterTodowrite(session: string, id: string, output: Output): Promise<void> {
    const applied = await calls.take(session, id, "todowrite")
    answer(output, applied)
    // The transcript draws the call from `todos`.
    if (applied) output.metadata.todos = applied.list.items.map(forHost)
    // The host has just written its table, perhaps over a later call of the same step.
    dock.refresh(session)
  }

  async function afterUnknownTool(session: string, id: string, name: string, output: Output): Promise<void> {
    const meant = isOurs(name) ? undefined : toolMeantBy(name)
    const offered = edge.options.tools.filter(isOurs)
    if (meant?.input) answer(output, await calls.take(session, id, meant.tool))
    else if (meant && offered.length > 0) output.output = noSuchTool(name, offered)
  }
}

/** The host lets a plugin ask only from inside a tool of its own. */
function askThrough({ ask }: ToolContext, input: PluginInput): Ask {
  return async (access) => {
    for (const { action, resource, always } of filePermissions(access, input))
      await ask({ permission: action, patterns: [resource], always: [always], metadata: { filepath: access.path } })
  }
}

function answer(output: Output, applied: Applied | undefined): void {
  if (applied) Object.assign(output, { output: applied.output, metadata: { ...output.metadata, ...applied.metadata } })
}

/** Another plugin may have reworded our description before we see it, so our arguments count too. */
function describesOurTodo(tool: { description: string; jsonSchema?: { properties?: object } }): boolean {
  const { description, schema } = definitions.todo
  return tool.description.includes(description) || isDeepStrictEqual(tool.jsonSchema?.properties, schema.properties)
}

function forHost({ content, status, priority = "medium" }: Item): object {
  return { content: oneLine(content), status, priority }
}

/** The host does not tell a plugin which shell it uses, so this repeats its rule. It never uses fish or nu. */
function shellOf({ shell }: Config): string {
  const chosen = shell || process.env.SHELL || ""
  if (!["", "fish", "nu"].includes(basename(chosen))) return chosen
  if (process.platform === "darwin") return "zsh"
  return existsSync("/bin/bash") ? "bash" : "sh"
}
