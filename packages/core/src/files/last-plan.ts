// What a linked file says beyond its items. Details and skipped lines are never stored with a list: they are taken from
// the file as it was last followed, so no copy of the list grows by them.
import * as Effect from "effect/Effect"
import { perSession } from "../host/memory.ts"
import { detailsDue } from "../list/details.ts"
import type { List } from "../list/item.ts"
import type { Plan } from "../markdown/plan.ts"
import { detailsText } from "../text/details.ts"
import { lastReadsOf } from "./linked-files.ts"

/** Pairing items with boxes is too slow to repeat at every step. */
export const cachedDetailsOf = perSession((): { list?: List; plan?: Plan; details: ReadonlyArray<string> } => ({
  details: [],
}))

export const skippedIn = Effect.fnUntraced(function* (session: string, file: string | undefined) {
  return (yield* lastReadsOf(session)).get(file ?? "")?.checklist.skipped ?? []
})

/** A text for each item whose details are due. */
export const detailsIn = Effect.fnUntraced(function* (session: string, list: List) {
  const { file = "" } = list
  const plan = (yield* lastReadsOf(session)).get(file)?.checklist
  if (!plan) return []
  const last = yield* cachedDetailsOf(session)
  if (last.list !== list || last.plan !== plan)
    Object.assign(last, { list, plan, details: detailsDue(list, plan.items).map((due) => detailsText(file, due)) })
  return last.details
})
