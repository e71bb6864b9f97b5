// OpenCode 1's hooks and events, each passed on to the moment of the loop that it stands for.
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import type { Config, Event, Part, UserMessage } from "@opencode-ai/sdk/v2"
import * as Effect from "effect/Effect"
import type { Decoded } from "#core/options"
import { answer } from "../edge/answer.ts"
import { connect, type Edge, type Loop } from "../edge/edge.ts"
import { Runs } from "../edge/runs.ts"
import { ID } from "../protocol.ts"
import { Activity } from "./activity.ts"
import { unseal } from "./channel.ts"
import { Dock } from "./dock.ts"
import { adapter, listShown, markedOrigin, send } from "./host.ts"
import type { HostMessage } from "./messages.ts"
import { grant } from "./permissions.ts"
import { subcommand, thisHost, underTerminalInterface } from "./process.ts"
import { Requests } from "./request.ts"
import { shellOf } from "./shell.ts"
import { Standby } from "./standby.ts"
import { Tools } from "./tools.ts"

export function hooks(input: PluginInput, decoded: Decoded): Hooks {
  const { client } = input
  const activity = new Activity()
  const dock = new Dock((session, undoneFrom) => edge.run(() => listShown(client, session, undoneFrom)))
  const edge: Edge = connect(decoded, adapter(input, activity, dock))
  const standby = new Standby(client)
  const runs = new Runs(input.directory)
  const tools = new Tools(edge, activity, input, dock)
  const requests = new Requests({ client, edge, activity, standby, tools })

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
        requests.endTurn(properties.sessionID)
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
        if (properties.info.role !== "assistant") return undefined
        requests.replyStarted(properties.sessionID)
        if (mayHaveApp && !properties.info.finish) dock.repeat(properties.sessionID)
        return undefined
      case "message.part.updated": {
        const { part } = properties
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
    tool: tools.registered,
    dispose,
    event: async ({ event }) => onEvent(event as Event),
    config: (config) => {
      dock.table.borrow()
      tools.shell = shellOf(config as Config)
      return edge.hook(() => Effect.sync(() => grant(config as Config, decoded.options.tools)))
    },

    "chat.message": async ({ sessionID }, output) => {
      const parts = output.parts as Array<Part>
      void edge.checkInstallation(findProblems)
      const parked = standby.park(output.message as UserMessage, parts)
      if (parked || parts.every((part) => part.type === "text" && part.synthetic)) return parked
      standby.abandon(sessionID)
      const assigned = await runs.onPrompt(sessionID)
      return edge.hook((loop) => loop.onPrompt(sessionID, assigned))
    },
    "experimental.session.compacting": async ({ sessionID }) => requests.expectCompaction(sessionID),
    "experimental.chat.messages.transform": (_, { messages }) =>
      edge.hook((loop) => requests.shapeMessages(loop, messages as Array<HostMessage>)),
    "experimental.chat.system.transform": async ({ sessionID = "" }, { system }) =>
      requests.shapeSystem(sessionID, system),

    "tool.definition": tools.describe,
    "tool.execute.before": async (call, output) => {
      await tools.before(call, output)
      const refusal = await runs.onCall(call.sessionID, call.callID, call.tool, output.args)
      if (refusal) throw new Error(refusal)
    },
    "shell.env": (call, output) => {
      runs.beforeShell(call.callID, output.env)
      return tools.beforeShell(call, output)
    },
    "tool.execute.after": tools.after,
  }
}
