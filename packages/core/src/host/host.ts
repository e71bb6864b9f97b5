// What core needs from a host, and the host-neutral shapes in which it gets it.
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Options } from "../options.ts"
import type { StoredCall } from "../storage/snapshot.ts"
import type { ToolName } from "../text/tools.ts"
import type { View } from "./view.ts"

/** A call to the host failed, or was not answered in time. */
export class HostError extends Schema.TaggedError<HostError>()("HostError", {
  message: Schema.String,
  cause: Schema.optional(Schema.Defect()),
}) {}

/** A message of the request that is about to be sent. An assistant message includes its tool results. */
export interface Message {
  readonly id: string
  readonly role: "user" | "assistant"
  /** A user message that the user did not write, such as a summary or a continuation. */
  readonly automatic?: boolean
  readonly hasTodoCall?: boolean
  /** It calls one of the host's tools for editing files. */
  readonly hasEdit?: boolean
  /** It holds text or a tool call, not reasoning alone. */
  readonly acted?: boolean
  readonly hasReasoning?: boolean
  /** It has a tool result that text can be appended to. */
  readonly hasResults?: boolean
  /** The background subagent whose result it delivers. */
  readonly returnedSubagent?: string | undefined
}

/** The position of the last assistant message, or -1. */
export function lastReply(messages: ReadonlyArray<Message>): number {
  return messages.findLastIndex((message) => message.role === "assistant")
}

export interface Step {
  readonly session: string
  /** Only a `step` is part of the conversation. The others are side requests that share its prefix. */
  readonly purpose: "step" | "compaction" | "other"
  /** The agent only plans, and may change nothing. */
  readonly planning: boolean
  readonly messages: ReadonlyArray<Message>
  /** Those of our tools that the host's permissions allow this agent to use. */
  readonly tools: ReadonlyArray<ToolName>
  /** Whether the provider has reported cache reads or writes. */
  readonly cached: Effect.Effect<boolean, HostError>
  /** The size of the messages that follow the given one. */
  bytesAfter(message: string): number
}

/** Text to add to a user message, or to an assistant message's last tool result, in this request only. */
export interface Part {
  readonly message: string
  readonly text: string
}

/** The text to add to each message, by the message's id. */
export type Additions = ReadonlyMap<string, string>

/**
 * Text that ends with a blank line goes before the user's words, and any other text after them. The place is thus part
 * of the stored text, and a later request puts it in the same place.
 */
export const asPreface = (text: string): string => `${text}\n\n`
export const isPreface = (text: string): boolean => text.endsWith("\n\n")

/** A message of the host's stored transcript. */
export interface StoredMessage {
  readonly id: string
  readonly time: number
  /** `summary` stands for the conversation before it, which the host no longer shows. */
  readonly role: "user" | "assistant" | "summary"
  readonly finished: boolean
  /** Its successful todo calls. */
  readonly calls: ReadonlyArray<StoredCall>
  /** Present on the model's replies. */
  readonly work?: Work | undefined
}

/** Oldest first, messages under a staged undo included. */
export type Transcript = ReadonlyArray<StoredMessage>

/** Returns the messages from the one with the id `from` on, or all of them if there is no such message. */
export function startingAt<A>(
  from: string | undefined,
  messages: ReadonlyArray<A>,
  idOf: (message: A) => string,
): ReadonlyArray<A> {
  const start = messages.findLastIndex((message) => idOf(message) === from)
  return messages.slice(Math.max(start, 0))
}

export type Surface = "interactive" | "headless"

export interface SessionInfo {
  readonly directory: string
  readonly parent: string | undefined
  /** The session that this one was forked from, and when. */
  readonly origin: { readonly session: string; readonly time: number } | undefined
  /** Whether a person is following the session, where the host can tell. */
  readonly attended: boolean | undefined
}

/** Reading or editing a file, by its absolute path. */
export interface FileAccess {
  readonly action: "read" | "edit"
  readonly path: string
  /** Set for the user's own action. Plan mode does not restrict the user, so the default agent's rules apply. */
  readonly byUser?: boolean
}

export type Verdict = "allow" | "ask" | "deny"

export class Host extends Context.Service<
  Host,
  {
    readonly options: Options
    /** The project's folder. */
    readonly directory: string
    /** The checklist that new sessions are linked to, if any. */
    readonly startingFile: string | undefined
    /** Returns the host's verdict on this access by the session's agent, without asking the user. */
    permission(session: string, access: FileAccess): Effect.Effect<Verdict, HostError>
    readSession(id: string): Effect.Effect<SessionInfo, HostError>
    /** If `from` names a message of the transcript, the result begins at that message. */
    readTranscript(id: string, from?: string): Effect.Effect<Transcript, HostError>
    /** Makes sure that forks of this session will name it as their origin. */
    markAsOrigin(id: string): Effect.Effect<void, HostError>
    /** Tells the user's interfaces of a changed list. */
    publish(id: string, view: View): void
    /** Shows the user a message, even if the same one was shown before. */
    notify(message: string): void
    /** Shows the user a fault. The same message is shown only once. */
    report(message: string): void
  }
>()("opencode-plugin-todo/Host") {}

/** `other` is a tool that we do not know, and that may have changed files. Tools that only read are left out. */
export type ActionKind = "command" | "edit" | "subagent" | "other"

export type Action = {
  /** The calls of one step run at the same time. One that has not ended has no end. */
  readonly start: number
  readonly end: number | undefined
} & (
  | { readonly kind: "command"; readonly command: string; readonly exit: number | null }
  /** `written` is the text that the edit put in. A failed edit lists no files, though it may have written some. */
  | { readonly kind: "edit"; readonly files: ReadonlyArray<string>; readonly written?: string | undefined }
  /** `child` is absent while the subagent runs in the background. */
  | { readonly kind: "subagent"; readonly title: string; readonly child: string | undefined }
  | { readonly kind: "other" | "todo" }
)

export interface Work {
  readonly ended: number | undefined
  /** In the order in which the model made the calls. */
  readonly actions: ReadonlyArray<Action>
  /** What the host's snapshots saw change. Empty where they are off. */
  readonly snapshotFiles: ReadonlyArray<string>
}

/** Every file that the reply is known to have changed. */
export function changedFiles({ actions, snapshotFiles }: Work): ReadonlyArray<string> {
  return [...new Set([...editedFiles(actions), ...snapshotFiles])]
}

export function editedFiles(actions: ReadonlyArray<Action>): ReadonlyArray<string> {
  return actions.flatMap((action) => (action.kind === "edit" ? action.files : []))
}
