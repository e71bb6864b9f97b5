// Resolves a path that a user or a model gave, and asks the host's permissions whether the session may use the file.
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname, isAbsolute, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type FileAccess, Host } from "../host/host.ts"
import type { View } from "../host/view.ts"
import { Refusal } from "../input/refusal.ts"
import type { FileProblem } from "../markdown/read.ts"
import { toMarkdown } from "../markdown/write.ts"
import { expandHome, pathInside, realPath, samePath } from "../paths.ts"
import { explainFile } from "../text/files.ts"
import { codeOf } from "./checklist-file.ts"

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

interface Location {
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

export function refusal(path: string, problem: FileProblem): Refusal {
  return new Refusal({ message: explainFile(path, problem) })
}

/** Writes a list to a file. Returns false, and writes nothing, if the file exists and may not be overwritten. */
export const exportList = Effect.fnUntraced(function* (
  session: string,
  { list, file }: View,
  { file: path, overwrite }: { readonly file: string; readonly overwrite: boolean },
) {
  const location = locate((yield* Host).directory, path)
  if (location.file === file) return yield* refusal(path, { kind: "linked" })
  if (!(yield* mayAccess(session, "edit", location, "user"))) return yield* refusal(path, { kind: "mayNotEdit" })
  if (!overwrite && existsSync(location.real)) return false
  yield* Effect.try({
    try: () => {
      mkdirSync(dirname(location.real), { recursive: true })
      writeFileSync(location.real, toMarkdown(list), { flag: overwrite ? "w" : "wx" })
    },
    catch: (error) => refusal(path, { kind: "unwritable", code: codeOf(error) }),
  })
  return true
})
