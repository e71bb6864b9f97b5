// What OpenCode 2 tells only by event.
import type { Plugin } from "@opencode/plugin"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { callHost, type Edge, type Loop } from "../edge/edge.ts"

interface Events {
  /** Whether a question waits for the user. */
  formWaits(session: string): boolean
  stop(): void
}

const EVENTS = [
  "session.forked",
  "session.moved",
  "session.deleted",
  "session.execution.succeeded",
  "session.execution.interrupted",
  "session.execution.failed",
  "session.tool.called",
  "form.created",
  "form.replied",
  "form.cancelled",
] as const

/** How many sessions `catchUp` lists, and how many of the newest it looks at for forks. */
const LISTED = 1000
const NEWEST = 5

export function follow(context: Plugin.Context, edge: Edge): Events {
  const stopped = new AbortController()
  const forms = new Map<string, string>()

  const listen = async (): Promise<void> => {
    for await (const { type, data } of context.event.subscribe({ types: EVENTS, signal: stopped.signal })) {
      if (type === "session.forked") await edge.run((loop) => loop.onFork(data.sessionID))
      if (type === "session.moved") await edge.run((loop) => loop.onMove(data.sessionID, data.location.directory))
      if (type === "session.deleted") await edge.run((loop) => loop.onDelete(data.sessionID))
      if (type === "session.execution.interrupted" || type === "session.execution.failed")
        await edge.run((loop) => loop.onHalt(data.sessionID))
      if (type.startsWith("session.execution.") && "sessionID" in data)
        void edge.run((loop) => loop.onIdle(data.sessionID))
      if (type === "session.tool.called") edge.announced.note(data.assistantMessageID, data.id, data.input)
      if (type === "form.created") forms.set(data.form.id, data.form.sessionID)
      if (type === "form.replied" || type === "form.cancelled") forms.delete(data.id)
    }
  }
  listen().catch((error: unknown) => (stopped.signal.aborted ? undefined : edge.run(() => Effect.fail(error))))
  void edge.run((loop) => catchUp(context, loop))

  return { formWaits: (session) => [...forms.values()].includes(session), stop: () => stopped.abort() }
}

/** The host loads a project's plugins late, so a fork or a deletion can come before anyone listens. */
const catchUp = Effect.fnUntraced(function* ({ session, location }: Plugin.Context, loop: Loop) {
  const known = yield* loop.knownSessions
  if (known.length === 0) return
  const { data } = yield* callHost("list its sessions", () =>
    session.list({ limit: LISTED, order: "desc", directory: location.directory }),
  )
  for (const { id, fork } of data.slice(0, NEWEST)) if (fork) yield* loop.onFork(id)
  const listed = new Set<string>(data.map(({ id }) => id))
  for (const sessionID of known.filter((id) => !listed.has(id))) {
    const found: unknown = yield* callHost("read a session", () =>
      session.get({ sessionID }).catch((error: unknown) => error),
    )
    if (Predicate.isTagged(found, "Session.NotFoundError")) yield* loop.onDelete(sessionID)
  }
})
