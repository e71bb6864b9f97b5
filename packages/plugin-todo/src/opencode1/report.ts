// Telling OpenCode 1's user of a fault. It loads no library, since a missing one may be the fault.
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { ID, TOAST } from "../protocol.ts"
import { subcommand } from "./process.ts"

export type Client = PluginInput["client"]

export function report(client: Client, message: string, stack?: string): void {
  quietly(client.app.log({ body: { service: ID, level: "warn", message: `${ID}: ${stack ?? message}` } }))
  quietly(client.tui.showToast({ body: { title: ID, message, variant: "warning", duration: TOAST.warning } }))
  if (subcommand() === "run") console.error(`${ID}: ${message}`)
}

/** While plugins load, no interface listens yet. */
export function reportAtFirstPrompt(client: Client, message: string): Hooks {
  let told = false
  return {
    "chat.message": async () => {
      if (!told) report(client, message)
      told = true
    },
  }
}

/** Ignores a failure of the request. It is for reports, whose own failure we have no way to report. */
export function quietly(request: Promise<unknown>): void {
  request.catch(() => {})
}
