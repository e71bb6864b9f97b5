// For the benchmark: our tools and our reminder's text, placed where other plugins put theirs.
import type { Plugin } from "@opencode/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { isOpen } from "#core/list/tree"
import { listAfter } from "#core/storage/snapshot"
import { reminder } from "#core/text/reminders"
import plugin from "#plugin/server"

type Placement = { readonly place?: "system" | "trailing" }

const QUIET = { reminder: { mode: "off" }, nudge: false, surface: "interactive" }
const texts = new Map<string, string | undefined>()

function remember(session: string, metadata: unknown): void {
  const list = listAfter([{ tool: "todo", input: {}, metadata }])?.items
  if (list) texts.set(session, list.some(isOpen) ? reminder({ list: { items: list }, nudge: undefined }) : undefined)
}

export default {
  id: "placement",
  async server(input: PluginInput, { place }: Placement): Promise<Hooks> {
    const hooks = await plugin.server(input, QUIET)
    return {
      ...hooks,
      "tool.execute.after": async (call, output) => remember(call.sessionID, output.metadata),
      "experimental.chat.system.transform": async (request, output) => {
        await hooks["experimental.chat.system.transform"]?.(request, output)
        const text = texts.get(request.sessionID ?? "")
        if (text && place === "system") output.system.push(text)
      },
      "experimental.chat.messages.transform": async (request, output) => {
        await hooks["experimental.chat.messages.transform"]?.(request, output)
        const info = output.messages[0]?.info
        const text = texts.get(info?.sessionID ?? "")
        if (!info || !text || place !== "trailing") return
        output.messages.push({
          info,
          parts: [{ id: "prt_trailing", sessionID: info.sessionID, messageID: info.id, type: "text", text }],
        })
      },
    }
  },
  async setup(context: Plugin.Context): Promise<Plugin.Cleanup | undefined> {
    const cleanup = await plugin.setup({ ...context, options: QUIET })
    if (!cleanup) return undefined
    await context.tool.hook("execute.after", (call) => {
      if (call.status === "completed") remember(call.sessionID, call.result.metadata)
    })
    await context.session.hook("context", ({ sessionID, system, messages }) => {
      const text = texts.get(sessionID)
      if (!text) return
      if (context.options.place === "system") system.push({ type: "text", text })
      else messages.push({ role: "user", content: [{ type: "text", text }] })
    })
    return cleanup
  },
}
