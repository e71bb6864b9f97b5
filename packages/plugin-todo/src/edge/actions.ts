// Reads the calls to the hosts' own tools: what kind of work each is, what the model typed, and what came of it.
import { resolve } from "node:path"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { TypedInput } from "#core/checks/runs"
import type { Action, ActionKind } from "#core/host/host"
import { same } from "#core/list/same"
import { expandHome, samePath } from "#core/paths"
import { Recent } from "#core/recent"
import { isToolName } from "#core/text/tools"
import { TOOLS } from "../profiles.ts"

/** Returns undefined for a tool that changes no file. */
export function actionKindOf(tool: string): ActionKind | undefined {
  if (isToolName(tool) || TOOLS.readOnly.includes(tool) || TOOLS.readOnlyInKilo.includes(tool)) return undefined
  return (["command", "edit", "subagent"] as const).find((kind) => TOOLS[kind].includes(tool)) ?? "other"
}

export interface ToolCall extends Pick<Action, "start" | "end"> {
  readonly tool: string
  /** Whether it is a successful call to one of our todo tools. */
  readonly isTodo: boolean
  readonly failed: boolean
  readonly input: unknown
  readonly metadata: unknown
}

const text = Schema.optional(Schema.String)
const decodeInput = Schema.decodeUnknownOption(
  Schema.Struct({
    command: text,
    workdir: Schema.optional(Schema.NullOr(Schema.String)),
    description: text,
    path: text,
    filePath: text,
    content: text,
    newString: text,
    patchText: text,
  }),
)
const decodeMetadata = Schema.decodeUnknownOption(
  Schema.Struct({
    exit: Schema.optional(Schema.NullOr(Schema.Int)),
    files: Schema.optional(Schema.Array(Schema.Struct({ file: text, filePath: text }))),
    sessionId: text,
    sessionID: text,
    status: text,
    background: Schema.optional(Schema.Boolean),
  }),
)

export function typedIn(input: unknown): TypedInput {
  const { command, workdir, filePath, path } = Option.getOrUndefined(decodeInput(input)) ?? {}
  return { command, workdir, file: filePath ?? path }
}

const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+?)\s*$/gm

/** Returns the files that a call to an edit tool is about to change. */
export function filesToEdit(input: unknown, directory: string): ReadonlyArray<string> {
  const patch = Predicate.hasProperty(input, "patchText") ? `${input.patchText}` : ""
  const patched = [...patch.matchAll(PATCHED_FILE)].map(([, path]) => path)
  return [typedIn(input).file, ...patched].flatMap((path) => (path ? resolve(directory, expandHome(path)) : []))
}

export function exitCodeIn(metadata: unknown): number | undefined {
  return Option.getOrUndefined(decodeMetadata(metadata))?.exit ?? undefined
}

export function toActions(
  { tool, isTodo, failed, start, end, ...call }: ToolCall,
  directory: string,
): ReadonlyArray<Action> {
  const kind = isTodo ? "todo" : actionKindOf(tool)
  if (!kind) return []
  if (kind === "todo" || kind === "other") return [{ kind, start, end }]
  const input = Option.getOrUndefined(decodeInput(call.input))
  const metadata = Option.getOrUndefined(decodeMetadata(call.metadata ?? {}))
  switch (kind) {
    case "command": {
      // The record shows the folder as part of the command.
      const elsewhere = input?.workdir && !samePath(resolve(directory, input.workdir), directory)
      const command = `${elsewhere ? `cd ${input.workdir} && ` : ""}${input?.command?.trim() ?? ""}`
      return [{ kind, start, end, command, exit: failed ? null : (metadata?.exit ?? null) }]
    }
    case "edit": {
      const named = [input?.filePath, input?.path, ...(metadata?.files ?? []).map((file) => file.filePath ?? file.file)]
      const files = named.flatMap((path) => (path ? [resolve(directory, path)] : []))
      if (failed) return [{ kind, start, end, files: [] }]
      const written = input?.newString ?? input?.content ?? input?.patchText
      return files.length > 0 ? [{ kind, start, end, files, written }] : [{ kind: "other", start, end }]
    }
    case "subagent": {
      const isRunning = metadata?.background || metadata?.status === "running"
      const child = isRunning ? undefined : (metadata?.sessionId ?? metadata?.sessionID)
      return [{ kind, start, end, title: input?.description ?? "Subagent", child }]
    }
  }
}

/**
 * Another plugin may rewrite a command before our hook sees it. Both hosts also announce each call in an event, which
 * usually still has the command as the model typed it.
 */
export class AnnouncedCommands {
  /** Some providers give several calls one id. An id that is ambiguous, or was already taken, maps to undefined. */
  private readonly inputs = new Recent<unknown>(32)

  note(message: string, id: string, input: unknown): void {
    if (!typedIn(input).command) return
    const key = `${message} ${id}`
    // The host may announce one call several times.
    const isAmbiguous = this.inputs.has(key) && !same(this.inputs.get(key), input)
    this.inputs.set(key, isAmbiguous ? undefined : input)
  }

  /** Returns the call's input as the model typed it, if that is known. */
  take(message: string, id: string): unknown {
    const key = `${message} ${id}`
    const input = this.inputs.get(key)
    this.inputs.set(key, undefined)
    return input
  }
}
