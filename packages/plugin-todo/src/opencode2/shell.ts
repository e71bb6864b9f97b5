// The shell tool on OpenCode 2. A plugin before ours may have rewritten a call by the time that our hook sees it, but the
// host has announced it by then, as the model made it.
import type { Plugin } from "@opencode/plugin"
import { Recent } from "#core/recent"
import { typedIn } from "../edge/actions.ts"
import type { Commands } from "../edge/commands.ts"

const typed = new Recent<unknown>(32)

export function noteCall(call: { assistantMessageID: string; id: string; input: Record<string, unknown> }): void {
  if (call.input.command) typed.set(`${call.assistantMessageID} ${call.id}`, call.input)
}

export function asTyped(call: { messageID: string; id: string; input: unknown }): unknown {
  return typed.get(`${call.messageID} ${call.id}`) ?? call.input
}

/** The hook names neither the session nor the call. */
export async function followShells({ shell }: Plugin.Context, commands: Commands): Promise<void> {
  await shell.hook("create.before", ({ shell, env, command }) =>
    commands.beforeShell(shell, env, ({ input }) => typedIn(input()).command === command),
  )
}
