// Core, a real database and a real folder under a simulated host, whose transcripts are arrays. It is quick, and its
// clock and faults can be set. The tests in `e2e/` show that the real hosts behave as it does.
import { afterEach, setDefaultTimeout, setSystemTime } from "bun:test"
import { rmSync } from "node:fs"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import { HostError, startingAt } from "#core/host/host"
import { decodeOptions } from "#core/options"
import { COMMAND, scratch } from "#harness/host/sandbox"
import { answer } from "#plugin/edge/answer"
import { Calls } from "#plugin/edge/calls"
import { connect } from "#plugin/edge/edge"
import { Folder } from "./folder.ts"
import { lines } from "./lists.ts"
import { reply } from "./reply.ts"

export * from "./tool-calls.ts"
export const APPEND_ONLY = { reminder: { mode: "append-only", staleAfter: 1 } }

/** Gives the function that starts a simulated host, and closes each after its test. */
export function simulatedHosts() {
  // Git, bash and the command are real processes, which are slow to start on a busy machine.
  setDefaultTimeout(300_000)
  const open = []
  afterEach(async () => {
    for (const host of open.splice(0)) await host.close()
    setSystemTime()
  })
  return (settings) => open[open.push(new Simulated(settings)) - 1]
}

export class Simulated {
  faults = []
  published = []
  /** How many of the next calls to each method of the host fail. */
  failing = {}
  transcriptReads = 0
  /** What the host says of whether a person is watching. Undefined if it cannot tell. */
  attended = false
  permission = () => "allow"
  /** Stands for the user, where the host would ask them. */
  asker
  /** Milliseconds from one event to the next. */
  tick = () => 1

  /**
   * `files` are the project's first files. With `git` they are committed, and the host takes snapshots unless `snapshots`
   * is false. With `hiding`, a compaction hides what came before it from the transcript too, as on OpenCode 2.
   */
  constructor({ files = {}, git = false, snapshots = git, path, directory, ...settings } = {}) {
    Object.assign(this, { options: {}, hiding: false, installation: "simulated", snapshots }, settings)
    this.server ??= { sessions: new Map(), projects: [], now: 1_800_000_000_000 }
    this.server.projects.push(this)
    this.sessions = this.server.sessions
    this.folder = scratch()
    this.path = path ?? `${this.folder}/todo.db`
    this.directory = directory ?? `${this.folder}/project`
    this.files = new Folder(this.directory, (milliseconds) => this.advance(milliseconds))
    for (const [name, content] of Object.entries(files)) this.files.write(name, content)
    if (git) this.files.commit()
    this.start()
  }

  /** Another project of the same server, as on OpenCode 2: one database, one clock, and each hears the other's events. */
  neighbour(settings) {
    const { server, path, options, hiding, installation } = this
    return new Simulated({ server, path, options, hiding, installation, ...settings })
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
      readSession: answering("readSession", ({ origin, parent, directory }) => ({
        origin,
        parent,
        directory,
        attended: this.attended,
      })),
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

  /** Closes the neighbours too. */
  async close() {
    const projects = this.server.projects.splice(0)
    for (const { edge } of projects) await edge.close()
    for (const { folder } of projects) rmSync(folder, { recursive: true, force: true })
  }

  advance(milliseconds = this.tick()) {
    this.server.now += milliseconds
    setSystemTime(this.server.now)
    return this.server.now
  }

  open(fields) {
    const session = { id: crypto.randomUUID(), messages: [], directory: this.directory, ...fields }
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
    const messages = sent.map(({ id, role, calls, outputs, work }) => ({
      id,
      role: role === "assistant" ? role : "user",
      automatic: role === "summary",
      hasTodoCall: calls?.length > 0,
      hasEdit: work?.actions.some(({ kind }) => kind === "edit"),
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
    // The host takes its snapshot after our hook, and before the model begins to think.
    session.snapshot = this.snapshot()
    const added = sent.map((message) => [message, prepared.additions.get(message.id)])
    return { ...prepared, added, texts: added.flatMap(([, text]) => text ?? []) }
  }

  snapshot() {
    return this.snapshots ? this.files.snapshot() : undefined
  }

  /** With `session.assigned`, the message is a run's. */
  async prompt(session) {
    Object.assign(session, { messages: upTo(session, session.undone), undone: undefined })
    await this.edge.hook((loop) => loop.onPrompt(session.id, session.assigned))
    this.push(session, "user")
  }

  /** A reply that makes these calls. Gives their results. */
  reply(session, ...calls) {
    return reply(this, session, calls)
  }

  /**
   * A prompt, a step for each call or array of calls, and a closing reply. A function runs while the model thinks, and
   * gives that step's calls. Gives every request, with its reply's output.
   */
  async turn(session, ...steps) {
    await this.prompt(session)
    const requests = []
    for (const step of [...steps, undefined]) {
      const request = await this.step(session)
      const call = typeof step === "function" ? await step() : step
      const calls = Array.isArray(call?.[0]) ? call : [call].filter(Boolean)
      const outputs = await this.reply(session, ...calls)
      requests.push({ ...request, outputs, output: outputs[0] })
      if (session.messages.at(-1).interrupted) break
    }
    await this.edge.hook((loop) => loop.onIdle(session.id))
    return requests
  }

  /** The `opencode-todo` command, started in the project's folder as a shell would start it. */
  async command(...args) {
    const child = Bun.spawn([COMMAND, ...args], {
      cwd: this.directory,
      env: { HOME: this.folder, OPENCODE_TODO_DB: this.path, PATH: `${dirname(process.execPath)}:${process.env.PATH}` },
      stderr: "pipe",
    })
    const [out, error, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited])
    return { out, error, code }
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
    if (noticed) await this.announce((loop) => loop.onFork(fork.id))
    this.advance(1)
    return fork
  }

  /** Moves a session to a neighbour's folder. */
  async move(session, { directory }) {
    session.directory = directory
    await this.announce((loop) => loop.onMove(session.id, directory))
  }

  /** An event reaches every project of the server. */
  async announce(event) {
    for (const { edge } of this.server.projects) await edge.hook(event)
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
