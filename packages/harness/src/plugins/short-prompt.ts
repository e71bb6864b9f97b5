// For the eval's file agent: cuts the system prompt to the agent's own, and leaves it `read` and `write`, each described
// in one line. What the hosts add takes over a thousand tokens, which is a minute on a small CPU, and names the date and
// the folder, which differ from run to run. The todo tools are not touched, and the guidance is added after this.
import type { Plugin } from "@opencode/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"

type Definitions = Record<string, { description: string; input: Record<string, unknown> }>

function definitions(pathKey: string): Definitions {
  const strings = (...keys: ReadonlyArray<string>): Record<string, unknown> => ({
    type: "object",
    properties: Object.fromEntries(keys.map((key) => [key, { type: "string" }])),
    required: keys,
  })
  return {
    read: { description: "Read a file.", input: strings(pathKey) },
    write: { description: "Write a file, replacing its content.", input: strings(pathKey, "content") },
  }
}

export default {
  id: "short-prompt",
  async server(_: PluginInput, { prompt }: { readonly prompt: string }): Promise<Hooks> {
    return {
      // Compaction requests pass through this hook too, with another prompt.
      "experimental.chat.system.transform": async (_, { system }) => {
        if (system[0]?.startsWith(prompt)) system.splice(0, system.length, prompt)
      },
      "tool.definition": async ({ toolID }, output) => {
        const short = definitions("filePath")[toolID]
        if (short) Object.assign(output, { description: short.description, jsonSchema: short.input })
      },
      // One permission covers both `edit` and `write`, so `edit` is switched off on the user's message.
      "experimental.chat.messages.transform": async (_, { messages }) => {
        for (const { info } of messages) if (info.role === "user") info.tools = { ...info.tools, edit: false }
      },
    }
  },
  async setup(context: Plugin.Context): Promise<void> {
    await context.session.hook("context", (request) => {
      request.system = [{ type: "text", text: String(context.options.prompt) }]
      // The permission to write also brings `edit`, and a tool that removes worktrees.
      delete request.tools.edit
      delete request.tools.opencode_worktree_remove
      for (const [name, short] of Object.entries(definitions("path")))
        if (name in request.tools) request.tools[name] = short
    })
  },
}
