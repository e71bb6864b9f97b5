// Our tools on OpenCode 2, the host's own `todowrite` where `experimental.todo` has turned it on, and what the model
// calls in their place.
import type { Plugin } from "@opencode/plugin"
import type { SessionContext, SessionPrompt } from "@opencode/plugin/promise/session"
import { type Meant, toolMeantBy } from "#core/input/words"
import type { Item } from "#core/list/item"
import { Recent } from "#core/recent"
import { definitions, isToolName, ToolName } from "#core/text/tools"
import { typedIn } from "../edge/actions.ts"
import type { Calls } from "../edge/calls.ts"
import type { Edge } from "../edge/edge.ts"
import { NAME_TAKEN } from "../protocol.ts"
import type { Permissions } from "./permissions.ts"

export interface Tools {
  /** Which of our tools a call by this name is for, if any. */
  meantBy(name: string): Meant | undefined
  /** Puts the exact definitions into a request, and returns the tools of ours that it offers. */
  describe(request: SessionContext): ReadonlyArray<ToolName>
  notePrompt(prompt: SessionPrompt): void
}

/**
 * The host bends input towards a tool's schema before any plugin sees it, and would turn "[]" into a cleared list. So
 * the registered schema asks for nothing, and `describe` puts the exact one into each request.
 */
const UNTOUCHED = { type: "object" }

export async function registerTools(
  context: Plugin.Context,
  edge: Edge,
  calls: Calls,
  permissions: Permissions,
): Promise<Tools> {
  /** Other plugins' tools, under names that we would otherwise answer to. */
  const theirs = new Set<string>()
  /** Whether `experimental.todo` is on. */
  let hostHasTodowrite = false
  /** The sessions that were prompted from the web or desktop app. */
  const inApp = new Recent<true>()

  const meantBy: Tools["meantBy"] = (name) => {
    if (theirs.has(name)) return undefined
    return isToolName(name) ? { tool: name } : toolMeantBy(name)
  }

  // An existing `todowrite` is the host's, and we take over its input. An existing `todo` is another plugin's.
  await context.tool.transform((editor) => {
    hostHasTodowrite = editor.get("todowrite") !== undefined
    for (const name of edge.options.tools) {
      if (!editor.get(name))
        editor.add({
          name,
          description: definitions[name].description,
          input: UNTOUCHED,
          options: { codemode: false },
          execute: async (_, call) => {
            // `todowrite` gets its result in the after-execute hook, whoever provides it.
            if (name === "todowrite") return { content: "" }
            const applied = await calls.take(call.sessionID, call.id, name, permissions.askFor(call))
            return { content: applied?.output ?? "", metadata: applied?.metadata }
          },
        })
      else if (name === "todowrite") editor.update(name, (tool) => Object.assign(tool, { input: UNTOUCHED }))
      else theirs.add(name)
    }
  })

  // The user's rules are added after these, and so overrule them.
  await context.agent.transform((editor) => {
    const rules = edge.options.tools.map((action) => ({ action, resource: "*", effect: "allow" as const }))
    editor.get("explore")?.permissions.push(...rules)
  })

  await context.tool.hook("execute.before", async (call) => {
    const meant = meantBy(call.tool)
    const place = { session: call.sessionID, message: call.messageID }
    const asSent = { ...place, tool: call.tool, input: call.input }
    permissions.setRefusal(call, meant ? undefined : await calls.noteOther(call.id, asSent, () => call.input))
    if (!meant) return
    const { tool, input = call.input } = meant
    // The host has already stored the call. It now runs the tool, and validates the input, that we leave in `call`.
    if (tool === "todo") {
      calls.begin(call.id, { ...place, tool, input })
      Object.assign(call, { tool, input: {} })
      return
    }
    const applied = await calls.apply(call.id, { ...place, tool, input }, permissions.askFor(call))
    if (applied) Object.assign(call, { tool, input: { todos: applied.list.items.map(forHost) } })
  })

  // This hook names neither the session nor the call.
  await context.shell.hook("create.before", ({ shell, env, command }) =>
    calls.commands.beforeShell(shell, env, ({ input }) => typedIn(input()).command === command),
  )

  await context.tool.hook("execute.after", async (call) => {
    const result = call.status === "completed" ? call.result : undefined
    await calls.commands.end(call.sessionID, call.id, call.input, result?.metadata)
    if (call.status !== "completed") return
    const { metadata, content = [] } = call.result
    const applied = call.tool === "todowrite" && (await calls.take(call.sessionID, call.id, call.tool))
    if (applied) call.result = { ...result, content: applied.output, metadata: { ...metadata, ...applied.metadata } }
    if (call.tool !== "subagent" || metadata?.status !== "completed") return
    const open = await edge.run((loop) => loop.afterSubagent(metadata.sessionID))
    if (!open) return
    const text = `\n\n${open}`
    const extended = typeof content === "string" ? content + text : [...content, { type: "text" as const, text }]
    call.result = { ...result, content: extended }
  })

  return {
    meantBy,
    describe({ sessionID, tools }) {
      for (const [name, { description }] of Object.entries(tools)) {
        const isOurTodo = name === "todo" && description.includes(definitions.todo.description)
        if (name !== "todowrite" && !isOurTodo && meantBy(name)) theirs.add(name)
      }
      if (theirs.has("todo") && edge.options.tools.includes("todo")) edge.report(NAME_TAKEN)
      // In the app, the host's pill shows the input of the last `todowrite`, and no plugin can update it. So we hide that
      // tool there, and the model uses `todo`.
      const hasTodo = "todo" in tools && !theirs.has("todo")
      if (hostHasTodowrite && inApp.has(sessionID) && hasTodo) delete tools.todowrite
      const ours = ToolName.literals.filter((tool) => tool in tools && !theirs.has(tool))
      for (const tool of ours)
        tools[tool] = { description: definitions[tool].description, input: definitions[tool].schema }
      return ours
    },
    notePrompt({ sessionID, metadata }) {
      // Only the app sends the text to display along with a prompt.
      if (metadata?.displayText !== undefined) inApp.set(sessionID, true)
    },
  }
}

/** The host's own `todowrite` knows no "blocked". */
function forHost({ content, status }: Item): Pick<Item, "content" | "status"> {
  return { content, status: status === "blocked" ? "pending" : status }
}
