// For the eval: asks the harness before each request to a model, and ends the turn if the harness says no.
import type { Plugin } from "@opencode/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"

async function askHarness(url: unknown, session: string): Promise<void> {
  const mayGoOn = await (await fetch(String(url), { method: "POST", body: session })).json()
  if (!mayGoOn) throw new Error("The eval allows no further step.")
}

export default {
  id: "step-gate",
  async server(_: PluginInput, options: { readonly url: string }): Promise<Hooks> {
    const firstSent = new Map<string, number>()
    return {
      "chat.params": ({ sessionID }) => askHarness(options.url, sessionID),
      // To switch models, the harness sends a user message again. With a new time it would look like a new message.
      "chat.message": async (_, { message }) => {
        message.time.created = firstSent.get(message.id) ?? message.time.created
        firstSent.set(message.id, message.time.created)
      },
    }
  },
  async setup(context: Plugin.Context): Promise<void> {
    await context.session.hook("context", ({ sessionID }) => askHarness(context.options.url, sessionID))
  },
}
