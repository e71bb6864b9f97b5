// Generated messages of each host's own shape, for measuring the adapters outside a host.
import type { Additions, Message, Transcript } from "#core/host/host"
import { isToolName } from "#core/text/tools"
import * as OpenCode1 from "#plugin/opencode1/messages"
import * as OpenCode2 from "#plugin/opencode2/messages"
import type { Version } from "../host/sandbox.ts"

export interface Generated {
  readonly id: string
  /** As a request has it. */
  readonly sent: ReadonlyArray<unknown>
  /** The adapter's conversion of it, as the transcript has it. */
  toStored(directory: string): Transcript
}

export interface Shape {
  user(id: string, time: number): Generated
  reply(id: string, time: number, tool: "edit" | "todo"): Generated
  toMessages(messages: ReadonlyArray<unknown>): ReadonlyArray<Message>
  attach(messages: Array<unknown>, additions: Additions): void
}

const output = "export const value = 1\n".repeat(40)
const prompt = { type: "text", text: "Go on." }

function completed(tool: string, time: number): object {
  const metadata = tool === "todo" ? { todo: { version: 1 } } : {}
  return {
    status: "completed",
    input: { path: `src/${time % 50}.js` },
    output,
    metadata,
    time: { start: time, end: time },
  }
}

function first(id: string, info: object, parts: ReadonlyArray<object>): Generated {
  const message = { info: { id, ...info }, parts }
  return { id, sent: [message], toStored: (directory) => [OpenCode1.toStored(message as never, directory)] }
}

function second(id: string, stored: object, sent: ReadonlyArray<object>): Generated {
  return { id, sent, toStored: (root) => OpenCode2.toStored({ id, ...stored } as never, { directory: root, root }) }
}

export const SHAPES: Record<Version, Shape> = {
  1: {
    attach: OpenCode1.attach,
    toMessages: OpenCode1.toMessages,
    user: (id, created) => first(id, { role: "user", time: { created } }, [prompt]),
    reply: (id, created, tool) =>
      first(id, { role: "assistant", time: { created, completed: created } }, [
        { type: "step-start" },
        { type: "tool", tool, state: completed(tool, created) },
        { type: "step-finish" },
      ]),
  },
  2: {
    attach: OpenCode2.attach,
    toMessages: (messages: never) => OpenCode2.toMessages(messages, isToolName),
    user: (id, created) =>
      second(id, { type: "user", time: { created } }, [{ id, role: "user", metadata: {}, content: [prompt] }]),
    reply: (id, created, name) => {
      const time = { created, completed: created }
      return second(
        id,
        { type: "assistant", time, content: [{ type: "tool", name, time, state: completed(name, created) }] },
        [
          { id, role: "assistant", content: [{ type: "tool-call", name }] },
          { role: "tool", content: [{ type: "tool-result", name, result: { type: "text", value: output } }] },
        ],
      )
    },
  },
}
