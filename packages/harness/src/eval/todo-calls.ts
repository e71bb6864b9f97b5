// The todo calls of a transcript: the list that they left, and how each was received.
import * as Predicate from "effect/Predicate"
import type { Items } from "#core/list/item"
import { listAfter } from "#core/storage/snapshot"
import { definitions, isToolName } from "#core/text/tools"
import type { StoredCall } from "../host/session.ts"

export const RECEPTIONS = ["valid", "repaired", "refused"] as const
export type Reception = (typeof RECEPTIONS)[number]

/** The part of JSON Schema that our tools advertise. */
interface Shape {
  readonly type?: string
  readonly enum?: ReadonlyArray<unknown>
  readonly items?: Shape
  readonly properties?: Readonly<Record<string, Shape>>
  readonly required?: ReadonlyArray<string>
}

export function isAcceptedTodoCall(call: StoredCall): boolean {
  return call.ok && isToolName(call.name)
}

/** The list that a session's calls leave, if any was a successful todo call. */
export function lastList(calls: ReadonlyArray<StoredCall>): Items | undefined {
  return listAfter(calls.filter(isAcceptedTodoCall).map((call) => ({ ...call, tool: call.name })))?.items
}

/** Undefined for a call to another tool. The host's own `todowrite` takes a call or refuses it. */
export function receptionOf({ name, input, ok }: StoredCall, byPlugin: boolean): Reception | undefined {
  // OpenCode 1 stores a call whose arguments are not JSON as one to a tool named "invalid".
  if (name === "invalid" && Predicate.isObject(input) && isToolName(String(input.tool))) return "refused"
  if (!isToolName(name)) return undefined
  if (!ok) return "refused"
  return !byPlugin || fits(input, definitions[name].schema) ? "valid" : "repaired"
}

function fits(value: unknown, { type, enum: allowed, items = {}, properties = {}, required = [] }: Shape): boolean {
  if (allowed) return allowed.includes(value)
  if (type === "integer") return Number.isInteger(value)
  if (type === "array") return Array.isArray(value) && value.every((each) => fits(each, items))
  if (type !== "object") return typeof value === type
  return (
    Predicate.isObject(value) &&
    required.every((key) => key in value) &&
    Object.entries(value).every(([key, each]) => fits(each, properties[key] ?? {}))
  )
}
