// Resolves a linked file's path, and asks the host's permissions whether the session may read or edit it.

import { isAbsolute, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type FileAccess, Host } from "../host/host.ts"
import { expandHome, pathInside, realPath, samePath } from "../paths.ts"

/** The host must ask the user before a call can go on. Nothing has been changed yet. */
export class PermissionNeeded extends Schema.TaggedError<PermissionNeeded>()("PermissionNeeded", {
  action: Schema.Literals(["read", "edit"]),
  paths: Schema.Array(Schema.String),
}) {}

/**
 * What to do where the host's rules say "ask". `user` is the user's own action, which is allowed inside the project.
 * `ask` has the host ask, and `yes` and `no` are the answers. Where nobody can be asked, it is `no`.
 */
export type Consent = "user" | "ask" | "yes" | "no"

export interface Location {
  /** The path as a list stores it: relative to the project if it lies inside. */
  readonly file: string
  readonly real: string
  /** The path as it was given, if a symbolic link makes that another. */
  readonly alias?: string
}

/** People paste paths with quotes, and the hosts' prompts write them with an "@". */
export function locate(directory: string, given: string): Location {
  const bare = given.trim().replace(/^@(?!.*node_modules)|^(["'`])(.*)\1$/g, "$2")
  const path = resolve(directory, expandHome(bare))
  const inside = pathInside(realPath(directory), realPath(path))
  const real = inside === undefined ? realPath(path) : join(directory, inside)
  return { file: inside ?? real, real, ...(!samePath(real, path) && { alias: path }) }
}

/** Whether a stored path still leads where it did when it was allowed. */
export function isUnmoved(directory: string, file: string): boolean {
  const expected = resolve(realPath(directory), file)
  return samePath(realPath(expected), expected)
}

export const mayAccess = Effect.fnUntraced(function* (
  session: string,
  action: FileAccess["action"],
  { file, real, alias }: Location,
  consent: Consent,
) {
  const host = yield* Host
  const paths = alias ? [alias, real] : [real]
  const byUser = consent === "user"
  const verdicts = yield* Effect.forEach(paths, (path) => host.permission(session, { action, path, byUser }))
  if (verdicts.includes("deny")) return false
  if (!verdicts.includes("ask")) return true
  if (consent === "ask") return yield* new PermissionNeeded({ action, paths })
  return consent === "yes" || (byUser && !isAbsolute(file))
})
