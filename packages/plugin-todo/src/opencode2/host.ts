// Core's view of OpenCode 2, over the context that the host gives its plugins.
import type { Plugin } from "@opencode/plugin"
import * as Effect from "effect/Effect"
import { type HostError, startingAt } from "#core/host/host"
import type { Adapter } from "../edge/edge.ts"
import { callHost } from "../edge/host-call.ts"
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
    publish: (session, view) => notify({ session, ...view }),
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
