// The copy of the list that every successful call leaves in its result's metadata. It travels with the transcript, so
// a list can be rebuilt where the database knows nothing of a session.
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { isLoad, repair } from "../input/repair.ts"
import { applyEdit } from "../list/edit.ts"
import { EMPTY, type List } from "../list/item.ts"
import { decodeList, encodeList, StoredList } from "./format.ts"
import { upgradeItems } from "./format-1.ts"

export type CallMetadata = { readonly todo: StoredList & { readonly version: 2 } }

const Versioned = Schema.Struct({ todo: Schema.Struct({ version: Schema.Number }) })
const decodeStored = Schema.decodeUnknownOption(StoredList)

/** A successful todo call, as the host stored it. */
export interface StoredCall {
  readonly tool: string
  readonly input: unknown
  readonly metadata: unknown
}

/** `previous` is the list of the call before, if the transcript is known to hold it. */
export function toMetadata(list: List, previous?: List): CallMetadata {
  return { todo: { version: 2, ...encodeList(withoutRecords(list), previous && withoutRecords(previous)) } }
}

/** Leaves out the records, which only repeat the transcript, and the `gone` items, which would swell every call. */
function withoutRecords({ gone: _, ...list }: List): List {
  return { ...list, items: list.items.map((item) => (item.record ? Struct.omit(item, ["record"]) : item)) }
}

/** Tells our calls from those of another plugin's tool with the same name. */
export const isOurMetadata = Schema.is(Versioned)

/** Replays these calls in order, and returns the resulting list. Returns undefined if none of them holds a list. */
export function listAfter(calls: ReadonlyArray<StoredCall>, before?: List): List | undefined {
  return calls.reduce((list: List | undefined, call) => listAfterCall(call, list) ?? list, before)
}

function listAfterCall({ tool, input, metadata }: StoredCall, before: List | undefined): List | undefined {
  const stored = storedListIn(metadata)
  if (stored) return decodeList(stored, before)
  // A `todowrite` made without the plugin has no such copy, but its input is the list.
  if (tool !== "todowrite") return undefined
  const edit = Result.getOrUndefined(repair(tool, input))?.edit
  return edit && !isLoad(edit) ? Result.getOrUndefined(applyEdit(before ?? EMPTY, edit)) : undefined
}

/** We cannot rewrite the host's transcript, so metadata of format 1 is converted here, each time that it is read. */
function storedListIn(metadata: unknown): StoredList | undefined {
  if (!isOurMetadata(metadata) || metadata.todo.version > 2) return undefined
  const { todo } = metadata
  return Option.getOrUndefined(decodeStored(todo.version === 1 ? upgradeItems(todo) : todo))
}
