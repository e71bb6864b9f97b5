// The server entry of both hosts: OpenCode 1 calls `server`, and OpenCode 2 calls `setup`. The hosts pass over a plugin
// whose imports fail, so libraries are loaded only once they are known to be there, and only by the host's own adapter.
import type { Plugin } from "@opencode/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import type { Decoded } from "#core/options"
import { missingDependencies } from "./install/package.ts"
import { report } from "./opencode1/process.ts"
import { ID, switchedOff } from "./protocol.ts"

const LOADED = Symbol.for(`${ID}.hooks`)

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

async function settings(input: unknown): Promise<Decoded | undefined> {
  const decoded = (await import("#core/options")).decodeOptions(input)
  return decoded.options.enabled ? decoded : undefined
}

async function hooks(input: PluginInput, options: unknown): Promise<Hooks> {
  const problem = missingDependencies()
  if (problem) return reportAtFirstPrompt(input, problem)
  const decoded = await settings(options)
  return decoded ? (await import("./opencode1/server.ts")).hooks(input, decoded) : {}
}

/** While plugins load, no interface listens yet. */
function reportAtFirstPrompt({ client }: PluginInput, message: string): Hooks {
  let told = false
  return {
    "chat.message": async () => {
      if (!told) report(client, message)
      told = true
    },
  }
}

/**
 * OpenCode 1 loads the plugin twice if the global and the project's configuration list it under different specs. It
 * loads the project's last, and gives both the same input object, on which the copies can find each other. It looks a
 * hook up each time that it calls one, so emptying the earlier copy's object switches that copy off.
 */
function replaceEarlierCopy(input: PluginInput & { [LOADED]?: Hooks }, hooks: Hooks): Hooks {
  const earlier = input[LOADED] ?? {}
  for (const name of Object.keys(earlier)) if (name !== "dispose") Reflect.deleteProperty(earlier, name)
  input[LOADED] = hooks
  return hooks
}
