// Writes down what a host hands its plugins before a request, for the tests of the adapters' conversions.
import { writeFileSync } from "node:fs"
import type { Plugin } from "@opencode/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"

/** Each request replaces the one before. `transcript` is what the adapter would read from the host at that moment. */
function record(file: unknown, request: unknown, transcript: unknown): void {
  writeFileSync(String(file), JSON.stringify({ request, transcript }))
}

export default {
  id: "recorder",
  async server({ client }: PluginInput, options: { readonly file: string }): Promise<Hooks> {
    return {
      "experimental.chat.messages.transform": async (_, { messages }) => {
        const { data } = await client.session.messages({ path: { id: messages[0]?.info.sessionID ?? "" } })
        record(options.file, messages, data)
      },
    }
  },
  async setup({ session, options }: Plugin.Context): Promise<void> {
    // OpenCode 1 calls this too, with no sessions.
    await session?.hook("context", async ({ sessionID, messages }) =>
      record(options.file, messages, await session.context({ sessionID })),
    )
  },
}
