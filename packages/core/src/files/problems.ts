// Reports a linked file that cannot be read or written, and file edits that need the user's acceptance. Each is
// announced once. A file problem is also shown with the list for as long as it lasts.
import * as Effect from "effect/Effect"
import { Host } from "../host/host.ts"
import { perSession } from "../host/memory.ts"
import { closeClaims, type Evidence } from "../list/checks.ts"
import type { List } from "../list/item.ts"
import { newlyUnaccepted, withoutSettled } from "../list/unaccepted.ts"
import type { FileProblem } from "../markdown/limits.ts"
import { doubtedEdit, fileOutOfReach } from "../text/files.ts"

export const fileProblemOf = perSession(
  (): { last?: { readonly file: string; readonly text: string; toldModel: boolean } } => ({}),
)

export const noteProblem = Effect.fnUntraced(function* (session: string, { file = "" }: List, problem: FileProblem) {
  const host = yield* Host
  const state = yield* fileProblemOf(session)
  const text = fileOutOfReach(file, problem)
  if (state.last?.text !== text) state.last = { file, text, toldModel: false }
  host.report(text)
})

export const forgetProblem = Effect.fnUntraced(function* (session: string, { file }: List) {
  const state = yield* fileProblemOf(session)
  if (state.last?.file === file) delete state.last
})

export const currentProblem = Effect.fnUntraced(function* (session: string, file: string | undefined) {
  const { last } = yield* fileProblemOf(session)
  return last?.file === file ? last?.text : undefined
})

/** Returns the file's problem for a call's result, but only the first time. */
export const takeProblemForModel = Effect.fnUntraced(function* (session: string, { file }: List) {
  const { last } = yield* fileProblemOf(session)
  if (!last || last.file !== file || last.toldModel) return undefined
  last.toldModel = true
  return last.text
})

/** Tells the user of new edits to accept. A tick whose check has already passed needs no acceptance. */
export const notifyOfUnacceptedEdits = Effect.fnUntraced(function* (before: List, after: List, evidence?: Evidence) {
  if (before === after) return
  const left = evidence ? closeClaims(after.items, evidence).map(withoutSettled) : after.items
  const items = newlyUnaccepted(before, { ...after, items: left })
  if (items.length > 0) (yield* Host).notify(doubtedEdit(after.file ?? "", items))
})
