// A model's edit, applied to a list.
import * as Result from "effect/Result"
import { addDrafts, type Draft, type Repeats, waitingFor } from "./draft.ts"
import { replaceItem, withContent, withFields, withModelCheck, withStatus } from "./fields.ts"
import type { Item, Items, List, Problem, Status } from "./item.ts"
import { comparableOf } from "./plain.ts"
import { followParentRules } from "./progress.ts"
import { replaceList } from "./replacement.ts"
import { same } from "./same.ts"
import { findItem, findUnlessRemark, itemsWithText, type Target, withOwnTexts } from "./target.ts"
import { descendants, inTreeOrder, isInFile, isOpen, itemInCycle, waits } from "./tree.ts"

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

/**
 * Refuses an edit that makes items wait in a cycle. Also refuses a change to which of a linked file's items there are,
 * or to their text, order or nesting, since only the file can make that.
 */
export function validated(before: List, after: List): Result.Result<List, Problem> {
  const stuck = itemInCycle(after.items)
  if (stuck) return Result.fail({ kind: "cycle", number: stuck.number })
  const shape = ({ items }: List): unknown =>
    items.filter(isInFile).map(({ number, content, parent }) => [number, content, parent])
  if (before.file === undefined || after.file === undefined || same(shape(before), shape(after)))
    return Result.succeed(after)
  return Result.fail({ kind: "belongsToFile", file: before.file })
}

function edited(list: List, edit: Edit): Result.Result<List, Problem> {
  switch (edit.action) {
    case "list":
      return Result.succeed(list)
    case "write":
    case "create":
      if (edit.namesItem && list.items.length > 0) return Result.fail({ kind: "replacementOfOneItem" })
      return replaceList(list, withOwnTexts(list.items, edit.drafts), edit.action)
    case "add":
      return Result.gen(function* () {
        const before = edit.before && (yield* findPlace(list, edit.before, findUnlessRemark))
        const named = edit.parent && (yield* findUnlessRemark(list.items, edit.parent))
        const parent = named?.number ?? before?.parent
        const drafts = withOwnTexts(list.items, edit.drafts)
        return yield* addDrafts(list, drafts, { before, parent, repeats: openRepeats(list.items, drafts, parent) })
      })
    case "check":
    case "update":
      return Result.map(updateItems(list.items, edit.updates), (items) => ({ ...list, items }))
    case "move":
      return Result.gen(function* () {
        const item = yield* findItem(list.items, edit.target)
        const place = yield* findPlace(list, edit.to, findItem)
        if (place && descendants(list.items, item).includes(place))
          return yield* Result.fail<Problem>({ kind: "movedIntoItself", number: item.number })
        return { ...list, items: moveItem(list.items, item, place, place?.parent) }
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

/** Finds the drafts that have the text of an open item under the same parent. */
function openRepeats(items: Items, drafts: ReadonlyArray<Draft>, parent: number | undefined): Repeats {
  const open = Map.groupBy(items.filter(isOpen), comparableOf)
  const repeats = new Map<Draft, Item>()
  for (const draft of drafts) {
    const holder = drafts[draft.parent ?? -1]
    if (holder && !repeats.has(holder)) continue
    const above = holder ? repeats.get(holder)?.number : parent
    const item = open.get(comparableOf(draft))?.find((other) => other.parent === above)
    if (item) repeats.set(draft, item)
  }
  return repeats
}

/** Moves the item and its sub-steps under `parent`, to the position of `place`, or to the end if there is none. */
export function moveItem(items: Items, item: Item, place: Item | undefined, parent: number | undefined): Items {
  const position = place ? items.indexOf(place) : items.length
  const others = items.filter((other) => other !== item)
  const arranged = inTreeOrder(others.toSpliced(position, 0, withFields(item, { parent })))
  const mayReopenParent = isOpen(item) && parent !== item.parent
  return mayReopenParent ? followParentRules(arranged, new Set([item.number])) : arranged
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
      if (after) item = yield* waitingFor(items, item, after)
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
