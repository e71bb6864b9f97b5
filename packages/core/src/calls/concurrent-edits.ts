// A call that was made for a list which the user, or an edit of its file, has changed since.

import * as Result from "effect/Result"
import type { OutsideEdits } from "../journal/lists.ts"
import type { Change } from "../list/changes.ts"
import { changesBetween, clashes } from "../list/changes.ts"
import { applyEdit, type Edit } from "../list/edit.ts"
import type { List } from "../list/item.ts"
import type { Target } from "../list/target.ts"

/** The list after the edit, if that has nothing to do with what has changed. */
export function applyDespite(concurrent: OutsideEdits, before: List, edit: Edit): List | undefined {
  if (concurrent.exchanged) return undefined
  const changes = concurrent.byAuthor.flatMap((edits) => edits.changes)
  const next = Result.getOrUndefined(applyEdit(before, withOwnNumbers(edit, before, concurrent.seen, changes)))
  return next && !clashes(changes, changesBetween(before.items, next.items)) ? next : undefined
}

/**
 * A model that adds an item and names it in the same step counts on from the list that it saw. If the user has added
 * items meanwhile, those took the numbers that the model expected.
 */
function withOwnNumbers(edit: Edit, list: List, seen: List, changes: ReadonlyArray<Change>): Edit {
  const byUser = new Set(changes.flatMap(({ kind, item }) => (kind === "added" ? [item.number] : [])))
  const numbers = list.items.map((item) => item.number).sort((a, b) => a - b)
  const own = numbers.filter((number) => number >= seen.nextNumber && !byUser.has(number))
  const meant = (target: Target): Target => ({
    ...target,
    number: own[(target.number ?? -1) - seen.nextNumber] ?? target.number,
  })
  if (edit.action === "add") {
    const drafts = edit.drafts.map((draft) => ({ ...draft, after: draft.after?.map(meant) }))
    return { ...edit, drafts, before: edit.before && meant(edit.before), parent: edit.parent && meant(edit.parent) }
  }
  if (edit.action === "move") return { ...edit, target: meant(edit.target), to: meant(edit.to) }
  if (edit.action !== "check" && edit.action !== "update") return edit
  const updates = edit.updates.map((update) => ({
    ...update,
    target: meant(update.target),
    after: update.after?.map(meant),
  }))
  return { ...edit, updates }
}
