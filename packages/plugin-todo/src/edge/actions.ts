// Translates calls to the hosts' own tools into core's actions. No tool name means two things, so all hosts share one
// table.
import { resolve } from "node:path"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import type { TypedInput } from "#core/checks/runs"
import type { Action, ActionKind } from "#core/host/host"
import { samePath } from "#core/paths"
import { isToolName } from "#core/text/tools"
import { PROFILES } from "../profiles.ts"

const KINDS = new Map(
  PROFILES.flatMap(({ tools }) =>
    Struct.keys(tools).flatMap((kind) => tools[kind].map((tool) => [tool, kind] as const)),
  ),
)

/** Returns undefined for a tool that changes no file. */
export function actionKindOf(tool: string): ActionKind | undefined {
  const kind = KINDS.get(tool) ?? "other"
  return kind === "readOnly" || isToolName(tool) ? undefined : kind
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
