// Our tools on OpenCode 1: `todo`, the host's own `todowrite`, and what the model calls in their place.
import { isDeepStrictEqual } from "node:util"
import type { Hooks, PluginInput, ToolContext, ToolDefinition } from "@opencode-ai/plugin"
import * as Predicate from "effect/Predicate"
import type { Applied } from "#core/calls/model-calls"
import { toolMeantBy } from "#core/input/tool-names"
import type { Item } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { noSuchTool } from "#core/text/refusals"
import { definitions, type ToolName } from "#core/text/tools"
import { type Ask, Calls, type MadeCall } from "../edge/calls.ts"
import type { Edge } from "../edge/edge.ts"
import { NAME_TAKEN } from "../protocol.ts"
import type { Activity } from "./activity.ts"
import { type Dock, toRows } from "./dock.ts"
import { filePermissions } from "./permissions.ts"

type Hook<Name extends keyof Hooks> = NonNullable<Hooks[Name]>
type Output = Parameters<Hook<"tool.execute.after">>[1]

const SHADOWING = `Another plugin also has a tool named "todo", which ours hides. To use theirs, list this plugin first or set its option "tools" to ["todowrite"].`

export class Tools {
  /** The shell that runs the model's commands. */
  shell = ""
  private readonly calls: Calls
  /** Of two tools with one name, the host describes both to us, in order, and uses the second. */
  private firstTodo: "ours" | "theirs" | undefined
  private todoIsOurs: boolean
  private readonly edge: Edge
  private readonly activity: Activity
  private readonly input: PluginInput
  private readonly dock: Dock

  constructor(edge: Edge, activity: Activity, input: PluginInput, dock: Dock) {
    this.edge = edge
    this.activity = activity
    this.input = input
    this.dock = dock
    this.calls = new Calls(edge)
    this.todoIsOurs = edge.options.tools.includes("todo")
  }

  get registered(): Record<string, ToolDefinition> {
    const todo: ToolDefinition = {
      description: definitions.todo.description,
      // Plain JSON Schema, unlike Zod, is not validated by the host.
      args: definitions.todo.schema.properties as ToolDefinition["args"],
      execute: async (_, context: ToolContext & { callID?: string }) =>
        (await this.calls.take(context.sessionID, context.callID ?? "", "todo", this.askThrough(context))) ?? "",
    }
    return this.todoIsOurs ? { todo } : {}
  }

  /** A `todo` of another plugin's is left alone. */
  readonly isOurs = (tool: string): tool is ToolName => tool === "todowrite" || (tool === "todo" && this.todoIsOurs)

  readonly describe: Hook<"tool.definition"> = async ({ toolID }, output) => {
    if (!this.isOurs(toolID)) return
    if (toolID === "todo") {
      const ours = output.description.includes(definitions.todo.description) || hasOurArguments(output)
      this.firstTodo ??= ours ? "ours" : "theirs"
      if (!ours) this.todoIsOurs = this.firstTodo === "theirs"
      if (!ours) return this.edge.report(this.todoIsOurs ? SHADOWING : NAME_TAKEN)
    }
    Object.assign(output, { description: definitions[toolID].description, jsonSchema: definitions[toolID].schema })
  }

  readonly before: Hook<"tool.execute.before"> = async ({ tool, sessionID, callID }, { args }) => {
    if (tool === "invalid") return this.applyMeant(sessionID, callID, args.tool)
    if (tool === "todo" && this.todoIsOurs) return this.calls.begin(callID, this.callOf(sessionID, tool, args))
    if (tool !== "todowrite") return this.calls.noteOther(callID, this.callOf(sessionID, tool, args))
    // The host runs its own `todowrite` on the very value that it was sent, so only an object can be repaired.
    const applied = await this.calls.apply(callID, this.callOf(sessionID, tool, Predicate.isObject(args) ? args : null))
    if (!applied) return
    await this.activity.inputSaved(sessionID, callID)
    // The host puts these in its table. If we cannot keep that true, it stays empty.
    args.todos = this.dock.table.isWritable ? toRows({ list: applied.list.items }) : []
  }

  readonly beforeShell: Hook<"shell.env"> = ({ sessionID, callID }, { env }) =>
    this.calls.commands.beforeShell(this.shell, env, ({ session, id }) => session === sessionID && id === callID)

  readonly after: Hook<"tool.execute.after"> = async ({ tool, sessionID, callID, args }, output) => {
    await this.calls.commands.end(sessionID, callID, args, output?.metadata)
    if (tool === "todowrite") await this.answerWrite(sessionID, callID, output)
    if (tool === "invalid") await this.answerMeant(sessionID, callID, args.tool, output)
    if (tool !== "task" || !output?.metadata?.sessionId || output.metadata.background) return
    const open = await this.edge.run((loop) => loop.afterSubagent(output.metadata.sessionId))
    if (open) output.output += `\n\n${open}`
  }

  private async answerWrite(session: string, id: string, output: Output): Promise<void> {
    const applied = await this.calls.take(session, id, "todowrite")
    answer(output, applied)
    // The transcript draws the call from `todos`.
    if (applied) output.metadata.todos = applied.list.items.map(forHost)
    // The host has just written its table, perhaps over a later call of the same step.
    this.dock.refresh(session)
  }

  private callOf<Tool extends string>(session: string, tool: Tool, input: unknown): MadeCall<Tool> {
    return { session, message: this.activity.reply(session)?.id ?? "", tool, input }
  }

  /** The host lets a plugin ask only from inside a tool of its own. */
  private askThrough(context: ToolContext): Ask {
    return async (access) => {
      for (const { action, resource, always } of filePermissions(access, this.input))
        await context.ask({
          permission: action,
          patterns: [resource],
          always: [always],
          metadata: { filepath: access.path },
        })
    }
  }

  /** A call to an unknown tool becomes one to `invalid`, with its name but not its arguments. Only a read needs none. */
  private async applyMeant(session: string, id: string, name: string): Promise<void> {
    const meant = toolMeantBy(name)
    if (meant?.input) await this.calls.apply(id, this.callOf(session, meant.tool, meant.input))
  }

  private async answerMeant(session: string, id: string, name: string, output: Output): Promise<void> {
    const meant = this.isOurs(name) ? undefined : toolMeantBy(name)
    const offered = this.edge.options.tools.filter(this.isOurs)
    if (meant?.input) answer(output, await this.calls.take(session, id, meant.tool))
    else if (meant && offered.length > 0) output.output = noSuchTool(name, offered)
  }
}

function answer(output: Output, applied: Applied | undefined): void {
  if (applied) Object.assign(output, { output: applied.output, metadata: { ...output.metadata, ...applied.metadata } })
}

/** Another plugin may have reworded our description before we see it. */
function hasOurArguments(definition: object): boolean {
  const { jsonSchema } = definition as { readonly jsonSchema?: { readonly properties?: object } }
  return isDeepStrictEqual(jsonSchema?.properties, definitions.todo.schema.properties)
}

function forHost({ content, status, priority = "medium" }: Item): object {
  return { content: oneLine(content), status, priority }
}
