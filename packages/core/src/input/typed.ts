// What a user typed or pasted as new items.
import type * as Result from "effect/Result"
import type { Draft } from "../list/draft.ts"
import { oneLine } from "../list/plain.ts"
import { refusals } from "../text/refusals.ts"
import { isTextList, readTextList } from "./bullets.ts"
import { draftsOf } from "./drafts.ts"
import { entriesOf, type RepairContext } from "./entries.ts"
import { withinLimit } from "./fields.ts"
import { type Refusal, refusable, refuse } from "./refusal.ts"

export interface TypedItems {
  readonly drafts: ReadonlyArray<Draft>
  /** Bullets that were not taken as items, because other lines have boxes. */
  readonly ignored: ReadonlyArray<string>
}

/** A single line becomes one item, unchanged. Several lines are read as a checklist, as bullets, or as an item each. */
export function readTyped(typed: string): Result.Result<TypedItems, Refusal> {
  return refusable(() => {
    const text = typed.trim()
    if (oneLine(text) === "") refuse(refusals.emptyItem(0))
    if (!/[\r\n]/.test(text) && !isTextList(text))
      return { drafts: [{ content: withinLimit(text, "content"), status: "pending" }], ignored: [] }
    const { items, skipped } = readTextList(typed)
    if (items.length === 0) refuse(refusals.emptyItem(0))
    const context: RepairContext = { allowProse: true, ignored: [...skipped] }
    const drafts = draftsOf(entriesOf(items, context), context)
    return {
      drafts: drafts.map((draft) => (draft.verify ? { ...draft, checksBy: "user" } : draft)),
      ignored: context.ignored,
    }
  })
}
