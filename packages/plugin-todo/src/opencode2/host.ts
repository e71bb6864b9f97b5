// Core's view of OpenCode 2, over the context that the host gives its plugins.
import type { Plugin } from "@opencode/plugin"
import * as Effect from "effect/Effect"
import type { Adapter } from "../edge.ts"
import { ATTENDED_CLIENTS, ID, type Notice } from "../protocol.ts"
import { toPast } from "./messages.ts"

export function adapter({ session, app, location }: Plugin.Context, notify: (notice: Notice) => void): Adapter {
  return {
    // Each release channel keeps its sessions in a database of its own.
    owner: `opencode2 ${process.env.OPENCODE_DB ?? app.channel} ${location.directory}`,
    session: (sessionID) =>
      Effect.promise(async () => {
        const { parentID, fork, time } = await session.get({ sessionID })
        return {
          parent: parentID,
          origin: fork && { session: fork.sessionID, time: time.created },
          // The command line's one server serves `opencode run` and the terminal interface alike.
          attended: ATTENDED_CLIENTS.includes(app.name) || undefined,
        }
      }),
    history: (sessionID) => Effect.promise(async () => (await session.context({ sessionID })).flatMap(toPast)),
    claim: () => Effect.void,
    publish: (session, list) => Effect.sync(() => notify({ session, list })),
    report: (problem) => {
      console.error(`${ID}: ${problem}`)
      notify({ problem })
    },
  }
}

export function usedCache({ session }: Plugin.Context, sessionID: string): Effect.Effect<boolean> {
  return Effect.promise(async () => {
    const { cache } = (await session.get({ sessionID })).tokens
    return cache.read + cache.write > 0
  })
}
