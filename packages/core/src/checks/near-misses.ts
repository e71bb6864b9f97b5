// A run of a check that does not count is explained in the next request.
import * as Effect from "effect/Effect"
import type { Task } from "../host/faults.ts"
import type { Message } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import { Store } from "../storage/store.ts"
import { type NearMiss, nearMisses } from "../text/checks.ts"
import { asCommandLine } from "./script.ts"

/** The near misses that the next request will explain, by check. Only this file changes them. */
export const pendingMissesOf = perSession(() => new Map<string, NearMiss>())

export const noteNearMiss = (session: string, check: string, miss: NearMiss): Task<void, never> =>
  Effect.map(pendingMissesOf(session), (pending) => void pending.set(check, miss))

/** Call this when the check has passed after all, so that there is nothing left to explain. */
export const dropNearMiss = (session: string, check: string): Task<void, never> =>
  Effect.map(pendingMissesOf(session), (pending) => void pending.delete(check))

/**
 * Adds the pending explanations to this request. Their text is stored, so that later requests repeat it byte for byte.
 */
export const addNearMisses = Effect.fnUntraced(function* (session: string, messages: ReadonlyArray<Message>) {
  const pending = yield* pendingMissesOf(session)
  const message = messages.at(-1)?.id
  if (pending.size === 0 || !message) return []
  const text = nearMisses(
    [...pending].map(([check, miss]) => [check, { ...miss, line: asCommandLine(miss.line ?? check) }]),
  )
  yield* (yield* Store).write(session, { add: [{ kind: "near-miss", anchor: { message }, text }] })
  pending.clear()
  return [{ message, text }]
})
