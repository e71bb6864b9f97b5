// Everything that the user can do to a session's list, and what follows from each, as a pure function.
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { Transition } from "../edit/transition.ts"
import { command, withinLimit } from "../input/fields.ts"
import { Refusal, refusable } from "../input/refusal.ts"
import { readTyped } from "../input/typed.ts"
import { withFields } from "../list/fields.ts"
import { type List, Unaccepted } from "../list/item.ts"
import { unlinked } from "../list/linked.ts"
import type { Problem } from "../list/problem.ts"
import { isOpen } from "../list/readiness.ts"
import { byNumber } from "../list/tree.ts"
import { acceptFile } from "../list/unaccepted.ts"
import { withUserChanges } from "../list/unwritten.ts"
import { addBelow, applyItemEdit, ItemEdit } from "../list/user-edit.ts"
import { explain } from "../text/refusals.ts"
import { remarks } from "../text/results.ts"

const InPlace = Schema.Union([
  ItemEdit,
  /** One line or several. They go below the item with the number `below`, or else at the end. */
  Schema.Struct({ action: Schema.Literal("add"), content: Schema.String, below: Schema.optional(Schema.Int) }),
  /** `clear` sets an unfinished list aside. `unlink` keeps the items, and leaves the file alone from now on. */
  Schema.Struct({ action: Schema.Literal("clear") }),
  Schema.Struct({ action: Schema.Literal("unlink") }),
  /** Takes the edits of the linked file that are in doubt. `was` is what the user saw of them: the model may have made more. */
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
