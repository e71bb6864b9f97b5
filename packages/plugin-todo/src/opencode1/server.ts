// Connects OpenCode 1's hooks and events to `SessionRunLoop`.
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import type { Event, Part, UserMessage } from "@opencode-ai/sdk/v2"
import * as Effect from "effect/Effect"
import type { Decoded } from "#core/options"
import { answer } from "../edge/answer.ts"
import { Calls } from "../edge/calls.ts"
import { connect, type Edge, type Loop } from "../edge/edge.ts"
import { ID, unseal } from "../protocol.ts"
import { Activity } from "./activity.ts"
import { Dock } from "./dock.ts"
import { adapter, listShown, markedOrigin, send } from "./host.ts"
import { subcommand, thisHost, underTerminalInterface } from "./process.ts"
import { requestHooks } from "./request.ts"
import { Standby } from "./standby.ts"
import { createTools } from "./tools.ts"

export function hooks(input: PluginInput, decoded: Decoded): Hooks {
  const { client } = input
  const activity = new Activity()
  const dock = new Dock((session, undoneFrom) => edge.run(() => listShown(client, session, undoneFrom)))
  const edge: Edge = connect(decoded, adapter(input, activity, dock))
  const standby = new Standby(client)
  const calls = new Calls(edge)
  const tools = createTools(input, edge, calls, activity, dock)

  const endOfStep = Effect.fnUntraced(function* (loop: Loop, session: string, message: string) {
    const reply = activity.reply(session)
    if (reply?.id !== message || reply.calledTool || !standby.holds(session)) return
    const text = yield* loop.beforeIdle(session, { reply: reply.text, waiting: activity.hasBackground(session) })
    if (text) standby.release(session, message, text)
  })

  /** How the last session to go idle left its list, if unfinished. */
  let unfinished: string | undefined
  const dispose = async (): Promise<void> => {
    await dock.flush()
    await edge.close()
    if (unfinished && subcommand() === "run") console.error(`${ID}: ${unfinished}`)
  }

  let wasAsked = false
  const answerInterface = async (command: string): Promise<void> => {
    const envelope = unseal(command)
    if (!envelope || !("question" in envelope)) return
    wasAsked = true
    send(client, { id: envelope.id, answer: await answer(edge, envelope.question) })
  }

  const findProblems = async (): Promise<ReadonlyArray<string | false | undefined>> => {
    const { findInstallation, missingChecklist, overruledOptions } = await import("../install/listings.ts")
    const server = findInstallation(thisHost(), "server", input.directory)
    const lacksChecklist = decoded.options.hud && underTerminalInterface() && !wasAsked
    return [
      overruledOptions(server),
      lacksChecklist && missingChecklist(server, findInstallation(thisHost(), "terminal", input.directory)),
    ]
  }

  const mayHaveApp = subcommand() !== "run" && !underTerminalInterface()
  const onEvent = (event: Event): Promise<void> | undefined => {
    activity.observe(event)
    const { type, properties } = event
    switch (type) {
      case "session.idle":
        standby.abandon(properties.sessionID)
        return edge.hook((loop) =>
          Effect.map(loop.onIdle(properties.sessionID), (line) => {
            unfinished = line
          }),
        )
      case "session.created":
        return markedOrigin(properties.info) ? edge.hook((loop) => loop.onFork(properties.info.id)) : undefined
      case "session.updated":
        return void dock.onSessionUpdate(properties.info.id, properties.info.revert?.messageID)
      case "session.deleted":
        dock.forget(properties.info.id)
        return edge.hook((loop) => loop.onDelete(properties.info.id))
      case "session.error":
        // An overflow is no failure: the host compacts and goes on.
        if (properties.error?.name === "ContextOverflowError") return undefined
        return edge.hook((loop) => loop.onHalt(properties.sessionID ?? ""))
      case "message.updated":
        if (mayHaveApp && properties.info.role === "assistant" && !properties.info.finish)
          dock.repeat(properties.sessionID)
        return undefined
      case "message.part.updated": {
        const { part } = properties
        if (part.type === "tool" && part.state.status === "running")
          edge.announced.note(part.messageID, part.callID, part.state.input)
        const endsTurn = part.type === "step-finish" && ["stop", "length"].includes(part.reason)
        return endsTurn ? edge.hook((loop) => endOfStep(loop, part.sessionID, part.messageID)) : undefined
      }
      case "tui.command.execute":
        return edge.hook(() => Effect.promise(() => answerInterface(properties.command)))
      default:
        return undefined
    }
  }

  return {
    ...tools.hooks,
    ...requestHooks(client, edge, activity, standby, tools),
    dispose,
    event: async ({ event }) => onEvent(event as Event),
    "chat.message": async ({ sessionID }, output) => {
      const parts = output.parts as Array<Part>
      void edge.checkInstallation(findProblems)
      const parked = standby.park(output.message as UserMessage, parts)
      if (parked || parts.every((part) => part.type === "text" && part.synthetic)) return parked
      standby.abandon(sessionID)
      return calls.notePrompt(sessionID)
    },
  }
}
