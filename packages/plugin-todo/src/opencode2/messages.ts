// OpenCode 2's messages, to core's shapes and back.
import { resolve } from "node:path"
import type { Plugin } from "@opencode/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"
import * as Predicate from "effect/Predicate"
import { type Additions, isPreface, type Message, type StoredMessage, type Work } from "#core/host/host"
import { isOurMetadata } from "#core/storage/snapshot"
import { toActions } from "../edge/actions.ts"
import type { Project } from "../edge/file-permissions.ts"
import { TOOLS } from "../profiles.ts"

type HostMessage = SessionContext["messages"][number]
type Content = HostMessage["content"][number]
type ToolResult = Extract<Content, { type: "tool-result" }>
type Stored = Awaited<ReturnType<Plugin.Context["session"]["context"]>>[number]
type Reply = Extract<Stored, { type: "assistant" }>

/**
 * Tool results have no id, and count as part of the reply before them. Any other message without an id is not stored by
 * the host, and is left out.
 */
export function toMessages(
  messages: ReadonlyArray<HostMessage>,
  isOurs: (tool: string) => boolean,
): ReadonlyArray<Message> {
  const neutral: Array<Message> = []
  let reply: { -readonly [Key in keyof Message]: Message[Key] } | undefined
  // This runs for every message at every step, so the content is walked once.
  for (const message of messages) {
    const { id, role, content } = message
    if (role !== "tool") reply = undefined
    if (id && role === "user")
      neutral.push({ id, role, automatic: isAutomatic(message), returnedSubagent: returnedBy(content[0]) })
    if (id && role === "assistant") {
      reply = { id, role, hasTodoCall: false, hasEdit: false, acted: false, hasReasoning: false, hasResults: false }
      neutral.push(reply)
    }
    if (!reply) continue
    if (role === "tool") reply.hasResults = true
    for (const part of content) {
      if (part.type === "tool-call") reply.hasEdit ||= TOOLS.edit.includes(part.name)
      if (part.type === "reasoning") reply.hasReasoning = true
      else if (role === "tool") reply.hasTodoCall ||= isSuccess(part) && isOurs(part.name)
      else reply.acted ||= part.type === "tool-call" || (part.type === "text" && part.text.trim() !== "")
    }
  }
  return neutral
}

export function toStored(message: Stored, project: Project): ReadonlyArray<StoredMessage> {
  const stored = { id: message.id, time: message.time.created, finished: true, calls: [] }
  if (message.type === "idle" || message.type === "system") return []
  if (message.type === "compaction") return message.status === "completed" ? [{ ...stored, role: "summary" }] : []
  if (message.type !== "assistant") return [{ ...stored, role: "user" }]
  const calls = message.content.flatMap((part) =>
    part.type === "tool" && part.state.status === "completed" && isTodoCall(part)
      ? [{ tool: part.name, input: part.state.input, metadata: part.state.metadata }]
      : [],
  )
  const finished = message.time.completed !== undefined
  return [{ ...stored, role: "assistant", finished, calls, work: workOf(message, project) }]
}

function workOf({ time, content, snapshot }: Reply, { directory, root }: Project): Work {
  const actions = content.flatMap((part) => {
    if (part.type !== "tool" || part.state.status === "streaming") return []
    const { name: tool, state } = part
    const facts = { tool, input: state.input, metadata: state.metadata, end: part.time.completed }
    const start = part.time.ran ?? part.time.created
    return toActions({ ...facts, start, isTodo: isTodoCall(part), failed: state.status === "error" }, directory)
  })
  return { ended: time.completed, actions, snapshotFiles: snapshot?.files?.map((file) => resolve(root, file)) ?? [] }
}

function isTodoCall({ name, state }: Extract<Reply["content"][number], { type: "tool" }>): boolean {
  return state.status === "completed" && (name === "todowrite" || isOurMetadata(state.metadata))
}

export function bytesAfter(messages: ReadonlyArray<HostMessage>, id: string): number {
  const later = messages.slice(messages.findLastIndex((message) => message.id === id) + 1)
  return Buffer.byteLength(JSON.stringify(later.map((message) => message.content)))
}

export function attach(messages: Array<HostMessage>, additions: Additions): void {
  messages.forEach(({ id, role }, position) => {
    const addition = id && additions.get(id)
    if (!addition) return
    const target = role === "user" ? position : lastResult(messages, position)
    const message = messages[target] as HostMessage
    const content = withText(message.content, addition)
    messages[target] = Object.assign(Object.create(Object.getPrototypeOf(message)), message, { content })
  })
}

function withText(content: ReadonlyArray<Content>, addition: string): ReadonlyArray<Content> {
  if (isPreface(addition)) return [{ type: "text", text: addition }, ...content]
  // The line breaks are ours to add: some protocols join text parts with nothing between them.
  const text = `\n\n${addition}`
  const last = content.at(-1)
  if (last?.type !== "tool-result") return [...content, { type: "text", text }]
  return content.with(-1, { ...last, result: extended(last.result, text) })
}

/** The host gives every prompt metadata, if only an empty object, and a synthetic message none. */
function isAutomatic({ metadata, content: [first] }: HostMessage): boolean {
  return metadata === undefined || (first?.type === "text" && first.text.startsWith("<conversation-checkpoint>"))
}

function isSuccess(part: Content): part is ToolResult {
  return part.type === "tool-result" && part.result.type !== "error"
}

function lastResult(messages: ReadonlyArray<HostMessage>, reply: number): number {
  let last = reply
  while (messages[last + 1]?.role === "tool") last++
  return last
}

function extended(result: ToolResult["result"], text: string): ToolResult["result"] {
  if (result.type === "content") return { ...result, value: [...result.value, { type: "text", text }] }
  const value = (Predicate.isString(result.value) ? result.value : JSON.stringify(result.value)) + text
  return { type: result.type === "error" ? "error" : "text", value }
}

function returnedBy(first: Content | undefined): string | undefined {
  return first?.type === "text" ? /^<subagent sessionID="(\w+)" state="completed"/.exec(first.text)?.[1] : undefined
}
