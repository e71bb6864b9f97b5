// What core needs from a host, and the host-neutral shapes in which it gets it.
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Options } from "../options.ts"
import type { List, ToolName } from "../todo/item.ts"
import type { StoredCall } from "../todo/snapshot.ts"

/** A message of the request that is about to be sent. An assistant message includes its tool results. */
export interface Message {
  readonly id: string
  readonly role: "user" | "assistant"
  /** It holds a successful todo call. */
  readonly todo?: boolean
  /** It holds text or a tool call, not reasoning alone. */
  readonly acted?: boolean
  readonly reasoning?: boolean
  /** It has a tool result that text can be appended to. */
  readonly results?: boolean
  /** It delivers the result of this background subagent. */
  readonly returned?: string | undefined
}

/** The position of the last assistant message, or -1. */
export function lastReply(messages: ReadonlyArray<Message>): number {
  return messages.findLastIndex((message) => message.role === "assistant")
}

export interface Step {
  readonly session: string
  readonly agent: string
  /** A side request, such as compaction, shares the conversation's prefix but is not one of its steps. */
  readonly side: boolean
  readonly messages: ReadonlyArray<Message>
  /** The todo tools that the host's permissions leave to the agent. */
  readonly tools: ReadonlyArray<ToolName>
  /** Whether the provider has reported cache reads or writes. */
  readonly cached: Effect.Effect<boolean>
  /** The size of the messages that follow the given one. */
  bytesAfter(message: string): number
}

/** Text to append to a user message, or to an assistant message's last tool result, in this request only. */
export interface Part {
  readonly message: string
  readonly text: string
}

/** All the text for each message. */
export type Additions = ReadonlyMap<string, string>

/** A message of the stored transcript. */
export interface Past {
  readonly id: string
  readonly time: number
  /** `summary` stands for the conversation before it, which the host no longer shows. */
  readonly role: "user" | "assistant" | "summary"
  readonly finished: boolean
  readonly calls: ReadonlyArray<StoredCall>
}

export interface SessionInfo {
  readonly parent: string | undefined
  /** The session that this one was forked from, and when. */
  readonly origin: { readonly session: string; readonly time: number } | undefined
  /** Whether a person is following the session, where the host can tell. */
  readonly attended: boolean | undefined
}

export class Host extends Context.Service<
  Host,
  {
    readonly options: Options
    /** Names this host installation and project, among all that share the database. */
    readonly owner: string
    session(id: string): Effect.Effect<SessionInfo>
    /** Oldest first, messages under a staged undo included. */
    history(id: string): Effect.Effect<ReadonlyArray<Past>>
    /** Makes sure that forks of this session will name it as their origin. */
    claim(id: string): Effect.Effect<void>
    /** Tells the user's interfaces of a changed list. */
    publish(id: string, list: List): Effect.Effect<void>
    /** Tells the user of a fault. */
    report(message: string): void
  }
>()("opencode-plugin-todo/Host") {}
