// For the probes: asks the harness before each request to a model, and ends the turn if the harness says no.
import type { Plugin } from "@opencode/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"

async function askHarness(url: unknown): Promise<void> {
  const mayGoOn = await (await fetch(String(url))).json()
  if (!mayGoOn) throw new Error("The probe is over.")
}

export default {
  id: "step-gate",
  async server(_: PluginInput, options: { readonly url: string }): Promise<Hooks> {
    return { "chat.params": () => askHarness(options.url) }
  },
  async setup(context: Plugin.Context): Promise<void> {
    await context.session.hook("context", () => askHarness(context.options.url))
  },
}
