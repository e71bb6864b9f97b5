// Our tools on OpenCode 2, and the host's own `todowrite` where `experimental.todo` has turned it on.
import type { Plugin } from "@opencode/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"
import { type Item, isToolName, ToolName } from "#core/todo/item"
import { definitions } from "#core/todo/tools"
import type { Edge } from "../edge.ts"

/**
 * The host bends input towards a tool's schema before any plugin sees it, and would turn "[]" into a cleared list. So
 * the registered schema asks for nothing, and `describeTools` puts the exact one into each request.
 */
const UNTOUCHED = { type: "object" }

export function describeTools(request: SessionContext): ReadonlyArray<ToolName> {
  const tools = ToolName.literals.filter((tool) => tool in request.tools)
  for (const tool of tools)
    request.tools[tool] = { description: definitions[tool].description, input: definitions[tool].schema }
  return tools
}

export async function registerTools(
  context: Plugin.Context,
  edge: Edge,
  tools: ReadonlyArray<ToolName>,
): Promise<void> {
  await context.tool.transform((editor) => {
    for (const name of tools) {
      if (editor.get(name)) editor.update(name, (tool) => Object.assign(tool, { input: UNTOUCHED }))
      else
        editor.add({
          name,
          description: definitions[name].description,
          input: UNTOUCHED,
          options: { codemode: false },
          execute: async (_, call) => {
            const applied = edge.take(call.sessionID, call.id)
            return { content: applied?.output ?? "", metadata: applied?.metadata }
          },
        })
    }
  })

  // The user's rules are added after these, and so overrule them.
  await context.agent.transform((editor) => {
    editor
      .get("explore")
      ?.permissions.push(...tools.map((action) => ({ action, resource: "*", effect: "allow" as const })))
  })
  await context.permission.hook("evaluate", (request) => {
    if (request.action === "todowrite" && request.effect === "ask") request.effect = "allow"
  })

  await context.tool.hook("execute.before", async (call) => {
    if (!isToolName(call.tool)) return
    const applied = await edge.apply(call.id, {
      session: call.sessionID,
      message: call.messageID,
      tool: call.tool,
      input: call.input,
    })
    // The host validates what is left here.
    if (applied) call.input = call.tool === "todo" ? applied.edit : { todos: applied.list.map(forHost) }
  })

  await context.tool.hook("execute.after", async (call) => {
    if (call.status !== "completed") return
    const { metadata, content = [] } = call.result
    const result = call.tool === "todowrite" && edge.take(call.sessionID, call.id)
    if (result) call.result = { ...call.result, content: result.output, metadata: { ...metadata, ...result.metadata } }
    if (call.tool !== "subagent" || metadata?.status !== "completed") return
    const open = await edge.run((loop) => loop.afterSubagent(metadata.sessionID))
    const text = `\n\n${open}`
    if (open)
      call.result = {
        ...call.result,
        content: typeof content === "string" ? content + text : [...content, { type: "text", text }],
      }
  })
}

/** The host's own `todowrite` knows no "blocked". */
function forHost({ content, status }: Item): Pick<Item, "content" | "status"> {
  return { content, status: status === "blocked" ? "pending" : status }
}
