// The server entry of both hosts: OpenCode 1 calls `server`, and OpenCode 2 calls `setup`. The hosts pass over a plugin
// whose imports fail, so libraries are loaded only once they are known to be there, and only by the host's own adapter.
import type { Plugin } from "@opencode/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import type { Decoded } from "#core/options"
import { missingDependencies } from "./install/package.ts"
import { replaceEarlierCopy } from "./opencode1/copies.ts"
import { reportAtFirstPrompt } from "./opencode1/report.ts"
import { ID, switchedOff } from "./protocol.ts"

async function settings(input: unknown): Promise<Decoded | undefined> {
  const decoded = (await import("#core/options")).decodeOptions(input)
  return decoded.options.enabled ? decoded : undefined
}

async function hooks(input: PluginInput, options: unknown): Promise<Hooks> {
  const problem = missingDependencies()
  if (problem) return reportAtFirstPrompt(input.client, problem)
  const decoded = await settings(options)
  return decoded ? (await import("./opencode1/server.ts")).hooks(input, decoded) : {}
}

export default {
  id: ID,
  async server(input: PluginInput, options?: unknown): Promise<Hooks> {
    return replaceEarlierCopy(input, switchedOff() ? {} : await hooks(input, options))
  },
  async setup(context: Plugin.Context): Promise<Plugin.Cleanup | undefined> {
    // OpenCode 1 calls this too, for an embedded core that runs no sessions.
    if (!("session" in context) || switchedOff()) return undefined
    const problem = missingDependencies()
    if (problem) throw new Error(problem)
    const decoded = await settings(context.options)
    return decoded && (await import("./opencode2/server.ts")).setup(context, decoded)
  },
}
