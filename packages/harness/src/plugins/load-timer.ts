// For the benchmark: times the plugin's import and set-up inside a real host, and prints the result to the host's log.
import type { Plugin } from "@opencode/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"

async function timed<A>(start: (plugin: typeof import("#plugin/server").default) => Promise<A>): Promise<A> {
  const began = performance.now()
  const started = await start((await import("../../../plugin-todo/src/server.ts")).default)
  console.error(`plugin loaded in ${performance.now() - began} ms`)
  return started
}

export default {
  id: "load-timer",
  server: (input: PluginInput): Promise<Hooks> => timed((plugin) => plugin.server(input)),
  // OpenCode 1 calls this too, and nothing is loaded for it.
  setup: async (context: Plugin.Context): Promise<Plugin.Cleanup | undefined> =>
    "session" in context ? timed((plugin) => plugin.setup(context)) : undefined,
}
