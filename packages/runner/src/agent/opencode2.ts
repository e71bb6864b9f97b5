// The API of OpenCode 2.
import type { OpenCodeEvent } from "@opencode/client"
import { classify, type Failure } from "./agent.ts"
import { type Adapter, type Call, type Host, modelOf, type Rule, type Signal, totalOf } from "./server.ts"

type Data<A> = { readonly data: A }
type HostError = Extract<OpenCodeEvent, { type: "session.execution.failed" }>["data"]["error"]

const TOOLS = { todo: "todo*", shell: "shell", all: "*" }

export function openCode2(call: Call, host: Host, folder: string): Adapter {
  const inputs = new Map<string, unknown>()
  const create = async (fields: object): Promise<string> => {
    const model = host.model && modelOf(host.model, undefined)
    const body = { location: { directory: folder }, agent: host.agent, model, ...fields }
    return (await call<Data<{ id: string }>>("POST", "/session", body)).data.id
  }
  // When the host's background service starts, it takes over every session that is at work, in any process, unless the
  // session has a parent. So ours are children of an empty one. The user cannot type in a child, but can in its fork.
  let parent: Promise<string> | undefined

  const translate = ({ type, data }: OpenCodeEvent): Signal | undefined => {
    const session = (data as { sessionID?: string }).sessionID ?? ""
    switch (type) {
      case "session.created":
        return { session: data.parentID ?? "", type: "child", child: session }
      case "session.execution.started":
        return { session, type: "working" }
      case "session.execution.succeeded":
        return { session, type: "idle" }
      case "session.execution.interrupted":
        return { session, type: "idle", wasInterrupted: true }
      case "session.execution.failed":
        return { session, type: "idle", failure: failureOf(data.error) }
      case "session.retry.scheduled":
        return { session, type: "retry", failure: { ...failureOf(data.error), retryAt: data.at } }
      case "session.step.ended":
        return { session, type: "step", tokens: totalOf(data.tokens), cost: data.cost }
      case "session.compaction.ended":
        return { session, type: "compacted" }
      case "session.text.ended":
        return { session, type: "said", text: data.text }
      case "session.tool.called":
        inputs.set(data.id, data.input)
        return { session, type: "streaming" }
      case "session.tool.success":
      case "session.tool.failed": {
        const content = JSON.stringify([inputs.get(data.id), "error" in data ? data.error : data.content])
        inputs.delete(data.id)
        return { session, type: "result", id: data.id, content }
      }
      case "permission.asked":
        return {
          session,
          type: "permission",
          id: data.id,
          action: data.action,
          text: `${data.action} (${data.resources.join(", ")})`,
        }
      case "form.created": {
        const words = data.form.fields.map((field) => {
          const options = "options" in field ? field.options?.map(({ label }) => label).join(", ") : undefined
          return `${field.description ?? field.title}${options ? ` (${options})` : ""}`
        })
        return { session: data.form.sessionID, type: "question", text: words.join(" ") }
      }
      default:
        return /^session\.(?:text|reasoning|tool|compaction)\./.test(type) ? { session, type: "streaming" } : undefined
    }
  }

  return {
    agents: async () => {
      const { data } = await call<Data<Array<{ id: string; mode: string; hidden: boolean; permissions: Array<Rule> }>>>(
        "GET",
        "/agent",
      )
      return data.map(({ id, mode, hidden, permissions }) => ({
        name: id,
        isPrimary: mode !== "subagent" && !hidden,
        rules: permissions,
      }))
    },
    create: async (title, without) => {
      // A server of the user's would not let a child start subagents.
      if (!host.attach) parent ??= create({ title: "opencode-todo run" })
      const permissions = without.map((tool) => ({ action: TOOLS[tool], resource: "*", effect: "deny" }))
      return create({ title, permissions, parentID: await parent })
    },
    send: async (session, text, model, startsTurn) => {
      if (!startsTurn) return call("POST", `/session/${session}/synthetic`, { text, resume: false })
      const name = model ?? host.model
      if (name) await call("POST", `/session/${session}/model`, { model: modelOf(name, undefined) })
      return call("POST", `/session/${session}/prompt`, { text })
    },
    abort: async (session) => {
      await call("POST", `/session/${session}/interrupt`, {})
      await call("POST", `/experimental/session/${session}/wait`, {})
    },
    permit: (session, id, message) =>
      call("POST", `/session/${session}/permission/${id}/reply`, { decision: message ? "reject" : "once", message }),
    handOver: async (session) =>
      host.attach ? session : (await call<Data<{ id: string }>>("POST", `/session/${session}/fork`, {})).data.id,
    setupCommand: async () => {
      const { project } = await call<{ project: { id: string } }>("GET", "/location")
      const projects = await call<Array<{ id: string; commands?: { start?: string } }>>("GET", "/project")
      return projects.find(({ id }) => id === project.id)?.commands?.start
    },
    translate: (event) => translate(event as OpenCodeEvent),
  }
}

function failureOf({ type, message, status, response, ...rest }: HostError): Failure {
  const { retryAfterMs } = rest as { retryAfterMs?: number }
  return classify({
    name: type,
    message,
    status,
    body: response?.body,
    retryAt: retryAfterMs && Date.now() + retryAfterMs,
  })
}
