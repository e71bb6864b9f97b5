// One session of a real host, driven over its HTTP API. Its methods hide how the two APIs differ.
import type { Server } from "./server.ts"

export interface Model {
  readonly providerID: string
  readonly modelID: string
}

export interface StoredCall {
  readonly name: string
  readonly input: unknown
  readonly ok: boolean
  readonly output: string
  readonly metadata: Record<string, unknown>
}

/** A message of the host's stored transcript. */
export interface Stored {
  readonly id: string
  readonly role: string
  readonly text: string
  readonly calls: ReadonlyArray<StoredCall>
  readonly tokens: Tokens | undefined
  readonly error: string | undefined
  readonly raw: unknown
}

interface Tokens {
  readonly input: number
  readonly output: number
  readonly reasoning: number
  readonly cache: { readonly read: number; readonly write: number }
}

interface Info {
  readonly id: string
  readonly role?: string
  readonly type?: string
  readonly text?: string
  readonly summary?: unknown
  readonly content?: ReadonlyArray<Part>
  readonly tokens?: Tokens
  readonly error?: unknown
}

interface Part {
  readonly type: string
  readonly text?: string
  readonly tool?: string
  readonly name?: string
  readonly state?: {
    readonly status: string
    readonly input: unknown
    readonly output?: string
    readonly content?: ReadonlyArray<Part>
    readonly error?: string | { readonly message: string }
    readonly metadata?: Record<string, unknown>
  }
}

export class Session {
  /** A function, since the server changes when a host is restarted. */
  private readonly server: () => Server
  readonly directory: string
  readonly id: string
  readonly model: Model

  constructor(server: () => Server, directory: string, id: string, model: Model) {
    this.server = server
    this.directory = directory
    this.id = id
    this.model = model
  }

  /** A session with a title makes no title request. */
  static async create(
    server: () => Server,
    directory: string,
    model: Model,
    fields: object = { title: "Scripted" },
  ): Promise<Session> {
    const body =
      server().version === 1
        ? fields
        : { ...fields, location: { directory }, model: { providerID: model.providerID, id: model.modelID } }
    return new Session(server, directory, idOf(await server().request(directory, "POST", "/session", body)), model)
  }

  /** Sends a prompt and waits for the session to go idle. */
  async prompt(text: string, agent?: string): Promise<void> {
    if (this.first) return this.send("POST", "/message", { agent, model: this.model, parts: [{ type: "text", text }] })
    if (agent) await this.send("POST", "/agent", { agent })
    await this.send("POST", "/prompt", { text })
    await this.wait()
  }

  /** Adds a message that starts no turn. OpenCode 2 stores it when the next one begins. */
  note(text: string): Promise<void> {
    if (!this.first) return this.send("POST", "/synthetic", { text, resume: false })
    return this.send("POST", "/message", { noReply: true, parts: [{ type: "text", text }] })
  }

  /** This session, with its next prompts going to another model. */
  async withModel(model: Model): Promise<Session> {
    if (!this.first) await this.selectModel(model)
    return new Session(this.server, this.directory, this.id, model)
  }

  /** Gives the next steps of the running turn to another model, with no new message. */
  async switchModel(model: Model, agent: string): Promise<void> {
    if (!this.first) return this.selectModel(model)
    // OpenCode 1 takes each step's model from the last user message. Sent again under its id, that keeps its parts.
    // It does get a new time, which the `step-gate` plugin puts back.
    const messageID = (await this.transcript()).findLast((message) => message.role === "user")?.id
    await this.send("POST", "/message", { messageID, agent, model, parts: [], noReply: true })
  }

  async compact(): Promise<void> {
    if (this.first) return this.send("POST", "/summarize", this.model)
    await this.send("POST", "/compact", {})
    await this.wait()
  }

  async fork(before?: string): Promise<Session> {
    return this.other(idOf(await this.send("POST", "/fork", this.first ? { messageID: before } : { before })))
  }

  /** Moves the session to another folder, which only OpenCode 2 can. */
  async move(directory: string): Promise<Session> {
    await this.send("POST", "/move", { directory })
    await this.wait()
    return new Session(this.server, directory, this.id, this.model)
  }

  /** Stages an undo of the given message and all after it. The next prompt commits it. */
  undo(messageID: string): Promise<void> {
    return this.send("POST", this.first ? "/revert" : "/revert/stage", { messageID })
  }

  redo(): Promise<void> {
    return this.first ? this.send("POST", "/unrevert", {}) : this.send("DELETE", "/revert")
  }

  interrupt(): Promise<void> {
    return this.send("POST", this.first ? "/abort" : "/interrupt", {})
  }

  /** What the host is waiting to ask the user. */
  async permissionRequests(): Promise<ReadonlyArray<{ readonly id: string }>> {
    if (this.first) return this.request("GET", "/permission")
    return (await this.send<{ data: ReadonlyArray<{ readonly id: string }> }>("GET", "/permission")).data
  }

  remove(): Promise<void> {
    return this.send("DELETE", "")
  }

  /** Another session of the same project. */
  other(id: string): Session {
    return new Session(this.server, this.directory, id, this.model)
  }

  async children(): Promise<ReadonlyArray<Session>> {
    const found = this.first
      ? await this.send<ReadonlyArray<Info>>("GET", "/children")
      : (await this.request<{ data: ReadonlyArray<Info> }>("GET", `/session?parentID=${this.id}`)).data
    return found.map((child) => this.other(child.id))
  }

  async transcript(): Promise<ReadonlyArray<Stored>> {
    if (this.first) {
      const messages = await this.send<ReadonlyArray<{ info: Info; parts: ReadonlyArray<Part> }>>("GET", "/message")
      return messages.map((message) => stored(message.info, message.parts, message))
    }
    const messages: Array<Info> = []
    for (let query = "order=asc"; ; ) {
      const page = await this.send<{ data: ReadonlyArray<Info>; cursor: { next?: string } }>(
        "GET",
        `/message?limit=200&${query}`,
      )
      messages.push(...page.data)
      if (!page.cursor.next) return messages.map((message) => stored(message, message.content ?? [], message))
      query = `cursor=${page.cursor.next}`
    }
  }

  send<A = void>(method: string, path: string, body?: unknown): Promise<A> {
    return this.request(method, `/session/${this.id}${path}`, body)
  }

  wait(): Promise<void> {
    return this.request("POST", `/experimental/session/${this.id}/wait`, {})
  }

  private request<A>(method: string, path: string, body?: unknown): Promise<A> {
    return this.server().request(this.directory, method, path, body)
  }

  private selectModel({ providerID, modelID }: Model): Promise<void> {
    return this.send("POST", "/model", { model: { providerID, id: modelID } })
  }

  private get first(): boolean {
    return this.server().version === 1
  }
}

function idOf(response: { readonly id: string; readonly data?: { readonly id: string } }): string {
  return (response.data ?? response).id
}

function stored(info: Info, parts: ReadonlyArray<Part>, raw: unknown): Stored {
  const said = (parts: ReadonlyArray<Part> = []): string =>
    parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
  return {
    id: info.id,
    role: info.summary === true ? "compaction" : (info.role ?? info.type ?? ""),
    text: info.text ?? said(parts),
    calls: parts.flatMap(({ type, tool, name, state }) => {
      if (type !== "tool" || !state) return []
      const error = typeof state.error === "object" ? state.error.message : state.error
      const output = error ?? state.output ?? said(state.content)
      const ok = state.status === "completed"
      return [{ name: tool ?? name ?? "", input: state.input, ok, output, metadata: state.metadata ?? {} }]
    }),
    tokens: info.tokens,
    error: info.error === undefined ? undefined : JSON.stringify(info.error),
    raw,
  }
}
