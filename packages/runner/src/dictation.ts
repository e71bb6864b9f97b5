// A small model can often write code in a reply that it garbles inside a tool call's JSON. So before a job starts afresh
// for the first time, a session with no tools may dictate its file, and the run writes that. It costs a step, and no try.
import { join, resolve } from "node:path"
import { diffArrays } from "diff"
import * as Effect from "effect/Effect"
import { escapeReminderTags } from "#core/list/plain"
import { realPath } from "#core/paths"
import { Agent } from "./agent/agent.ts"
import type { Attempt } from "./attempt-state.ts"
import { move, takeStock } from "./changes.ts"
import type { NamedFile } from "./prompts.ts"
import { Workspace } from "./workspace/workspace.ts"

const ONLY_A_BLOCK = /^(`{3,})(?! *(?:diff|patch))[^`\n]*\n((?:(?!\1).*\n)+)\1$/

export interface Dictation extends NamedFile {
  /** The file's path from the project's root, and its version before the job. */
  readonly path: string
  readonly version: string | null
}

/** Returns the file to dictate, if the work that was just put aside changed only one, which the model may edit. */
export const dictationOf = Effect.fnUntraced(function* (attempt: Attempt, named: ReadonlyArray<NamedFile>) {
  const { root, folder } = yield* Workspace
  const agent = yield* Agent
  const [change, ...others] = attempt.putAside.at(-1) ?? []
  if (!change || others.length > 0 || attempt.changes.length > 0 || attempt.hasDictated) return undefined
  const real = join(root, change.path)
  const file = named.find(({ name }) => realPath(resolve(folder, name)) === real)
  if (!file || attempt.userPaths.includes(change.path)) return undefined
  const mayEdit = agent.allows("edit", real) && agent.allows("edit", resolve(folder, file.name))
  const survivesEcho = inStyleOf(file.text, escapeReminderTags(file.text)) === file.text
  return mayEdit && survivesEcho
    ? ({ ...file, path: change.path, version: change.before } satisfies Dictation)
    : undefined
})

/** Writes the reply's file, unless someone else has changed it meanwhile. */
export const writeDictated = Effect.fnUntraced(function* ({ path, version, text }: Dictation, reply: string) {
  const dictated = fileIn(reply, text)
  if (dictated === undefined) return
  const after = yield* (yield* Workspace).checkpoints.write(dictated, version)
  yield* Effect.andThen(takeStock(), move([{ path, before: version, after }]))
})

/** Returns the new text, if the reply is one fenced block and nothing else. Other words could qualify the block. */
export function fileIn(reply: string, old: string): string | undefined {
  const block = ONLY_A_BLOCK.exec(reply.trim().replaceAll("\r\n", "\n"))?.[2]
  return block === undefined || leavesLinesOut(old, block) ? undefined : inStyleOf(old, block)
}

/** Models shorten a file by "… as before". So wherever old lines are gone, at least as many new ones must stand. */
function leavesLinesOut(old: string, text: string): boolean {
  const linesOf = (whole: string): Array<string> => whole.split("\n").flatMap((line) => line.trim() || [])
  const parts = diffArrays(linesOf(old), linesOf(text))
  return parts.some(
    ({ removed, count }, at) => removed && !(parts[at + 1]?.added && (parts[at + 1]?.count ?? 0) >= count),
  )
}

/** Gives the text the old one's byte order mark and line endings. */
function inStyleOf(old: string, text: string): string {
  const mark = old.startsWith("\uFEFF") ? "\uFEFF" : ""
  return mark + text.replace(/^\uFEFF/, "").replace(/\r?\n/g, old.includes("\r\n") ? "\r\n" : "\n")
}
