// OpenCode 2's messages, to core's shapes and back.
import type { Plugin } from "@opencode/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"
import * as Predicate from "effect/Predicate"
import type { Message, Part, Past } from "#core/session/host"
import { isToolName } from "#core/todo/item"

type HostMessage = SessionContext["messages"][number]
type Content = HostMessage["content"][number]
type ToolResult = Extract<Content, { type: "tool-result" }>
type Stored = Awaited<ReturnType<Plugin.Context["session"]["context"]>>[number]

/** Tool results have no id, and count as part of the reply before them. What else has none is not stored, and is left out. */
export function toMessages(messages: ReadonlyArray<HostMessage>): ReadonlyArray<Message> {
  return messages.flatMap(({ id, role, content }, position): ReadonlyArray<Message> => {
    if (id && role === "user") return [{ id, role, returned: returnedBy(content[0]) }]
    if (!id || role !== "assistant") return []
    const results = messages
      .slice(position + 1, lastResult(messages, position) + 1)
      .flatMap((message): ReadonlyArray<Content> => message.content)
    return [
      {
        id,
        role,
        todo: results.some(
          (part) => part.type === "tool-result" && isToolName(part.name) && part.result.type !== "error",
        ),
        acted: content.some((part) => part.type === "tool-call" || (part.type === "text" && part.text.trim() !== "")),
        reasoning: content.some((part) => part.type === "reasoning"),
        results: results.length > 0,
      },
    ]
  })
}

export function toPast(message: Stored): ReadonlyArray<Past> {
  const past = { id: message.id, time: message.time.created, finished: true, calls: [] }
  if (message.type === "idle" || message.type === "system") return []
  if (message.type === "compaction") return message.status === "completed" ? [{ ...past, role: "summary" }] : []
  if (message.type !== "assistant") return [{ ...past, role: "user" }]
  const calls = message.content.flatMap((part) =>
    part.type === "tool" && part.state.status === "completed" && isToolName(part.name)
      ? [{ tool: part.name, input: part.state.input, metadata: part.state.metadata }]
      : [],
  )
  return [{ ...past, role: "assistant", finished: message.time.completed !== undefined, calls }]
}

export function attach(messages: Array<HostMessage>, parts: ReadonlyArray<Part>): void {
  const byMessage = Map.groupBy(parts, (part) => part.message)
  for (const [position, { id, role }] of messages.entries()) {
    // The line breaks are ours to add: some protocols join text parts with nothing between them.
    const text = byMessage
      .get(id ?? "")
      ?.map((part) => `\n\n${part.text}`)
      .join("")
    if (text === undefined) continue
    const target = role === "user" ? position : lastResult(messages, position)
    const message = messages[target] as HostMessage
    const own: ReadonlyArray<Content> = message.content
    const last = own.at(-1)
    const content =
      last?.type === "tool-result"
        ? own.with(-1, { ...last, result: extended(last.result, text) })
        : [...own, { type: "text", text }]
    messages[target] = Object.assign(Object.create(Object.getPrototypeOf(message)), message, { content })
  }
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
