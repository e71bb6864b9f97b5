// Core's view of OpenCode 2, over the context that the host gives its plugins.
import type { Plugin } from "@opencode/plugin"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { type HostError, startingAt } from "#core/host/host"
import { type Adapter, callHost } from "../edge/edge.ts"
import { ATTENDED_CLIENTS, ID, type Notice } from "../protocol.ts"
import { toStored } from "./messages.ts"
import type { Permissions } from "./permissions.ts"

export function adapter(
  { session, app, location }: Plugin.Context,
  permissions: Permissions,
  notify: (notice: Notice) => void,
): Adapter {
  const project = { directory: location.directory, root: location.project.directory }
  return {
    // Each release channel keeps its sessions in a database of its own.
    owner: { installation: `opencode2 ${process.env.OPENCODE_DB ?? app.channel}`, directory: location.directory },
    permission: (id, access) => callHost("check a permission", () => permissions.verdictOn(id, access)),
    readSession: (sessionID) =>
      callHost("read a session", async () => {
        const { parentID, fork, time, location } = await session.get({ sessionID })
        return {
          directory: location.directory,
          parent: parentID,
          origin: fork && { session: fork.sessionID, time: time.created },
          // The command line's one server serves `opencode run` and the terminal interface alike.
          attended: ATTENDED_CLIENTS.includes(app.name) || undefined,
        }
      }),
    readTranscript: (sessionID, from) =>
      callHost("read a transcript", async () =>
        startingAt(from, await session.context({ sessionID }), ({ id }) => id).flatMap((message) =>
          toStored(message, project),
        ),
      ),
    markAsOrigin: () => Effect.void,
    publish: (session, view) => notify({ session, sentAt: Date.now(), ...view }),
    report: (problem, stack) => {
      console.error(`${ID}: ${stack ?? problem}`)
      notify({ problem })
    },
  }
}

export function usedCache({ session }: Plugin.Context, sessionID: string): Effect.Effect<boolean, HostError> {
  return callHost("read a session", async () => {
    const { cache } = (await session.get({ sessionID })).tokens
    return cache.read + cache.write > 0
  })
}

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
