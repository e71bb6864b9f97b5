// Writing a list to a file of the user's choice, under the host's permissions.
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import type { Host } from "../host/host.ts"
import { Refusal } from "../input/refusal.ts"
import type { View } from "../journal/lists.ts"
import { toMarkdown } from "../markdown/export.ts"
import type { FileProblem } from "../markdown/limits.ts"
import { explainFile } from "../text/files.ts"
import { locate, mayAccess } from "./access.ts"
import { codeOf } from "./checklist-file.ts"

export interface Export {
  readonly session: string
  readonly planning: boolean
  readonly path: string
  readonly overwrite: boolean
}

/** Gives false, and writes nothing, if the file exists and may not be overwritten. */
export const exportList = Effect.fnUntraced(function* (
  host: Host["Service"],
  { list, file }: View,
  { session, planning, path, overwrite }: Export,
) {
  const location = locate(host.directory, path)
  const refusal = (problem: FileProblem): Refusal => new Refusal({ message: explainFile(path, problem) })
  if (location.file === file) return yield* refusal({ kind: "linked" })
  if (planning) return yield* refusal({ kind: "planning" })
  if (!(yield* mayAccess(host, session, "edit", location, "user"))) return yield* refusal({ kind: "mayNotEdit" })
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
