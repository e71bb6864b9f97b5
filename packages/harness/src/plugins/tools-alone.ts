// For the eval: the plugin's tools with nothing else. No option turns the guidance off, so it is taken out here.
import type { Plugin } from "@opencode/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import plugin from "#plugin/server"

const SILENT = { reminder: { mode: "off" }, nudge: false }

export default {
  id: "tools-alone",
  async server(input: PluginInput): Promise<Hooks> {
    const { "experimental.chat.system.transform": _, ...hooks } = await plugin.server(input, SILENT)
    return hooks
  },
  async setup(context: Plugin.Context): Promise<Plugin.Cleanup | undefined> {
    const cleanup = await plugin.setup({ ...context, options: SILENT })
    if (!cleanup) return undefined
    for (const hook of ["context", "compaction"] as const)
      await context.session.hook(hook, (request) => {
        request.system = request.system.filter((part) => !part.text.includes('source="todo"'))
      })
    return cleanup
  },
}
