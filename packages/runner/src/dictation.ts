// A small model can often write code in a reply that it garbles inside a tool call's JSON. So when two tries have failed
// on one small file, a session with no tools dictates that file, and the run writes it. This costs one step, and no try.
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { realPath } from "#core/paths"
import type { Attempt } from "./attempt-state.ts"
import { move, takeStock } from "./changes.ts"
import type { NamedFile } from "./prompts.ts"
import { Workspace } from "./workspace/workspace.ts"

const FENCED = /^(`{3,})[^`\n]*\n(.*?)^\1[ \t]*$/gms

export interface Dictation extends NamedFile {
  /** The file's path from the project's root, and the version that the model is shown. */
  readonly path: string
  readonly version: string | null
}

/** Returns the file to dictate, if the failed tries changed only one, and it is among those that the job names. */
export const dictationOf = Effect.fnUntraced(function* (attempt: Attempt, named: ReadonlyArray<NamedFile>) {
  const { root, folder } = yield* Workspace
  const [change, ...others] = attempt.putAside.at(-1) ?? []
  if (!change || others.length > 0 || attempt.changes.length > 0 || attempt.hasDictated) return undefined
  const file = named.find(({ name }) => realPath(resolve(folder, name)) === join(root, change.path))
  return file && ({ ...file, path: change.path, version: change.before } satisfies Dictation)
})

/** Writes the reply's file, unless someone has changed it since the model saw it. */
export const takeDown = Effect.fnUntraced(function* ({ path, version, text }: Dictation, reply: string) {
  const dictated = fileIn(reply, text)
  if (dictated === undefined) return
  const after = yield* (yield* Workspace).checkpoints.write(dictated, version)
  yield* Effect.andThen(takeStock(), move([{ path, before: version, after }]))
})

/** Returns the reply's only fenced block. One that is shorter than half the old text is taken for an excerpt. */
export function fileIn(reply: string, old: string): string | undefined {
  const text = reply.replaceAll("\r\n", "\n")
  const [block, ...others] = text.matchAll(FENCED)
  // A fence that is left over means that the file has fences of its own, and the block ended at one of those.
  if (!block?.[2] || others.length > 0 || text.replace(FENCED, "").includes("```")) return undefined
  if (block[2].length < old.length / 2) return undefined
  return old.includes("\r\n") ? block[2].replaceAll("\n", "\r\n") : block[2]
}
