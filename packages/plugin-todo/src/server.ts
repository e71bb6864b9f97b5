// The server entry of both hosts: OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
import type { Plugin } from "@opencode/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { type Decoded, decodeOptions } from "#core/options"
import { replaceEarlierCopy } from "./opencode1/copies.ts"
import * as OpenCode1 from "./opencode1/server.ts"
import * as OpenCode2 from "./opencode2/server.ts"
import { ID, switchedOff } from "./protocol.ts"

function settings(input: unknown): Decoded | undefined {
  const decoded = decodeOptions(input)
  return decoded.options.enabled && !switchedOff() ? decoded : undefined
}

export default {
  id: ID,
  async server(input: PluginInput, options?: unknown): Promise<Hooks> {
    const decoded = settings(options)
    return replaceEarlierCopy(input, decoded ? OpenCode1.hooks(input, decoded) : {})
  },
  async setup(context: Plugin.Context): Promise<Plugin.Cleanup | undefined> {
    // OpenCode 1 calls this too, for an embedded core that runs no sessions.
    const decoded = "session" in context ? settings(context.options) : undefined
    return decoded && OpenCode2.setup(context, decoded)
  },
}
