// Edits of the linked file that wait for the user, because the model may have made them.
import * as Result from "effect/Result"
import { deleteItem } from "./arrange.ts"
import { definedOf, withChecks, withContent, withFields, withStatus } from "./fields.ts"
import type { Item, Items, List, Unaccepted } from "./item.ts"
import { withGone } from "./linked.ts"
import type { Problem } from "./problem.ts"
import { same } from "./same.ts"
import { byNumber } from "./tree.ts"

export function withUnaccepted(item: Item, fields: { [Key in keyof Unaccepted]?: Unaccepted[Key] | undefined }): Item {
  return withFields(item, { unaccepted: definedOf({ ...item.unaccepted, ...fields }) })
}

/** Once an item is completed, its tick and its wording gain the model nothing. Its check still would, if it were reopened. */
export function withoutSettled(item: Item): Item {
  if (!item.unaccepted || item.status !== "completed") return item
  return withUnaccepted(withWording(item), {
    ticked: undefined,
    content: undefined,
    optional: undefined,
    cancelled: undefined,
  })
}

/** The items of which something waits for the user that did not before. */
export function newlyUnaccepted(before: List, after: List): Items {
  return after.items.filter(({ number, unaccepted: { added: _, ...waiting } = {} }) => {
    const known = byNumber(before.items).get(number)?.unaccepted ?? {}
    return !same({ ...known, ...waiting }, known)
  })
}

/** The list as the file has it, unless that is no longer what the user was shown. */
export function acceptFile(list: List, shown?: ReadonlyArray<Unaccepted>): Result.Result<List, Problem> {
  const waiting = list.items.flatMap((item) => item.unaccepted ?? [])
  if (shown && !same(shown, waiting)) return Result.fail({ kind: "changedMeanwhile" })
  const accepted = list.items.map((item) => {
    if (!item.unaccepted) return item
    const { ticked, checks, cancelled } = item.unaccepted
    const checked = checks ? withChecks(withWording(item), checks, "file") : withWording(item)
    if (cancelled)
      return withFields(withStatus(checked, "cancelled"), { marked: { status: "cancelled" }, unaccepted: undefined })
    return withFields(ticked ? withStatus(checked, "completed") : checked, { unaccepted: undefined })
  })
  const missing = accepted.filter((_, position) => list.items[position]?.unaccepted?.missing)
  const items = missing.reduce(deleteItem, accepted)
  return Result.succeed(withGone({ ...list, items }, [...(list.gone ?? []), ...missing]))
}

function withWording(item: Item): Item {
  const { content = item.content, optional = item.optional } = item.unaccepted ?? {}
  return withFields(withContent(item, content), { optional })
}
