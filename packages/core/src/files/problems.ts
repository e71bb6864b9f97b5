// Telling of a linked file that is out of reach, or whose edit is in doubt. Each is announced once, and the first
// is also shown with the list for as long as it lasts.
import * as Effect from "effect/Effect"
import { Host } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import { closeClaims, type Evidence } from "../list/checks.ts"
import type { List } from "../list/item.ts"
import { newlyUnaccepted, withoutSettled } from "../list/unaccepted.ts"
import type { FileProblem } from "../markdown/limits.ts"
import { doubtedEdit, fileOutOfReach } from "../text/files.ts"

const stateOf = perSession((): { last?: { readonly file: string; readonly text: string; toldModel: boolean } } => ({}))

export const noteProblem = Effect.fnUntraced(function* (session: string, { file = "" }: List, problem: FileProblem) {
  const [host, state] = [yield* Host, yield* stateOf(session)]
  const text = fileOutOfReach(file, problem)
  if (state.last?.text !== text) state.last = { file, text, toldModel: false }
  host.report(text)
})

export const forgetProblem = Effect.fnUntraced(function* (session: string, { file }: List) {
  const state = yield* stateOf(session)
  if (state.last?.file === file) delete state.last
})

export const currentProblem = Effect.fnUntraced(function* (session: string, file: string | undefined) {
  const { last } = yield* stateOf(session)
  return last?.file === file ? last?.text : undefined
})

/** For a call's result. */
export const takeUntoldProblem = Effect.fnUntraced(function* (session: string, { file }: List) {
  const { last } = yield* stateOf(session)
  if (!last || last.file !== file || last.toldModel) return undefined
  last.toldModel = true
  return last.text
})

/** A claim that the evidence closes leaves the user nothing to accept. */
export const announceDoubt = Effect.fnUntraced(function* (before: List, after: List, evidence?: Evidence) {
  if (before === after) return
  const left = evidence ? closeClaims(after.items, evidence).map(withoutSettled) : after.items
  const items = newlyUnaccepted(before, { ...after, items: left })
  if (items.length > 0) (yield* Host).notify(doubtedEdit(after.file ?? "", items))
})
