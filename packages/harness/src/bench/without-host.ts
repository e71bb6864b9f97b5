// The plugin's core and a real database, with a stand-in for the host that answers at once.
import * as Effect from "effect/Effect"
import type { Transcript } from "#core/host/host"
import { decodeOptions } from "#core/options"
import { connect, type Edge } from "#plugin/edge/edge"

export function connectWithoutHost(
  directory: string,
  database: string,
  report: (fault: string) => void,
  transcript: (from?: string) => Transcript = () => [],
): Edge {
  return connect(
    decodeOptions({}),
    {
      owner: { installation: "benchmark", directory },
      readSession: () => Effect.succeed({ directory, parent: undefined, origin: undefined, attended: true }),
      readTranscript: (_, from) => Effect.sync(() => transcript(from)),
      permission: () => Effect.succeed("allow"),
      markAsOrigin: () => Effect.void,
      publish: () => {},
      report,
    },
    { path: database },
  )
}
