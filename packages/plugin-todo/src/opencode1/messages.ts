// OpenCode 1's messages, to core's shapes and back.
import type { AssistantMessage, Message as Info, Part, ToolPart, ToolStateCompleted } from "@opencode-ai/sdk/v2"
import { type Additions, isPreface, type Message, type StoredMessage, type Work } from "#core/host/host"
import { isOurMetadata } from "#core/storage/snapshot"
import { AUTOMATIC } from "#core/text/reminders"
import { toActions } from "../edge/actions.ts"
import { TOOLS } from "../profiles.ts"

export interface HostMessage {
  readonly info: Info
  readonly parts: ReadonlyArray<Part>
}

/** We answer some calls to unknown tools, which the host stores as `invalid`. */
const MAY_BE_OURS = ["todo", "invalid"]

export function toMessages(messages: ReadonlyArray<HostMessage>): ReadonlyArray<Message> {
  return inOrderWritten(messages.filter(isSent)).map(toMessage)
}

/** After a compaction the host puts the summary before the messages that it kept. Another plugin may repeat an id. */
export function inOrderWritten(messages: ReadonlyArray<HostMessage>): ReadonlyArray<HostMessage> {
  const follows = ({ info }: HostMessage, at: number): boolean => {
    const before = messages[at - 1]?.info
    return !before || (before.id < info.id && before.time.created <= info.time.created)
  }
  if (messages.every(follows)) return messages
  const seen = new Set<string>()
  return messages
    .filter(({ info }) => !seen.has(info.id) && seen.add(info.id))
    .sort((a, b) => a.info.time.created - b.info.time.created)
}

/** This runs for every message at every step, so the parts are walked once. */
function toMessage({ info: { id, role }, parts }: HostMessage): Message {
  if (role === "user") return { id, role, automatic: !parts.some(isTyped), returnedSubagent: returnedBy(parts) }
  const message = { id, role, hasTodoCall: false, hasEdit: false, acted: false, hasReasoning: false, hasResults: false }
  for (const part of parts) {
    const { type } = part
    if (type === "reasoning") message.hasReasoning = true
    if (type === "text") message.acted ||= part.text.trim() !== ""
    if (type !== "tool") continue
    message.acted = true
    message.hasResults ||= isResult(part)
    message.hasTodoCall ||= isTodoCall(part)
    message.hasEdit ||= TOOLS.edit.includes(part.tool)
  }
  return message
}

export function toStored({ info, parts }: HostMessage, directory: string): StoredMessage {
  const calls = parts
    .filter(isTodoCall)
    .map(({ tool, state }) => ({ tool, input: state.input, metadata: state.metadata }))
  const finished = info.role === "user" || info.time.completed !== undefined
  const work = info.role === "assistant" && !info.summary ? workOf(info, parts, directory) : undefined
  return { id: info.id, time: info.time.created, role: info.role, finished, calls, work }
}

function workOf({ time }: AssistantMessage, parts: ReadonlyArray<Part>, directory: string): Work {
  const actions = parts.flatMap((part) => {
    if (part.type !== "tool" || part.state.status === "pending") return []
    const { tool, state } = part
    const end = "end" in state.time ? state.time.end : undefined
    const facts = { tool, input: state.input, metadata: state.metadata, start: state.time.start, end }
    return toActions({ ...facts, isTodo: isTodoCall(part), failed: state.status === "error" }, directory)
  })
  const snapshotFiles = parts.flatMap((part) => (part.type === "patch" ? part.files : []))
  return { ended: time.completed, actions, snapshotFiles }
}

export function usedCache({ info }: HostMessage): boolean {
  return info.role === "assistant" && info.tokens.cache.read + info.tokens.cache.write > 0
}

export function bytesAfter(messages: ReadonlyArray<HostMessage>, id: string): number {
  const later = messages.slice(messages.findLastIndex(({ info }) => info.id === id) + 1)
  return Buffer.byteLength(later.flatMap(({ parts }) => parts.map(sentText)).join(""))
}

function sentText(part: Part): string {
  if (part.type !== "tool") return part.type === "text" ? part.text : ""
  return JSON.stringify(part.state.input) + (part.state.status === "completed" ? part.state.output : "")
}

/** Messages are replaced, never edited: the title request reads the same objects. */
export function attach(messages: Array<HostMessage>, additions: Additions): void {
  // Another plugin may add a message under an id that is taken.
  const done = new Set<string>()
  messages.forEach(({ info, parts }, position) => {
    const text = additions.get(info.id)
    if (text === undefined || done.has(info.id)) return
    done.add(info.id)
    messages[position] = { info, parts: withText(info, parts, text) }
  })
}

/** The text goes at the end of the last tool result or, if there is none, into a part of its own. */
function withText({ id, sessionID }: Info, parts: ReadonlyArray<Part>, text: string): ReadonlyArray<Part> {
  const last = parts.findLast(isResult)
  if (last) return parts.map((part) => (part === last ? extended(last, `\n\n${text}`) : part))
  const own: Part = { id: `prt_todo_${id}`, sessionID, messageID: id, type: "text", text, synthetic: true }
  return isPreface(text) ? [own, ...parts] : [...parts, own]
}

/** The host leaves a failed reply out of the request, unless the user interrupted it part way. */
function isSent({ info, parts }: HostMessage): boolean {
  if (info.role === "user" || !info.error) return parts.length > 0
  return (
    info.error.name === "MessageAbortedError" &&
    parts.some((part) => part.type !== "step-start" && part.type !== "reasoning")
  )
}

function isTyped(part: Part): boolean {
  return part.type === "text" ? !part.synthetic && !part.text.startsWith(AUTOMATIC) : part.type !== "compaction"
}

function isResult(part: Part): part is ToolPart {
  return (
    part.type === "tool" &&
    !part.metadata?.providerExecuted &&
    (part.state.status === "completed" || part.state.status === "error")
  )
}

function extended(part: ToolPart, text: string): ToolPart {
  const { state } = part
  if (state.status === "completed") return { ...part, state: { ...state, output: state.output + text } }
  return state.status === "error" ? { ...part, state: { ...state, error: state.error + text } } : part
}

function isTodoCall(part: Part): part is ToolPart & { state: ToolStateCompleted } {
  if (part.type !== "tool" || part.state.status !== "completed") return false
  return part.tool === "todowrite" || (MAY_BE_OURS.includes(part.tool) && isOurMetadata(part.state.metadata))
}

function returnedBy([first]: ReadonlyArray<Part>): string | undefined {
  return first?.type === "text" && first.synthetic
    ? /^<task id="(\w+)" state="completed"/.exec(first.text)?.[1]
    : undefined
}
