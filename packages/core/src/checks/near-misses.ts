// A run of a check that does not count is explained in the next request.
import * as Effect from "effect/Effect"
import type { Message } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import { Store } from "../storage/store.ts"
import { type NearMiss, nearMisses } from "../text/checks.ts"
import { asCommandLine } from "./script.ts"

/** By check. */
export const untoldMissesOf = perSession(() => new Map<string, NearMiss>())

/** The text is stored, so that later requests repeat it byte for byte. */
export const addNearMisses = Effect.fnUntraced(function* (session: string, messages: ReadonlyArray<Message>) {
  const [untold, message] = [yield* untoldMissesOf(session), messages.at(-1)?.id]
  if (untold.size === 0 || !message) return []
  const text = nearMisses(
    [...untold].map(([check, miss]) => [check, { ...miss, line: asCommandLine(miss.line ?? check) }]),
  )
  yield* (yield* Store).write(session, { add: [{ kind: "handoff", anchor: { message }, text }] })
  untold.clear()
  return [{ message, text }]
})
