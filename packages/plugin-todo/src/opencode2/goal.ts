// OpenCode 2's own `/goal` loop, which continuation must not work against.
import type { Plugin } from "@opencode/plugin"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"

const GOAL = { id: "opencode.goal", methods: { get: { input: { type: "object" }, output: {} } }, events: {} } as const
const decodeGoal = Schema.decodeUnknownOption(Schema.Struct({ status: Schema.String, updatedAt: Schema.Finite }))

/** A goal is in charge while it is active, and for the rest of the turn in which its reviewer paused or ended it. */
export async function goalIsInCharge({ rpc }: Plugin.Context, sessionID: string, turnBegan: number): Promise<boolean> {
  // The host's goal plugin can be switched off, and then nobody answers.
  const answer = await rpc(GOAL)
    .get({ sessionID })
    .catch(() => undefined)
  return Option.exists(decodeGoal(answer), ({ status, updatedAt }) => status === "active" || updatedAt >= turnBegan)
}
