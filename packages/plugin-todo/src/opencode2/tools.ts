// Our tools on OpenCode 2, the host's own `todowrite` where `experimental.todo` has turned it on, and what the model
// calls in their place.
import type { Plugin } from "@opencode/plugin"
import type { SessionContext, SessionPrompt } from "@opencode/plugin/promise/session"
import type { ToolEditor } from "@opencode/plugin/promise/tool"
import { type Meant, toolMeantBy } from "#core/input/words"
import type { Item } from "#core/list/item"
import { Recent } from "#core/recent"
import { definitions, isToolName, ToolName } from "#core/text/tools"
import { typedIn } from "../edge/actions.ts"
import { Calls } from "../edge/calls.ts"
import type { Edge } from "../edge/edge.ts"
import { NAME_TAKEN } from "../protocol.ts"
import type { Permissions } from "./permissions.ts"

/**
 * The host bends input towards a tool's schema before any plugin sees it, and would turn "[]" into a cleared list. So
 * the registered schema asks for nothing, and `describe` puts the exact one into each request.
 */
const UNTOUCHED = { type: "object" }

export class Tools {
  private readonly calls: Calls
  /** Other plugins' tools, under names that we would otherwise answer to. */
  private readonly theirs = new Set<string>()
  /** Whether `experimental.todo` is on. */
  private hostHasTodowrite = false
  /** The sessions that were prompted from the web or desktop app. */
  private readonly inApp = new Recent<true>()
  private readonly context: Plugin.Context
  private readonly edge: Edge
  private readonly permissions: Permissions

  constructor(context: Plugin.Context, edge: Edge, permissions: Permissions) {
    this.context = context
    this.edge = edge
    this.permissions = permissions
    this.calls = new Calls(edge)
  }

  /** Which of our tools a call by this name is for, if any. */
  meantBy(name: string): Meant | undefined {
    if (this.theirs.has(name)) return undefined
    return isToolName(name) ? { tool: name } : toolMeantBy(name)
  }

  /** Puts the exact definitions into a request, and returns the tools of ours that it offers. */
  describe({ sessionID, tools }: SessionContext): ReadonlyArray<ToolName> {
    for (const [name, { description }] of Object.entries(tools)) {
      const isOurTodo = name === "todo" && description.includes(definitions.todo.description)
      if (name !== "todowrite" && !isOurTodo && this.meantBy(name)) this.theirs.add(name)
    }
    if (this.theirs.has("todo") && this.edge.options.tools.includes("todo")) this.edge.report(NAME_TAKEN)
    // In the app, the host's pill shows the input of the last `todowrite`, and no plugin can update it. So we hide that
    // tool there, and the model uses `todo`.
    const hasTodo = "todo" in tools && !this.theirs.has("todo")
    if (this.hostHasTodowrite && this.inApp.has(sessionID) && hasTodo) delete tools.todowrite
    const ours = ToolName.literals.filter((tool) => tool in tools && !this.theirs.has(tool))
    for (const tool of ours)
      tools[tool] = { description: definitions[tool].description, input: definitions[tool].schema }
    return ours
  }

  /** Only the app sends the text to display along with a prompt. */
  notePrompt({ sessionID, metadata }: SessionPrompt): void {
    if (metadata?.displayText !== undefined) this.inApp.set(sessionID, true)
  }

  async register(): Promise<void> {
    const { context, edge } = this
    await context.tool.transform((editor) => this.add(editor))
    // The user's rules are added after these, and so overrule them.
    await context.agent.transform((editor) => {
      const rules = edge.options.tools.map((action) => ({ action, resource: "*", effect: "allow" as const }))
      editor.get("explore")?.permissions.push(...rules)
    })

    // This hook names neither the session nor the call.
    await context.shell.hook("create.before", ({ shell, env, command }) =>
      this.calls.commands.beforeShell(shell, env, ({ input }) => typedIn(input()).command === command),
    )
    await context.tool.hook("execute.before", async (call) => {
      const meant = this.meantBy(call.tool)
      const place = { session: call.sessionID, message: call.messageID }
      if (!meant)
        return this.calls.noteOther(call.id, { ...place, tool: call.tool, input: call.input }, () => call.input)
      const { tool, input = call.input } = meant
      const made = { ...place, tool, input }
      // The host has already stored the call. It now runs the tool, and validates the input, that we leave in `call`.
      if (tool === "todo") {
        this.calls.begin(call.id, made)
        Object.assign(call, { tool, input: {} })
        return
      }
      const applied = await this.calls.apply(call.id, made, this.permissions.askFor(call))
      if (applied) Object.assign(call, { tool, input: { todos: applied.list.items.map(forHost) } })
    })

    await context.tool.hook("execute.after", async (call) => {
      const result = call.status === "completed" ? call.result : undefined
      await this.calls.commands.end(call.sessionID, call.id, call.input, result?.metadata)
      if (call.status !== "completed") return
      const { metadata, content = [] } = call.result
      const applied = call.tool === "todowrite" && (await this.calls.take(call.sessionID, call.id, call.tool))
      if (applied)
        call.result = { ...call.result, content: applied.output, metadata: { ...metadata, ...applied.metadata } }
      if (call.tool !== "subagent" || metadata?.status !== "completed") return
      const open = await edge.run((loop) => loop.afterSubagent(metadata.sessionID))
      if (!open) return
      const text = `\n\n${open}`
      call.result = {
        ...call.result,
        content: typeof content === "string" ? content + text : [...content, { type: "text", text }],
      }
    })
  }

  /**
   * Registers our tools. An existing `todowrite` is the host's, and we take over its input. An existing `todo` is
   * another plugin's.
   */
  private add(editor: ToolEditor): void {
    this.hostHasTodowrite = editor.get("todowrite") !== undefined
    for (const name of this.edge.options.tools) {
      if (!editor.get(name))
        editor.add({
          name,
          description: definitions[name].description,
          input: UNTOUCHED,
          options: { codemode: false },
          // `todowrite` gets its result in the after-execute hook, whoever provides it.
          execute: async (_, call) => {
            const applied =
              name === "todo"
                ? await this.calls.take(call.sessionID, call.id, name, this.permissions.askFor(call))
                : undefined
            return { content: applied?.output ?? "", metadata: applied?.metadata }
          },
        })
      else if (name === "todowrite") editor.update(name, (tool) => Object.assign(tool, { input: UNTOUCHED }))
      else this.theirs.add(name)
    }
  }
}

/** The host's own `todowrite` knows no "blocked". */
function forHost({ content, status }: Item): Pick<Item, "content" | "status"> {
  return { content, status: status === "blocked" ? "pending" : status }
}
