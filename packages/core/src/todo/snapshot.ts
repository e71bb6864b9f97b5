// The copy of the list that every successful call leaves in its result's metadata. It travels with the transcript, so
// a list can be rebuilt where the database knows nothing of a session.
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { List, type ToolName } from "./item.ts"
import { repair } from "./repair.ts"

const Snapshot = Schema.Struct({ todo: Schema.Struct({ version: Schema.Literal(1), items: List }) })
export type Snapshot = typeof Snapshot.Type
const decode = Schema.decodeUnknownOption(Snapshot)

/** A successful todo call, as the host stored it. */
export interface StoredCall {
  readonly tool: ToolName
  readonly input: unknown
  readonly metadata: unknown
}

export function snapshot(items: List): Snapshot {
  return { todo: { version: 1, items } }
}

/** The list after a call. A `todowrite` made without the plugin has no snapshot, but its input is the list. */
export function listAfter(call: StoredCall): List | undefined {
  const stored = decode(call.metadata)
  if (Option.isSome(stored)) return stored.value.todo.items
  const edit = Result.getOrUndefined(repair(call.tool, call.input))
  return edit?.action === "write" ? edit.items : undefined
}
