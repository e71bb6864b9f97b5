// OpenCode 1's hooks, each passed on to the moment of the loop that it stands for.
import type { Hooks, PluginInput, ToolContext, ToolDefinition, ToolResult } from "@opencode-ai/plugin"
import type { Config, Event, Part, UserMessage } from "@opencode-ai/sdk/v2"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { Decoded } from "#core/options"
import { isToolName } from "#core/todo/item"
import { oneLine } from "#core/todo/plain"
import { definitions } from "#core/todo/tools"
import { connect, type Loop } from "../edge.ts"
import { Activity } from "./activity.ts"
import { unseal } from "./channel.ts"
import { adapter, claimant, send } from "./host.ts"
import type { HostMessage } from "./messages.ts"
import { grant } from "./permissions.ts"
import { Requests } from "./request.ts"
import { Standby } from "./standby.ts"

export function hooks(input: PluginInput, decoded: Decoded): Hooks {
  const { client } = input
  const { options } = decoded
  const edge = connect(decoded, adapter(input))
  const activity = new Activity()
  const standby = new Standby(client)
  const requests = new Requests(client, standby)

  const endOfStep = Effect.fnUntraced(function* (loop: Loop, session: string, message: string) {
    const reply = activity.reply(session)
    if (reply?.id !== message || reply.called || !standby.holds(session)) return
    if (yield* loop.onIdle(session, { reply: reply.text, waiting: activity.hasBackground(session) }))
      standby.release(session, message)
  })

  const onEvent = (event: Event): Promise<void> | undefined => {
    activity.observe(event)
    const { type, properties } = event
    if (type === "session.idle") standby.abandon(properties.sessionID)
    if (type === "session.created" && claimant(properties.info))
      return edge.hook((loop) => loop.onFork(properties.info.id))
    if (type === "session.deleted") return edge.hook((loop) => loop.onDelete(properties.info.id))
    // An overflow is no failure: the host compacts and goes on.
    if (type === "session.error" && properties.error?.name !== "ContextOverflowError")
      return edge.hook((loop) => loop.onHalt(properties.sessionID ?? ""))
    if (type === "message.updated" && properties.info.role === "assistant") requests.replyStarted(properties.sessionID)
    if (
      type === "message.part.updated" &&
      properties.part.type === "step-finish" &&
      ["stop", "length"].includes(properties.part.reason)
    )
      return edge.hook((loop) => endOfStep(loop, properties.part.sessionID, properties.part.messageID))
    if (type !== "tui.command.execute") return undefined
    return edge.hook(() =>
      Effect.promise(async () => {
        const envelope = unseal(properties.command)
        if (envelope && "question" in envelope)
          send(client, { id: envelope.id, answer: await edge.answer(envelope.question) })
      }),
    )
  }

  const todo = {
    description: definitions.todo.description,
    // Plain JSON Schema, unlike Zod, is not validated by the host.
    args: definitions.todo.schema.properties as ToolDefinition["args"],
    execute: async (_: unknown, { sessionID, callID = "" }: ToolContext & { callID?: string }): Promise<ToolResult> =>
      edge.take(sessionID, callID) ?? "",
  }

  return {
    tool: options.tools.includes("todo") ? { todo } : {},
    dispose: edge.close,
    event: async ({ event }) => onEvent(event as Event),
    config: (config) => edge.hook(() => Effect.sync(() => grant(config as Config, options.tools))),

    "chat.message": ({ sessionID }, output) => {
      const parts = output.parts as Array<Part>
      edge.reportOptions()
      const parked = standby.park(output.message as UserMessage, parts)
      if (parked || parts.every((part) => part.type === "text" && part.synthetic)) return parked ?? Promise.resolve()
      standby.abandon(sessionID)
      return edge.hook((loop) => loop.onPrompt(sessionID))
    },
    "experimental.session.compacting": async ({ sessionID }) => requests.expectCompaction(sessionID),
    "experimental.chat.messages.transform": (_, { messages }) =>
      edge.hook((loop) => requests.messages(loop, messages as Array<HostMessage>)),
    "experimental.chat.system.transform": async ({ sessionID = "" }, { system }) => requests.system(sessionID, system),

    "tool.definition": async ({ toolID }, output) => {
      if (isToolName(toolID))
        Object.assign(output, { description: definitions[toolID].description, jsonSchema: definitions[toolID].schema })
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, output) => {
      if (!isToolName(tool)) return
      // The host runs its own `todowrite` on the very value that it was sent, so only an object can be repaired.
      const input = tool === "todo" || Predicate.isObject(output.args) ? output.args : null
      const applied = await edge.apply(callID, {
        session: sessionID,
        message: activity.reply(sessionID)?.id ?? "",
        tool,
        input,
      })
      if (!applied || tool !== "todowrite") return
      await activity.inputSaved(sessionID, callID)
      output.args.todos = applied.list.map((item) => ({
        priority: "medium",
        ...item,
        content: oneLine(item.content),
      }))
    },
    "tool.execute.after": async ({ tool, sessionID, callID }, output) => {
      const result = tool === "todowrite" && edge.take(sessionID, callID)
      if (result) Object.assign(output, { output: result.output, metadata: { ...output.metadata, ...result.metadata } })
      if (tool !== "task" || !output?.metadata?.sessionId || output.metadata.background) return
      const open = await edge.run((loop) => loop.afterSubagent(output.metadata.sessionId))
      if (open) output.output += `\n\n${open}`
    },
  }
}
