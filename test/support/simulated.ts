// Core and a real database under a simulated host, whose transcripts are arrays. It is quick, and its clock and faults
// can be set. The tests in `e2e/` show that the real hosts behave as it does.
import { afterEach, setSystemTime } from "bun:test"
import { rmSync } from "node:fs"
import * as Effect from "effect/Effect"
import { decodeOptions } from "#core/options"
import { HostError, startingAt } from "#core/session/host"
import { scratch } from "#harness/host/sandbox"
import { toActions } from "#plugin/edge/actions"
import { answer } from "#plugin/edge/answer"
import { Calls } from "#plugin/edge/calls"
import { connect } from "#plugin/edge/edge"
import { lines } from "./lists.ts"

/** A step that calls a tool other than ours. */
export const WORK = ["read", {}]
export const running = (command, exit = 0) => ["shell", { command, metadata: { exit } }]
export const editing = (path) => ["edit", { path }]
export const APPEND_ONLY = { reminder: { mode: "append-only", staleAfter: 1 } }

/** Gives the function that starts a simulated host, and closes each after its test. */
export function simulatedHosts() {
  const open = []
  afterEach(async () => {
    for (const host of open.splice(0)) await host.close()
    setSystemTime()
  })
  return (settings) => open[open.push(new Simulated(settings)) - 1]
}

export class Simulated {
  sessions = new Map()
  faults = []
  published = []
  /** How many of the next calls to each method of the host fail. */
  failing = {}
  transcriptReads = 0
  permission = () => "allow"
  /** Stands for the user, where the host would ask them. */
  asker
  now = 1_800_000_000_000
  /** Milliseconds from one event to the next. */
  tick = () => 1

  /** With `hiding`, a compaction hides what came before it from the transcript too, as on OpenCode 2. */
  constructor({ options = {}, hiding = false, installation = "simulated", path, directory } = {}) {
    this.folder = scratch()
    Object.assign(this, { options, hiding, installation })
    this.path = path ?? `${this.folder}/todo.db`
    this.directory = directory ?? this.folder
    this.start()
  }

  start() {
    const answering = (method, read) => (id, from) =>
      Effect.suspend(() =>
        this.failing[method]-- > 0 || !this.sessions.has(id)
          ? Effect.fail(new HostError({ message: `${method} failed` }))
          : Effect.succeed(read(this.sessions.get(id), from)),
      )
    const adapter = {
      owner: { installation: this.installation, directory: this.directory },
      readSession: answering("readSession", ({ origin, parent }) => ({ origin, parent, attended: false })),
      readTranscript: answering("readTranscript", (session, from) => {
        this.transcriptReads++
        const asReply = (message) => (message.role === "summary" ? { ...message, role: "assistant" } : message)
        return startingAt(from, this.hiding ? shown(session) : session.messages.map(asReply), ({ id }) => id)
      }),
      permission: (_, access) => Effect.sync(() => this.permission(access)),
      markAsOrigin: () => Effect.void,
      publish: (_, list) => this.published.push(list),
      report: (fault) => this.faults.push(fault),
    }
    this.edge = connect(decodeOptions(this.options), adapter, { path: this.path })
    this.calls = new Calls(this.edge)
  }

  async restart(between) {
    await this.edge.close()
    between?.()
    this.start()
  }

  async close() {
    await this.edge.close()
    rmSync(this.folder, { recursive: true, force: true })
  }

  advance(milliseconds = this.tick()) {
    this.now += milliseconds
    setSystemTime(this.now)
    return this.now
  }

  open(fields) {
    const session = { id: crypto.randomUUID(), messages: [], ...fields }
    this.sessions.set(session.id, session)
    return session
  }

  push(session, role) {
    const time = this.advance(role === "summary" ? 1 : undefined)
    session.messages.push({ id: crypto.randomUUID(), time, role, finished: role !== "assistant", calls: [] })
    return session.messages.at(-1)
  }

  /** One request: what core prepared, and each message with the text that was added to it. */
  async step(session, fields) {
    const sent = [...shown(session), ...(session.extra ?? [])]
    const messages = sent.map(({ id, role, calls, outputs }) => ({
      id,
      role: role === "assistant" ? role : "user",
      automatic: role === "summary",
      hasTodoCall: calls?.length > 0,
      hasResults: outputs?.length > 0,
      acted: true,
    }))
    const step = {
      session: session.id,
      purpose: "step",
      planning: session.planning === true,
      messages,
      tools: ["todowrite", "todo"],
      cached: Effect.succeed(false),
      bytesAfter: () => 0,
      ...fields,
    }
    const prepared = await this.edge.run((loop) => loop.beforeStep(step))
    const added = sent.map((message) => [message, prepared.additions.get(message.id)])
    return { ...prepared, added, texts: added.flatMap(([, text]) => text ?? []) }
  }

  async prompt(session) {
    Object.assign(session, { messages: upTo(session, session.undone), undone: undefined })
    await this.edge.hook((loop) => loop.onPrompt(session.id))
    this.push(session, "user")
  }

  /** A reply that makes these calls at once. Gives their results. */
  async reply(session, ...calls) {
    const message = this.push(session, "assistant")
    const made = await Promise.all(
      calls.map(async ([tool, input]) => {
        const call = { session: session.id, message: message.id, tool, input }
        if (!tool.startsWith("todo")) return this.calls.noteOther(call).then(() => ({ tool, input, output: "" }))
        const applied = await this.calls.apply("call_0", call, this.asker).catch((error) => ({ output: error.message }))
        return { tool, input, ...applied }
      }),
    )
    // The calls of a simulated step run one after the other. A call's `metadata` stands for what the host found.
    const actions = made.flatMap(({ tool, input, metadata }, start) =>
      toActions(
        { tool, input, metadata: input.metadata, isTodo: Boolean(metadata), start, end: start },
        this.directory,
      ),
    )
    const outputs = made.map(({ output }) => output)
    const work = { ended: message.time, actions }
    Object.assign(message, { finished: true, outputs, work, calls: made.filter(({ metadata }) => metadata) })
    return outputs
  }

  /** A prompt, a step for each call or function, and a closing reply. Gives every request, with its reply's output. */
  async turn(session, ...steps) {
    await this.prompt(session)
    const requests = []
    for (const step of [...steps, undefined]) {
      const request = await this.step(session)
      const call = typeof step === "function" ? await step() : step
      const calls = Array.isArray(call?.[0]) ? call : [call].filter(Boolean)
      const outputs = await this.reply(session, ...calls)
      requests.push({ ...request, outputs, output: outputs[0] })
    }
    await this.edge.hook((loop) => loop.onIdle(session.id))
    return requests
  }

  ask(session, question) {
    this.advance()
    const { undone } = session
    return answer(this.edge, { session: session.id, undoneAt: undone?.time, undoneFrom: undone?.id, ...question })
  }

  edit(session, edit) {
    return this.ask(session, { edit })
  }

  /** An edit of the item with this text. */
  async editItem(session, was, edit) {
    const index = (await this.items(session)).find((item) => item.content === was).number
    return this.edit(session, { index, was, ...edit })
  }

  async items(session) {
    return (await this.ask(session)).list
  }

  async list(session) {
    return lines(await this.items(session))
  }

  /** Stages an undo of the prompt with this ordinal, which an interface that shows the session would ask about. */
  async undo(session, ordinal) {
    this.advance(1)
    await this.ask(Object.assign(session, { undone: promptOf(session, ordinal) }))
    return session
  }

  redo(session) {
    return Object.assign(session, { undone: undefined })
  }

  async fork(session, ordinal, { noticed = true } = {}) {
    const copies = upTo(session, promptOf(session, ordinal)).map((message) => ({ ...message, id: crypto.randomUUID() }))
    const fork = this.open({ messages: copies, origin: { session: session.id, time: this.advance() } })
    if (noticed) await this.edge.hook((loop) => loop.onFork(fork.id))
    this.advance(1)
    return fork
  }

  async compact(session) {
    if (this.hiding) await this.step(session, { purpose: "compaction" })
    this.push(session, "summary")
  }
}

const shown = ({ messages }) =>
  messages.slice(
    Math.max(
      0,
      messages.findLastIndex((message) => message.role === "summary"),
    ),
  )
const promptOf = (session, ordinal) => session.messages.filter((message) => message.role === "user")[ordinal]
const upTo = (session, message) => session.messages.slice(0, message && session.messages.indexOf(message))
