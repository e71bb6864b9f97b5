// A model's edit, applied to a list.
import * as Result from "effect/Result"
import { moveItem } from "./arrange.ts"
import { addDrafts, type Draft, findNumbers } from "./draft.ts"
import { replaceItem, withAfter, withContent, withFields, withModelCheck, withStatus } from "./fields.ts"
import type { Item, Items, List, Status } from "./item.ts"
import { keepsFileItems } from "./linked.ts"
import type { Problem } from "./problem.ts"
import { followParentRules } from "./progress.ts"
import { isOpen, itemInCycle, waits } from "./readiness.ts"
import { createList, rewriteList, withUnsaidStatus } from "./replace.ts"
import { restate } from "./restate.ts"
import { findItem, findUnlessRemark, itemsWithText, type Target, withOwnTexts } from "./target.ts"

/** `write` is `todowrite`; the others are the actions of `todo`. */
export type Edit =
  | {
      readonly action: "write" | "create"
      readonly drafts: ReadonlyArray<Draft>
      /** The call also named an item, and so may have been meant for that item alone. */
      readonly namesItem?: boolean
    }
  | {
      readonly action: "add"
      readonly drafts: ReadonlyArray<Draft>
      readonly before?: Target | undefined
      readonly parent?: Target | undefined
    }
  | { readonly action: "check" | "update"; readonly updates: ReadonlyArray<Update> }
  | { readonly action: "move"; readonly target: Target; readonly to: Target }
  | { readonly action: "list" }

export interface Update {
  readonly target: Target
  readonly status?: Status | undefined
  readonly content?: string | undefined
  readonly note?: string | undefined
  readonly after?: ReadonlyArray<Target> | undefined
  /** The item's new check. An empty string removes the check. */
  readonly verify?: string | undefined
}

export function applyEdit(list: List, edit: Edit): Result.Result<List, Problem> {
  return Result.flatMap(edited(list, edit), (after) => validated(list, after))
}

/** Refuses any edit that makes items wait in a cycle, or that changes what only the linked file may change. */
export function validated(before: List, after: List): Result.Result<List, Problem> {
  const stuck = itemInCycle(after.items)
  return stuck ? Result.fail({ kind: "cycle", number: stuck.number }) : keepsFileItems(before, after)
}

function edited(list: List, edit: Edit): Result.Result<List, Problem> {
  switch (edit.action) {
    case "list":
      return Result.succeed(list)
    case "write":
    case "create": {
      if (edit.namesItem && list.items.length > 0) return Result.fail({ kind: "replacementOfOneItem" })
      const meant = withOwnTexts(list.items, edit.drafts)
      const drafts = withUnsaidStatus(list.items, meant)
      const restated = restate(list, drafts, edit.action === "write")
      if (restated) return restated
      return edit.action === "write" ? rewriteList(list, drafts) : createList(list, meant)
    }
    case "add":
      return Result.gen(function* () {
        const before = edit.before && (yield* findPlace(list, edit.before, findUnlessRemark))
        const parent = edit.parent && (yield* findUnlessRemark(list.items, edit.parent))
        return yield* addDrafts(list, withOwnTexts(list.items, edit.drafts), { before, parent, once: true })
      })
    case "check":
    case "update":
      return Result.map(updateItems(list.items, edit.updates), (items) => ({ ...list, items }))
    case "move":
      return Result.gen(function* () {
        const item = yield* findItem(list.items, edit.target)
        return { ...list, items: yield* moveItem(list.items, item, yield* findPlace(list, edit.to, findItem)) }
      })
  }
}

/** A number that no item has had yet stands for the end of the list. */
function findPlace(
  list: List,
  target: Target,
  find: typeof findUnlessRemark,
): Result.Result<Item | undefined, Problem> {
  const found = find(list.items, target)
  const pastTheEnd = Result.isFailure(found) && (target.number ?? -1) >= list.nextNumber
  return pastTheEnd ? Result.succeed(undefined) : found
}

export function updateItems(before: Items, updates: ReadonlyArray<Update>): Result.Result<Items, Problem> {
  return Result.gen(function* () {
    let items = before
    const marked = new Set<number>()
    for (const update of updates) {
      const { target, status, content, note, after, verify } = repeatedText(before, update)
      let item = yield* findItem(items, target)
      if (content !== undefined) item = withContent(item, content)
      const wasOpen = isOpen(item)
      if (status) item = withStatus(item, status)
      // Starting or blocking a sub-step that was open anyway must not untick its parent's box.
      if (status && !(wasOpen && isOpen(item))) marked.add(item.number)
      if (note !== undefined) item = withFields(item, { note: note || undefined })
      item = withModelCheck(item, verify)
      if (after) item = withAfter(item, yield* findNumbers(items, after))
      items = replaceItem(items, item)
      const nowWaits = after && !status && item.status === "in_progress" && waits(items).has(item.number)
      if (nowWaits) items = replaceItem(items, withStatus(item, "pending"))
    }
    return followParentRules(items, marked)
  })
}

/** Models repeat an item's text beside its new status. Treat such a text as naming the item, and not as a rewording. */
function repeatedText(items: Items, update: Update): Update {
  const { target, content, status, note } = update
  if (content === undefined || target.text !== undefined || !(status || note)) return update
  return itemsWithText(items, content).length > 0
    ? { ...update, target: { ...target, text: content }, content: undefined }
    : update
}
