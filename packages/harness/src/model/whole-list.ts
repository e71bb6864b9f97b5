import type { Version } from "../host/sandbox.ts"
import type { Call } from "./server.ts"

/** A call to the host's own `todowrite` with so many items finished. Only OpenCode 1's has a priority. */
export function wholeList(version: Version, items: ReadonlyArray<string>, finished: number): Call {
  const status = (at: number): string => (at < finished ? "completed" : at === finished ? "in_progress" : "pending")
  const rest = version === 1 ? { priority: "medium" } : {}
  return { name: "todowrite", input: { todos: items.map((content, at) => ({ content, status: status(at), ...rest })) } }
}
