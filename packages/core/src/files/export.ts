// Writing a list to a file of the user's choice, under the host's permissions.
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import { Host } from "../host/host.ts"
import type { View } from "../host/view.ts"
import { Refusal } from "../input/refusal.ts"
import { toMarkdown } from "../markdown/export.ts"
import type { FileProblem } from "../markdown/limits.ts"
import { explainFile } from "../text/files.ts"
import { locate, mayAccess } from "./access.ts"
import { codeOf } from "./checklist-file.ts"

/** Returns false, and writes nothing, if the file exists and may not be overwritten. */
export const exportList = Effect.fnUntraced(function* (
  session: string,
  { list, file }: View,
  { file: path, overwrite }: { readonly file: string; readonly overwrite: boolean },
) {
  const location = locate((yield* Host).directory, path)
  const refusal = (problem: FileProblem): Refusal => new Refusal({ message: explainFile(path, problem) })
  if (location.file === file) return yield* refusal({ kind: "linked" })
  if (!(yield* mayAccess(session, "edit", location, "user"))) return yield* refusal({ kind: "mayNotEdit" })
  if (!overwrite && existsSync(location.real)) return false
  yield* Effect.try({
    try: () => {
      mkdirSync(dirname(location.real), { recursive: true })
      writeFileSync(location.real, toMarkdown(list), { flag: overwrite ? "w" : "wx" })
    },
    catch: (error) => refusal({ kind: "unwritable", code: codeOf(error) }),
  })
  return true
})
