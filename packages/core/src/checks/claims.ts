// Reads the evidence that ticks are held to. The transcript is read once for each reply that makes a todo call and, while
// a claim waits, after each run of its check. A list with no check costs nothing here.

import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { orReport } from "../host/faults.ts"
import type { StoredMessage } from "../host/host.ts"
import { Host } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import type { CallPlace } from "../host/turn.ts"
import { turnOf } from "../host/turn.ts"
import { isSubagent } from "../journal/journal.ts"
import type { Evidence } from "../list/checks.ts"
import { checksOf, closeClaims, isClaimed } from "../list/checks.ts"
import type { List } from "../list/item.ts"
import { same } from "../list/same.ts"
import type { Options } from "../options.ts"
import type { Journal } from "../storage/entry.ts"
import { passingChecks } from "./evidence.ts"

interface State {
  /** The checks that stood as passed when this reply began. */
  atReply?: Evidence & { readonly reply: string }
  /** The list whose claims were last found to be still waiting. */
  waiting?: List | undefined
}

const stateOf = perSession((): State => ({}), { prompt: (state) => Object.assign(state, { waiting: undefined }) })

/** The project's check is for the whole task, of which a subagent has only a part. */
export function finalCheckOf({ verify }: Options, journal: Journal): string | undefined {
  return verify && !isSubagent(journal) ? verify.trim() : undefined
}

/** The evidence for a model's call. After an earlier call of its step that may change files, no check stands as passed. */
export const evidenceForCall = Effect.fnUntraced(function* (call: CallPlace, journal: Journal, list: List) {
  const { session, message: reply, position } = call
  const [state, { actions }] = [yield* stateOf(session), yield* turnOf(session)]
  if (state.atReply?.reply !== reply) state.atReply = { reply, ...(yield* readEvidence(session, journal, list, reply)) }
  const followsAction = actions.some((action) => action.message === reply && action.position < position)
  return followsAction ? { ...state.atReply, passing: new Set<string>() } : state.atReply
})

export const hasPassedClaim = Effect.fnUntraced(function* (session: string, journal: Journal, list: List) {
  if (!list.items.some(isClaimed)) return false
  const [state, { actions }] = [yield* stateOf(session), yield* turnOf(session)]
  const awaited = list.items.flatMap((item) => item.awaits ?? []).join("\n")
  const ranCheck = actions.some(
    ({ input }) => Predicate.hasProperty(input, "command") && awaited.includes(`${input.command}`.trim()),
  )
  if (state.waiting === list && !ranCheck) return false
  const passed = !same(closeClaims(list.items, yield* readEvidence(session, journal, list)), list.items)
  state.waiting = passed ? undefined : list
  return passed
})

/** No check stands as passed if the transcript cannot be read. A running reply's own calls are judged when it has ended. */
export const readEvidence = Effect.fnUntraced(function* (
  session: string,
  journal: Journal,
  { items, file }: List,
  runningReply?: string,
): Effect.fn.Return<Evidence, never, Host> {
  const host = yield* Host
  const finalCheck = finalCheckOf(host.options, journal)
  const checks = checksOf(items, finalCheck)
  const transcript = checks.size > 0 ? yield* host.readTranscript(session).pipe(orReport([])) : []
  const ended = transcript.map((message) => (message.id === runningReply ? withoutActions(message) : message))
  return { finalCheck, passing: passingChecks(ended, { checks, ownFile: file && resolve(host.directory, file) }) }
})

/** What is left shows only how the files stood at the reply's start. */
function withoutActions(message: StoredMessage): StoredMessage {
  const start = message.work?.snapshot?.start
  const snapshot = start === undefined ? undefined : { start, end: undefined, files: [] }
  return { ...message, work: { ended: undefined, actions: [], snapshot } }
}
