// Core's view of OpenCode 1, over the client that the host gives its plugins.
import type { PluginInput } from "@opencode-ai/plugin"
import type { Agent, Session } from "@opencode-ai/sdk/v2"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { type HostError, startingAt } from "#core/host/host"
import { answerQuestion } from "#core/user/actions"
import { type Adapter, callHost } from "../edge/edge.ts"
import { strictest } from "../edge/file-permissions.ts"
import { KILO, variableOf } from "../profiles.ts"
import { ATTENDED_CLIENTS, type Envelope, PLAN_AGENT, seal } from "../protocol.ts"
import type { Activity } from "./activity.ts"
import type { Dock } from "./dock.ts"
import { type HostMessage, inOrderWritten, toStored } from "./messages.ts"
import { denies, filePermissions, verdictOn } from "./permissions.ts"
import { type Client, quietly, report, subcommand, thisHost, underTerminalInterface } from "./process.ts"

/** How many of the newest messages are read before the whole transcript is. */
const FEW = 32

/** The client's types are older than what the host sends, so each answer is given its current type here. */
const ask = <A>(purpose: string, call: () => Promise<{ readonly data?: unknown }>): Effect.Effect<A, HostError> =>
  callHost(purpose, async () => (await call()).data as A)

export const getSession = (client: Client, id: string): Effect.Effect<Session, HostError> =>
  ask("read a session", () => client.session.get({ path: { id }, throwOnError: true }))

export const getAgents = (client: Client): Effect.Effect<ReadonlyArray<Agent>, HostError> =>
  ask("list its agents", () => client.app.agents({ throwOnError: true }))

/**
 * Reading messages costs about ten milliseconds plus more for each one. So we try those in memory, then the last few,
 * then all.
 */
const readMessages = Effect.fnUntraced(function* (
  client: Client,
  id: string,
  from: string | undefined,
  atHand: ReadonlyArray<HostMessage>,
) {
  const last = (limit?: number): Effect.Effect<ReadonlyArray<HostMessage>, HostError> =>
    ask("read a transcript", () => client.session.messages({ path: { id }, query: { limit }, throwOnError: true }))
  if (from === undefined) return yield* last()
  const reaches = (messages: ReadonlyArray<HostMessage>): boolean => messages.some(({ info }) => info.id === from)
  let messages = reaches(atHand) ? inOrderWritten(atHand) : yield* last(FEW)
  if (!reaches(messages) && messages.length >= FEW) messages = yield* last()
  return startingAt(from, messages, ({ info }) => info.id)
})

/** Returns the list that an interface would show. `undoneFrom` is the first message under a staged undo. */
export const listShown = Effect.fnUntraced(function* (client: Client, session: string, undoneFrom: string | undefined) {
  const read = (messageID: string): Effect.Effect<HostMessage, HostError> =>
    ask("read a message", () => client.session.message({ path: { id: session, messageID }, throwOnError: true }))
  const undoneAt = undoneFrom === undefined ? undefined : (yield* read(undoneFrom)).info.time.created
  return yield* answerQuestion({ session, undoneAt, undoneFrom })
})

export function send(client: Client, envelope: Envelope): void {
  const publish = (): Promise<unknown> => client.tui.publish({ body: seal(envelope) })
  // Under `serve` this is a real request, which fails if the host closes the idle connection at that moment.
  quietly(publish().catch(publish))
}

/**
 * A fork has no link to its origin, but it copies the metadata. So we store each session's id there: a session that
 * shows another id is a fork of that one.
 */
const decodeMark = Schema.decodeUnknownOption(Schema.Struct({ todo: Schema.Struct({ session: Schema.String }) }))

export function markedOrigin(session: Pick<Session, "metadata">): string | undefined {
  return Option.getOrUndefined(decodeMark(session.metadata))?.todo.session
}

export function adapter(input: PluginInput, activity: Activity, dock: Dock): Adapter {
  const { client, directory } = input
  return {
    owner: { installation: thisHost() === KILO ? "kilo" : "opencode1", directory },
    permission: Effect.fnUntraced(function* (id, access) {
      const [session, agents] = yield* Effect.all([getSession(client, id), getAgents(client)])
      // A session that has had no prompt has no agent yet. The host lists the default one first.
      const own = access.byUser && session.agent === PLAN_AGENT ? undefined : session.agent
      const agent = agents.find(({ name }) => name === own) ?? agents.find(({ name }) => name !== PLAN_AGENT)
      const rules = [...(agent?.permission ?? []), ...(session.permission ?? [])]
      const verdicts = filePermissions(access, input).map((permission) => {
        const verdict = verdictOn(rules, permission)
        return verdict === "ask" ? verdictOn(activity.approvals.rules, permission) : verdict
      })
      return strictest(verdicts)
    }),
    readSession: (id) =>
      Effect.map(getSession(client, id), (session) => {
        const origin = markedOrigin(session)
        return {
          directory,
          parent: session.parentID,
          origin: origin && origin !== id ? { session: origin, time: session.time.created } : undefined,
          attended: attended(session),
        }
      }),
    readTranscript: (id, from) =>
      Effect.map(readMessages(client, id, from, activity.reply(id)?.messages ?? []), (messages) =>
        messages.map((message) => toStored(message, directory)),
      ),
    markAsOrigin: Effect.fnUntraced(function* (id) {
      const session = yield* getSession(client, id)
      if (markedOrigin(session) === id) return
      const body: object = { metadata: { ...session.metadata, todo: { session: id } } }
      yield* ask("update a session", () => client.session.update({ path: { id }, body, throwOnError: true }))
    }),
    publish: (session, view) => {
      send(client, { notice: { session, sentAt: Date.now(), ...view } })
      dock.show(session, view)
    },
    report: (message, stack) => report(client, message, stack),
  }
}

/** `opencode run` denies its sessions the question tool. */
function attended(session: Session): boolean | undefined {
  if (denies(session.permission ?? [], "question")) return false
  const app = subcommand() === "web" || ATTENDED_CLIENTS.includes(variableOf(thisHost(), "CLIENT") ?? "")
  return app || underTerminalInterface() || undefined
}
