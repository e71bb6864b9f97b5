// Everything that the user can do to a session's list, and what follows from each, as a pure function. Unlike the
// model's edits, these start no item by themselves.
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { Transition } from "../edit/transition.ts"
import { readTyped } from "../input/drafts.ts"
import { command, withinLimit } from "../input/fields.ts"
import { Refusal, refusable } from "../input/refusal.ts"
import { changesBetween } from "../list/changes.ts"
import { addDrafts, type Draft } from "../list/draft.ts"
import { moveItem, updateItems, validated } from "../list/edit.ts"
import { deleteItem, replaceItem, withChecks, withFields } from "../list/fields.ts"
import { type Item, type Items, type List, type Problem, Status, Unaccepted } from "../list/item.ts"
import { acceptFile, unlinked, withUserChanges } from "../list/linked.ts"
import { ancestors, byNumber, isOpen } from "../list/tree.ts"
import { explain } from "../text/refusals.ts"
import { remarks } from "../text/results.ts"

/** `index` is the item's number, and `was` its text as the user saw it: the model may have replaced the list since. */
const target = { index: Schema.Int, was: Schema.String }

const ItemEdit = Schema.Union([
  /** With `toggles`, an item that has this status already becomes pending. */
  Schema.Struct({
    action: Schema.Literal("mark"),
    ...target,
    status: Status,
    note: Schema.optional(Schema.String),
    toggles: Schema.optional(Schema.Boolean),
  }),
  Schema.Struct({ action: Schema.Literal("reword"), ...target, content: Schema.String }),
  /** An empty note removes the old one. */
  Schema.Struct({ action: Schema.Literal("note"), ...target, note: Schema.String }),
  /** An empty command removes the check. */
  Schema.Struct({ action: Schema.Literal("verify"), ...target, command: Schema.String }),
  /** `up` and `down` move it past a sibling. */
  Schema.Struct({ action: Schema.Literals(["up", "down", "indent", "outdent", "delete"]), ...target }),
])
type ItemEdit = typeof ItemEdit.Type

const InPlace = Schema.Union([
  ItemEdit,
  /** One line or several. They go below the item with the number `below`, or else at the end. */
  Schema.Struct({ action: Schema.Literal("add"), content: Schema.String, below: Schema.optional(Schema.Int) }),
  /** `clear` sets an unfinished list aside. `unlink` keeps the items, and leaves the file alone from now on. */
  Schema.Struct({ action: Schema.Literal("clear") }),
  Schema.Struct({ action: Schema.Literal("unlink") }),
  /** Accepts the linked file's pending edits. `was` holds those that the user saw, as the model may have made more. */
  Schema.Struct({ action: Schema.Literal("accept"), was: Schema.optional(Schema.Array(Unaccepted)) }),
])

export const UserEdit = Schema.Union([
  InPlace,
  /** Takes back the last edit, if it was the user's. That is an edit too, so a second undo brings it back. */
  Schema.Struct({ action: Schema.Literal("undo") }),
  /** Any list of the project's, by its entry. With none, the one that the model's `resume` would bring. */
  Schema.Struct({ action: Schema.Literal("resume"), entry: Schema.optional(Schema.Int) }),
  Schema.Struct({ action: Schema.Literal("link"), file: Schema.String }),
])
export type UserEdit = typeof UserEdit.Type

export interface UserTransition extends Transition {
  /** For the user to read. */
  readonly remark?: string | undefined
}

export function editInPlace(before: List, edit: typeof InPlace.Type): Result.Result<UserTransition, Refusal> {
  const explained = (outcome: Result.Result<List, Problem>): Result.Result<List, Refusal> =>
    Result.mapError(outcome, (problem) => new Refusal({ message: explain(problem, before.items) }))
  return Result.gen(function* () {
    if (edit.action === "clear") return exchange(before, { items: [], nextNumber: before.nextNumber })
    if (edit.action === "unlink") return { list: unlinked(before) }
    if (edit.action === "accept") return { list: yield* explained(acceptFile(before, edit.was)) }
    if (edit.action === "add") {
      const { drafts, ignored } = yield* readTyped(edit.content)
      const list = yield* explained(addBelow(before, drafts, edit.below))
      return { list: withUserChanges(before, list), remark: ignored.length > 0 ? remarks.ignored(ignored) : undefined }
    }
    if ("content" in edit) yield* refusable(() => withinLimit(edit.content, "content"))
    if ("command" in edit) yield* refusable(() => command(edit.command))
    if ("note" in edit) yield* refusable(() => withinLimit(edit.note ?? "", "note"))
    return { list: withUserChanges(before, yield* explained(applyItemEdit(before, edit))) }
  })
}

/** New items go after the one with this number and its sub-steps, or else at the end. */
function addBelow(list: List, drafts: ReadonlyArray<Draft>, number?: number): Result.Result<List, Problem> {
  const position = list.items.findIndex((item) => item.number === number)
  const above = list.items[position]
  const before = above && list.items.slice(position + 1).find((item) => item.parent === above.parent)
  return addDrafts(list, drafts, { before, parent: above?.parent })
}

function applyItemEdit(list: List, edit: ItemEdit): Result.Result<List, Problem> {
  const item = list.items.find(({ number }) => number === edit.index)
  if (item?.content !== edit.was) return Result.fail({ kind: "changedMeanwhile" })
  const after = Result.map(edited(list.items, item, edit), (items) => ({ ...list, items }))
  // A new wording is written into a linked file, and an item whose box is missing is no longer the file's.
  const isFree = edit.action === "reword" || (edit.action === "delete" && item.unaccepted?.missing)
  return isFree ? after : Result.flatMap(after, (next) => validated(list, next))
}

function edited(items: Items, item: Item, edit: ItemEdit): Result.Result<Items, Problem> {
  switch (edit.action) {
    case "mark": {
      const status = edit.toggles && item.status === edit.status ? "pending" : edit.status
      return updateItems(items, [{ ...edit, status, target: { number: item.number } }])
    }
    case "reword":
    case "note":
      return updateItems(items, [{ ...edit, target: { number: item.number } }])
    case "verify": {
      const check = command(edit.command) ?? edit.command.trim()
      return Result.succeed(replaceItem(items, withChecks(item, check ? [check] : [], "user")))
    }
    case "delete":
      return Result.succeed(deleteItem(items, item))
    default:
      return Result.succeed(moved(items, item, edit.action))
  }
}

/** An indented item becomes the last sub-step of the sibling above it, and an outdented one follows its parent. */
function moved(items: Items, item: Item, direction: "up" | "down" | "indent" | "outdent"): Items {
  if (direction === "outdent") return moveItem(items, item, item, ancestors(items, item)[0]?.parent)
  const siblings = items.filter((other) => other.parent === item.parent)
  const sibling = siblings[siblings.indexOf(item) + (direction === "down" ? 1 : -1)]
  if (!sibling) return items
  if (direction === "indent") return moveItem(items, item, item, sibling.number)
  return moveItem(items, item, sibling, item.parent)
}

/** Whether this edit of the earlier list would give the present one, as it does when a key is pressed a second time. */
export function repeatsEdit(earlier: List, now: List, edit: ItemEdit): boolean {
  const repeated = applyItemEdit(earlier, edit)
  return Result.isSuccess(repeated) && changesBetween(repeated.success.items, now.items).length === 0
}

/** Another list takes this one's place, and nothing open is lost. */
export function exchange(before: List, list: List, loaded?: List): Transition {
  const isSameFile = before.file !== undefined && before.file === list.file
  return { list, loaded, setsAside: before.items.some(isOpen) && !isSameFile }
}

/** Back to an earlier state of the same list. Its boxes stand as they do now, so a tick that is undone is written. */
export function revert(now: List, earlier: List): Transition {
  const present = byNumber(now.file === earlier.file ? now.items : [])
  const items = earlier.items.map((item) =>
    withFields(item, {
      ticked: present.get(item.number)?.ticked ?? item.ticked,
      record: present.get(item.number)?.record ?? item.record,
    }),
  )
  const list = { ...earlier, items, nextNumber: Math.max(now.nextNumber, earlier.nextNumber) }
  return { list: withUserChanges(now, list, { isUndo: true }) }
}
