// One scripted reply, as the server-sent events of each protocol.
import type { Protocol } from "./request.ts"

export interface Turn {
  readonly id: string
  readonly text: string | undefined
  readonly reasoning: string | undefined
  readonly signature: string
  readonly calls: ReadonlyArray<{ readonly id: string; readonly name: string; readonly json: string }>
  readonly usage: { readonly input: number; readonly output: number; readonly cached: number }
}

type Event = Record<string, unknown>

export function stream(protocol: Protocol, turn: Turn): string {
  if (protocol === "chat")
    return `${chat(turn)
      .map((event) => `data: ${JSON.stringify(event)}\n\n`)
      .join("")}data: [DONE]\n\n`
  const events = protocol === "anthropic" ? anthropic(turn) : responses(turn)
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("")
}

function chat({ id, text, reasoning, calls, usage }: Turn): ReadonlyArray<Event> {
  const chunk = (delta: Event, finish_reason: string | null = null): Event => ({
    id,
    object: "chat.completion.chunk",
    created: 1,
    model: "m",
    choices: [{ index: 0, delta, finish_reason }],
  })
  return [
    chunk({ role: "assistant" }),
    ...(reasoning ? [chunk({ reasoning_content: reasoning })] : []),
    ...(text ? [chunk({ content: text })] : []),
    ...calls.map((call, index) =>
      chunk({
        tool_calls: [{ index, id: call.id, type: "function", function: { name: call.name, arguments: call.json } }],
      }),
    ),
    {
      ...chunk({}, calls.length > 0 ? "tool_calls" : "stop"),
      usage: {
        prompt_tokens: usage.input + usage.cached,
        completion_tokens: usage.output,
        prompt_tokens_details: { cached_tokens: usage.cached },
      },
    },
  ]
}

function anthropic({ id, text, reasoning, signature, calls, usage }: Turn): ReadonlyArray<Event> {
  const blocks: Array<readonly [Event, ...Event[]]> = []
  if (reasoning)
    blocks.push([
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking: reasoning },
      { type: "signature_delta", signature },
    ])
  if (text)
    blocks.push([
      { type: "text", text: "" },
      { type: "text_delta", text },
    ])
  for (const call of calls)
    blocks.push([
      { type: "tool_use", id: call.id, name: call.name, input: {} },
      { type: "input_json_delta", partial_json: call.json },
    ])
  const tokens = { input_tokens: usage.input, output_tokens: usage.output, cache_read_input_tokens: usage.cached }
  return [
    {
      type: "message_start",
      message: { id, type: "message", role: "assistant", model: "m", content: [], usage: tokens },
    },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage: tokens },
    { type: "message_stop" },
  ]
}

function responses({ id, text, calls, usage }: Turn): ReadonlyArray<Event> {
  const outputs: Array<{ readonly item: Event; readonly delta: Event }> = calls.map((call, index) => ({
    item: { type: "function_call", id: `fc_${id}_${index}`, call_id: call.id, name: call.name, arguments: call.json },
    delta: { type: "response.function_call_arguments.delta", delta: call.json },
  }))
  if (text)
    outputs.unshift({
      item: {
        type: "message",
        id: `msg_${id}`,
        role: "assistant",
        content: [{ type: "output_text", text, annotations: [] }],
      },
      delta: { type: "response.output_text.delta", content_index: 0, delta: text },
    })
  const response = { id, created_at: 1, model: "m" }
  return [
    { type: "response.created", response },
    ...outputs.flatMap(({ item, delta }, output_index) => [
      { type: "response.output_item.added", output_index, item: { ...item, content: [], arguments: "" } },
      { ...delta, output_index, item_id: item.id },
      { type: "response.output_item.done", output_index, item: { ...item, status: "completed" } },
    ]),
    {
      type: "response.completed",
      response: {
        ...response,
        usage: {
          input_tokens: usage.input + usage.cached,
          output_tokens: usage.output,
          input_tokens_details: { cached_tokens: usage.cached },
        },
      },
    },
  ]
}
