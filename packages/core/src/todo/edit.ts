// Every change to a list, as a pure function.
import * as Result from "effect/Result"
import { refusals } from "../text.ts"
import { type Item, type List, MAX_ITEMS, Refusal, type Status } from "./item.ts"
import { inert } from "./plain.ts"

/** `write` is `todowrite`; the others are the actions of `todo`. */
export type Edit =
  | { readonly action: "write" | "create" | "add"; readonly items: List }
  | { readonly action: "check"; readonly index: ReadonlyArray<number>; readonly note?: string }
  | ({ readonly action: "update"; readonly index: ReadonlyArray<number> } & Change)
  | { readonly action: "list" }

export interface Change {
  readonly status?: Status
  readonly content?: string
  readonly note?: string
}

/** Applies a model's edit. Starting the next item for it saves the model a step. */
export function apply(list: List, edit: Edit): Result.Result<List, Refusal> {
  switch (edit.action) {
    case "list":
      return Result.succeed(list)
    case "write":
      return append([], keepNotes(list, edit.items))
    case "create":
      return Result.map(append([], edit.items), startNext)
    case "add":
      return Result.map(append(list, edit.items), startNext)
    case "check":
      return Result.map(change(list, edit.index, { status: "completed", note: edit.note }), startNext)
    case "update":
      return change(list, edit.index, edit)
  }
}

/** Whether an edit made for the list as it was `seen` would undo, or land on, what someone else has changed since. */
export function clashes(seen: List, now: List, edit: Edit): boolean {
  if ("index" in edit) return edit.index.some((index) => seen[index]?.content !== now[index]?.content)
  return edit.action === "write" || edit.action === "create"
}

export function append(list: List, items: List): Result.Result<List, Refusal> {
  const total = list.length + items.length
  return total > MAX_ITEMS
    ? Result.fail(new Refusal({ message: refusals.tooMany(total) }))
    : Result.succeed([...list, ...items])
}

export function change(
  list: List,
  indexes: ReadonlyArray<number>,
  { status, content, note }: Change,
): Result.Result<List, Refusal> {
  const missing = indexes.find((index) => list[index] === undefined)
  if (missing !== undefined) return Result.fail(new Refusal({ message: refusals.noSuchItem(missing, list.length) }))
  return Result.succeed(
    list.map((item, index) => {
      if (!indexes.includes(index)) return item
      const reworded = content === undefined ? item : reword(item, content)
      return { ...(status ? mark(reworded, status) : reworded), ...(note && { note }) }
    }),
  )
}

/** The active form described the old wording, so it goes with it. */
function reword(item: Item, content: string): Item {
  const { activeForm: _, ...rest } = item
  return content === item.content ? item : { ...rest, content }
}

/** A blocked item's note says why, and is wrong once the work goes on. */
function mark(item: Item, status: Status): Item {
  const { note: _, ...rest } = item
  return { ...(item.status === "blocked" && status !== "blocked" && status !== "cancelled" ? rest : item), status }
}

function startNext(list: List): List {
  if (list.some((item) => item.status === "in_progress")) return list
  const next = list.findIndex((item) => item.status === "pending")
  return list.map((item, index) => (index === next ? { ...item, status: "in_progress" } : item))
}

/** Items are matched by their text as the model was shown it, and repeated ones in order. */
function keepNotes(before: List, after: List): List {
  const earlier = Map.groupBy(before, (item) => inert(item.content))
  return after.map((item) => {
    const note = earlier.get(inert(item.content))?.shift()?.note
    return note === undefined ? item : { note, ...item }
  })
}
