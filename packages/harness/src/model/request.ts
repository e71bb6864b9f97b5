// A recorded request, flattened to the same blocks whichever protocol carried it.
import * as Predicate from "effect/Predicate"

export const PROTOCOLS = ["chat", "anthropic", "responses"] as const
export type Protocol = (typeof PROTOCOLS)[number]

export interface Block {
  readonly role: "tools" | "system" | "user" | "assistant" | "tool"
  /** What the block says, for reading. */
  readonly text: string
  /** The block as it was sent, cache markers aside, for comparing. */
  readonly exact: string
  /** Whether the host put a cache breakpoint here. */
  readonly breakpoint: boolean
}

export interface Recorded {
  readonly protocol: Protocol
  readonly session: string
  readonly parent: string | undefined
  readonly kind: "step" | "title" | "compaction"
  readonly tools: ReadonlyArray<string>
  /** Tools, system prompt and messages, in the order that a prompt cache reads them. */
  readonly blocks: ReadonlyArray<Block>
  readonly body: Body
  /** When it arrived. */
  readonly time: number
}

interface Item {
  readonly role?: string
  readonly type?: string
  readonly name?: string
  readonly text?: string
  readonly content?: Content
  readonly output?: Content
  readonly tool_calls?: ReadonlyArray<Item>
  readonly function?: Item
  readonly cache_control?: unknown
}
type Content = string | ReadonlyArray<Item> | null | undefined

export interface Body {
  readonly tools?: ReadonlyArray<Item>
  readonly system?: Content
  readonly instructions?: string
  readonly messages?: ReadonlyArray<Item>
  readonly input?: ReadonlyArray<Item>
}

export function record(protocol: Protocol, headers: Headers, body: Body, time = performance.now()): Recorded {
  const tools = body.tools ?? []
  const blocks = [
    ...tools.map((tool) => block("tools", tool)),
    ...items(body.system ?? body.instructions).map((item) => block("system", item)),
    ...(body.messages ?? body.input ?? []).flatMap(flatten),
  ]
  return {
    protocol,
    // Hosts before 1.19 have only the shorter names.
    session: headers.get("x-opencode-session-id") ?? headers.get("x-session-id") ?? "",
    parent: headers.get("x-opencode-parent-session-id") ?? headers.get("x-parent-session-id") ?? undefined,
    kind: kindOf(blocks),
    tools: tools.map((tool) => tool.function?.name ?? tool.name ?? ""),
    blocks,
    body,
    time,
  }
}

/** Every todo reminder in a request, oldest first. */
export function reminders(request: Recorded): ReadonlyArray<string> {
  return request.blocks
    .filter((block) => block.role === "user" || block.role === "tool")
    .flatMap((block) => block.text.match(/<system-reminder source="todo">.*?<\/system-reminder>/gs) ?? [])
}

export function textOf(request: Recorded, role: Block["role"]): ReadonlyArray<string> {
  return request.blocks.filter((block) => block.role === role).map((block) => block.text)
}

function flatten(message: Item): ReadonlyArray<Block> {
  if (message.role === "tool" || message.type === "function_call_output") return [block("tool", message)]
  if (message.role === undefined) return [block("assistant", message)]
  const role = message.role === "user" || message.role === "assistant" ? message.role : "system"
  return [...items(message.content), ...(message.tool_calls ?? [])].map((item) =>
    block(item.type === "tool_result" ? "tool" : role, item),
  )
}

function items(content: Content): ReadonlyArray<Item> {
  if (!content) return []
  return Predicate.isString(content) ? [{ type: "text", text: content }] : content
}

function block(role: Block["role"], item: Item): Block {
  const sent = JSON.stringify(item, (key, value) => (key === "cache_control" ? undefined : value))
  const inner = role === "tool" ? items(item.content ?? item.output).map((part) => part.text ?? `[${part.type}]`) : []
  return {
    role,
    text: item.text ?? (role === "tool" ? inner.join("\n") : sent),
    exact: `${role} ${sent}`,
    breakpoint: item.cache_control !== undefined,
  }
}

// Neither host labels its side requests, so they are told by what they ask for.
function kindOf(blocks: ReadonlyArray<Block>): Recorded["kind"] {
  const last = blocks.at(-1)
  if (last?.role === "user" && /<template>\s*## Objective/.test(last.text)) return "compaction"
  const first = blocks[0]
  return first?.role === "system" && /\btitle\b/i.test(first.text.slice(0, 400)) ? "title" : "step"
}
