// The API of OpenCode 1 and of Kilo.
import type { Agent, Event, EventSessionError, Part, Project } from "@opencode-ai/sdk/v2"
import { classify, type Failure } from "./agent.ts"
import { type Adapter, type Call, type Host, modelOf, type Signal, totalOf } from "./server.ts"

const TOOLS = { todo: "todo*", shell: "bash", all: "*" }
/** These wait for a person to answer. */
const INTERACTIVE = ["plan_enter", "plan_exit", "suggest"]

export function openCode1(call: Call, host: Host): Adapter {
  /** The error that each busy session last met. The host goes on from some, and says "idle" twice after the others. */
  const busy = new Map<string, { readonly failure?: Failure; readonly wasInterrupted?: true }>()
  const replies = new Set<string>()

  const translatePart = (part: Part, session: string): Signal | undefined => {
    if (!replies.has(part.messageID)) return undefined
    if (part.type === "step-finish") {
      if (busy.has(session)) busy.set(session, {})
      return { session, type: "step", tokens: totalOf(part.tokens), cost: part.cost }
    }
    if (part.type === "text" && part.time?.end) return { session, type: "said", text: part.text }
    if (part.type !== "tool" || (part.state.status !== "completed" && part.state.status !== "error"))
      return { session, type: "streaming" }
    const output = part.state.status === "error" ? part.state.error : part.state.output
    return { session, type: "result", id: part.callID, content: JSON.stringify([part.tool, part.state.input, output]) }
  }

  const translate = ({ type, properties }: Event): Signal | undefined => {
    const session = (properties as { sessionID?: string } | undefined)?.sessionID ?? ""
    switch (type) {
      case "session.created":
        return { session: properties.info.parentID ?? "", type: "child", child: properties.info.id }
      case "session.status": {
        const { status } = properties
        if (status.type === "retry")
          return { session, type: "retry", failure: classify({ message: status.message, retryAt: status.next }) }
        if (status.type === "idle") {
          const ending = busy.get(session)
          return busy.delete(session) ? { session, type: "idle", ...ending } : undefined
        }
        if (!busy.has(session)) busy.set(session, {})
        return { session, type: "working" }
      }
      case "session.error": {
        const failure = failureOf(properties.error)
        if (failure && !busy.has(session)) return { session, type: "idle", failure }
        if (failure) busy.set(session, { failure })
        else if (properties.error && busy.has(session)) busy.set(session, { wasInterrupted: true })
        return undefined
      }
      case "message.updated": {
        const { info } = properties
        return void (info.role === "assistant" && replies[info.time.completed ? "delete" : "add"](info.id))
      }
      case "message.part.updated":
        return translatePart(properties.part, properties.part.sessionID)
      case "message.part.delta":
        return { session, type: "streaming" }
      case "session.compacted":
        return { session, type: "compacted" }
      case "permission.asked": {
        const { id, permission, patterns } = properties
        return { session, type: "permission", id, action: permission, text: `${permission} (${patterns.join(", ")})` }
      }
      case "question.asked":
        return { session, type: "question", text: properties.questions.map(wordsOf).join(" ") }
      default:
        return undefined
    }
  }

  return {
    agents: async () =>
      (await call<Array<Agent>>("GET", "/agent")).map(({ name, mode, hidden, permission }) => ({
        name,
        isPrimary: mode !== "subagent" && !hidden,
        rules: permission.map((rule) => ({ action: rule.permission, resource: rule.pattern, effect: rule.action })),
      })),
    create: async (title, without) => {
      const denied = [...INTERACTIVE, ...without.map((tool) => TOOLS[tool])]
      const permission = denied.map((name) => ({ permission: name, pattern: "*", action: "deny" }))
      return (await call<{ id: string }>("POST", "/session", { title, permission })).id
    },
    send: (session, text, name = host.model, startsTurn) => {
      const { providerID, id, variant = host.variant } = name ? modelOf(name, undefined) : {}
      const model = id && { providerID, modelID: id }
      const parts = [{ type: "text", text }]
      return call("POST", `/session/${session}/prompt_async`, {
        agent: host.agent,
        model,
        variant,
        parts,
        noReply: !startsTurn,
      })
    },
    abort: (session) => call("POST", `/session/${session}/abort`, {}),
    permit: (_, id, message) =>
      call("POST", `/permission/${id}/reply`, { reply: message ? "reject" : "once", message }),
    handOver: async (session) => session,
    setupCommand: async () => (await call<Project>("GET", "/project/current")).commands?.start,
    translate: (event) => translate(event as Event),
  }
}

function failureOf(error: EventSessionError["properties"]["error"]): Failure | undefined {
  if (!error || error.name === "MessageAbortedError") return undefined
  const message = `${error.data.message ?? error.name}`.split("\n")[0] ?? ""
  if (error.name !== "APIError") return classify({ name: error.name, message })
  const { statusCode: status, responseBody: body, responseHeaders: headers = {} } = error.data
  const after = headers["retry-after"] ?? ""
  const retryAt =
    Date.now() + (Number(headers["retry-after-ms"]) || Number(after) * 1000 || Date.parse(after) - Date.now())
  return classify({ message, status, body, retryAt: retryAt || undefined })
}

function wordsOf({ question, options }: { question: string; options: ReadonlyArray<{ label: string }> }): string {
  return options.length > 0 ? `${question} (${options.map(({ label }) => label).join(", ")})` : question
}
